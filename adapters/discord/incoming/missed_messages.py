"""Finds what was said between two gateway sessions. Discord replays nothing to a new one."""

from collections.abc import Sequence
from functools import partial

import discord

from adapters.discord.connection.api import AnyChannel, DiscordClient
from adapters.discord.errors import translated
from adapters.discord.history import READING, moment
from adapters.discord.incoming import incoming_events
from core.chat.events import Address, Message
from core.chat.missed_messages import (
    MOST_UNLISTED,
    Keep,
    Reader,
    read_all,
    read_with_retries,
)


async def missed(
    api: DiscordClient, since: float, known: Sequence[Address], limit: int
) -> list[Message]:
    """Return people's messages since a time, as `Platform.missed` describes."""
    return await read_all(await readers(api, since, known), since, known, limit)


async def readers(api: DiscordClient, since: float, known: Sequence[Address]) -> dict[str, Reader]:
    """Return a reader for each conversation in which something may have been said since a time."""
    listed: dict[str, AnyChannel] = {}
    for server in await read_with_retries(api.server_ids) or ():
        found = await read_with_retries(partial(_channels, api, server)) or ()
        listed |= {str(channel.id): channel for channel in found}
    news = [name for name, channel in listed.items() if _latest(channel) >= moment(since).id]
    # Direct conversations are never listed, and nor are archived threads.
    unlisted = [address for address in known if (address.thread or address.channel) not in listed]
    threads = [address.thread for address in unlisted if address.thread][:MOST_UNLISTED]
    direct = [address.channel for address in unlisted if not address.thread]

    async def scan(name: str, start: int, keep: Keep) -> None:
        channel = listed.get(name) or await api.channel(name)
        context = await incoming_events.context_of(api, channel)
        with translated(READING):
            async for raw in api.get_partial_messageable(channel.id).history(limit=None):
                if raw.id < start:
                    break
                if said := incoming_events.spoken(raw, context):
                    keep(said)

    async def read(name: str, start: float, keep: Keep) -> None:
        await read_with_retries(partial(scan, name, moment(start).id, keep))

    return {name: partial(read, name) for name in [*news, *direct, *threads]}


async def _channels(api: DiscordClient, server: int) -> list[AnyChannel]:
    guild = await api.server(server)
    with translated():
        return [*await guild.fetch_channels(), *await guild.active_threads()]


def _latest(channel: AnyChannel) -> int:
    """Return the id of a channel's last message, or -1. Categories and forums hold none."""
    kinds = (discord.TextChannel, discord.VoiceChannel, discord.StageChannel, discord.Thread)
    if isinstance(channel, kinds) and channel.last_message_id:
        return channel.last_message_id
    return -1
