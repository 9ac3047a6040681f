"""Recognises the events which say that a Discord channel, or the bot's place in it, has changed."""

from typing import Any

import discord

from adapters.discord.connection.api import NAME, DiscordClient, qualified
from core.chat.events import ChannelChange


def change_in(api: DiscordClient, event: str, details: tuple[Any, ...]) -> ChannelChange | None:
    """Return the change that one of the SDK's events tells of, if any."""
    match event, details:
        case "guild_channel_create" | "guild_channel_update" | "guild_channel_delete", (
            *_,
            changed,
        ):
            return ChannelChange(NAME, qualified(changed.guild.id), str(changed.id))
        case "guild_role_update" | "guild_role_delete", (*_, role):
            return ChannelChange(NAME, qualified(role.guild.id))
        case "member_update", (_, member) if member == api.user:
            return ChannelChange(NAME, qualified(member.guild.id))
        case "guild_join" | "guild_remove", (guild,):
            return ChannelChange(NAME, qualified(guild.id))
        case "raw_thread_delete", (gone,):
            return ChannelChange(
                NAME,
                qualified(gone.guild_id),
                str(gone.parent_id),
                deleted_thread=str(gone.thread_id),
                with_root=isinstance(api.get_channel(gone.parent_id), discord.ForumChannel),
            )
    return None
