"""Lists Discord's members, roles and channels, so that they can be found by name."""

from typing import Any

import discord
from discord.http import Route

from adapters.discord.connection.api import DiscordClient, qualified
from adapters.discord.directory import DiscordDirectory, is_private
from adapters.discord.errors import translated
from core.chat.names import Kind, Named

MOST_MEMBERS = 1000
"""The most that one search returns. It has no further pages."""
NEAR_LETTERS = 2


class DiscordNames:
    """Implements `Names` for Discord, over all the servers that the bot is in."""

    def __init__(self, api: DiscordClient) -> None:
        self._api = api
        self._directory = DiscordDirectory(api)

    async def people(self, name: str) -> list[Named]:
        """Listing all members needs a privileged intent. Searching by a name's start does not."""
        return [
            _person(member, _workspace(server))
            for server in await self._servers()
            for start in dict.fromkeys((name, name[:NEAR_LETTERS]))
            for member in await self._search(server, start)
        ]

    async def person(self, person: str) -> Named:
        found = await self._directory.person(person, ())
        return Named(person, Kind.PERSON, found.name, is_closed=not found.places)

    async def groups(self) -> list[Named]:
        """Members' lists of roles leave out @everyone, so naming it would grant nothing."""
        return [
            Named(f"discord-role:{role.id}", Kind.GROUP, role.name, (), _workspace(server))
            for server in await self._servers()
            for role in server.roles
            if not (role.is_default() or role.is_bot_managed())
        ]

    async def channels(self) -> list[Named]:
        """Voice channels are left out: they have no `#`, and often a text channel's name."""
        bot, found = await self._api.sign_in(), []
        for server in await self._servers():
            with translated():
                me, channels = await server.fetch_member(bot.id), await server.fetch_channels()
            found += [
                _channel(channel, me)
                for channel in channels
                if isinstance(channel, discord.TextChannel | discord.ForumChannel)
            ]
        return found

    async def workspaces(self) -> list[Named]:
        return list(map(_workspace, await self._servers()))

    async def _servers(self) -> list[discord.Guild]:
        return [await self._api.server(server) for server in await self._api.server_ids()]

    async def _search(self, server: discord.Guild, start: str) -> Any:
        route = Route("GET", "/guilds/{guild_id}/members/search", guild_id=server.id)
        with translated():
            return await self._api.http.request(
                route, params={"query": start, "limit": MOST_MEMBERS}
            )


def _workspace(server: discord.Guild) -> Named:
    return Named(qualified(server.id), Kind.WORKSPACE, server.name)


def _person(member: Any, workspace: Named) -> Named:
    account = member["user"]
    names = (account.get("global_name"), account["username"], member.get("nick"))
    name, *others = filter(None, names)
    is_bot = bool(account.get("bot"))
    return Named(
        qualified(account["id"]), Kind.PERSON, name, tuple(others), workspace, is_bot=is_bot
    )


def _channel(channel: discord.abc.GuildChannel, me: discord.Member) -> Named:
    return Named(
        qualified(channel.id),
        Kind.CHANNEL,
        channel.name,
        workspace=_workspace(me.guild),
        is_public=not is_private(channel, me.guild.default_role),
        lacks_bot=not channel.permissions_for(me).view_channel,
    )
