"""Finds out who can read a Discord channel or thread."""

import contextlib
from collections.abc import Sequence

import discord

from adapters.discord.connection.api import DiscordClient, snowflake
from adapters.discord.errors import translated
from core.chat.events import Address
from core.chat.platform import Gone
from core.chat.platform_ids import is_group


async def among(
    api: DiscordClient, address: Address, names: Sequence[str], is_private_thread: bool
) -> list[str]:
    """Return those of these people and roles that can read a conversation.

    A role stays a role, because listing its members takes a privileged intent.
    """
    channel = await api.channel(address.channel, current=True)
    if not isinstance(channel, discord.abc.GuildChannel):
        return []
    thread = address.thread if is_private_thread else None
    readers = []
    for name in names:
        number = snowflake(name.partition(":")[2])
        if is_group(name):
            # To mention a role in a private thread would let its members in.
            role = None if thread else channel.guild.get_role(number)
            can_read = role is not None and channel.permissions_for(role).view_channel
        else:
            can_read = await _reads(api, channel, thread, number)
        if can_read:
            readers.append(name)
    return readers


async def _reads(
    api: DiscordClient, channel: discord.abc.GuildChannel, private_thread: str | None, user: int
) -> bool:
    with contextlib.suppress(Gone), translated():
        member = await channel.guild.fetch_member(user)
        if private_thread:
            await api.http.get_thread_member(snowflake(private_thread), user)
        return not member.pending and channel.permissions_for(member).view_channel
    return False
