"""The link that adds the bot to a server, with just the permissions that the adapter uses."""

import base64
from collections.abc import Iterable

import discord

from adapters.discord.errors import TOKEN_FIX
from core.chat.platform import BadToken

PERMISSIONS = {
    "View Channel": discord.Permissions(view_channel=True),
    "Send Messages": discord.Permissions(send_messages=True),
    "Send Messages in Threads": discord.Permissions(send_messages_in_threads=True),
    "Create Public Threads": discord.Permissions(create_public_threads=True),
    "Read Message History": discord.Permissions(read_message_history=True),
    "Add Reactions": discord.Permissions(add_reactions=True),
    "Attach Files": discord.Permissions(attach_files=True),
}


def invitation_link(token: str) -> str:
    """Return the invitation link for the bot that a token belongs to.

    This needs no network: a token begins with its bot's id, which is also the application's.
    """
    try:
        bot = int(base64.urlsafe_b64decode(token.strip().partition(".")[0] + "=="))
    except ValueError:
        raise BadToken("DISCORD_TOKEN is not a bot's token.", TOKEN_FIX) from None
    return link_for(bot)


def link_for(application: int) -> str:
    """Return the invitation link for an application's id."""
    permissions = discord.Permissions(sum(needed.value for needed in PERMISSIONS.values()))
    return discord.utils.oauth_url(application, permissions=permissions)


def missing(granted: discord.Permissions, names: Iterable[str] = PERMISSIONS) -> list[str]:
    """List those of the named permissions that are not granted."""
    return [name for name in names if not PERMISSIONS[name] <= granted]
