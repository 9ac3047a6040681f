"""Looks up Discord's people and channels, and puts their names in place of ids in a text."""

import asyncio
import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import discord

from adapters.discord.connection.api import FRESH_SECONDS, DiscordClient, qualified, snowflake
from adapters.discord.errors import translated
from adapters.discord.incoming.incoming_events import context_of
from core.chat.events import Address
from core.chat.lookup_cache import Cache
from core.chat.platform import Channel, Gone, Person, PlatformError

MOST_NAMES = 30
TOKEN = re.compile(r"<(@[!&]?|#|t:|a?:\w+:|/[\w -]+:)(\d+)(?::\w)?>")
UNNAMED = {"@": "@someone", "@!": "@someone", "@&": "@role", "#": "#channel"}


class DiscordDirectory:
    """Implements `Platform.person`, `channel` and `readable` for Discord."""

    def __init__(self, api: DiscordClient) -> None:
        self._api = api
        self._people = Cache(self._fetch_person, FRESH_SECONDS)

    async def person(self, person: str, groups: Sequence[str]) -> Person:
        found = await self._people.get(person)
        return replace(found, groups=found.groups.intersection(groups))

    async def channel(self, address: Address) -> Channel:
        found = await self._api.channel(address.channel, current=True)
        if not isinstance(found, discord.abc.GuildChannel):
            return Channel(None, private=True)
        private_thread = await self._is_private_thread(address)
        server = await self._api.server(found.guild.id, current=True)
        channel = describe_channel(found, server)
        return replace(channel, private=True, private_thread=True) if private_thread else channel

    async def readable(self, text: str, people: Mapping[str, str] | None = None) -> str:
        """Put names in place of the ids in a text. Those in `people` need no look-up."""
        tokens = list(dict.fromkeys(TOKEN.findall(text)))[:MOST_NAMES]
        found = await asyncio.gather(
            *(self._spell(token[0], token[1], people or {}) for token in tokens)
        )
        names = dict(zip(tokens, found, strict=True))

        def name_of(token: re.Match[str]) -> str:
            return names.get(token.groups()) or UNNAMED.get(token[1], token[0])

        return TOKEN.sub(name_of, text)

    async def _is_private_thread(self, address: Address) -> bool:
        """Whether the address is a private thread.

        A thread on a message is public, and so is one that has yet to be opened.
        """
        if not address.thread:
            return False
        thread: object = self._api.get_channel(snowflake(address.thread))
        if not thread and not self._api.recent(address):
            with contextlib.suppress(Gone):
                thread = await self._api.channel(address.thread)
        return isinstance(thread, discord.Thread) and thread.is_private()

    async def _spell(self, kind: str, number: str, people: Mapping[str, str]) -> str | None:
        """Return what a person sees in place of a token, or None if that is not known."""
        with contextlib.suppress(PlatformError, ValueError, OverflowError, OSError):
            match kind:
                case "@" | "@!" if number in people:
                    return f"@{people[number]}"
                case "@" | "@!":
                    person = await self._people.get(qualified(int(number)))
                    return f"@{person.name}"
                case "@&":
                    roles = (guild.get_role(int(number)) for guild in self._api.guilds)
                    return next((f"@{role.name}" for role in roles if role), None)
                case "#":
                    return f"#{await self._channel_name(number)}"
                case "t:":
                    return f"{datetime.fromtimestamp(int(number), UTC):%Y-%m-%d %H:%M} UTC"
                case _:
                    return kind[:-1] if kind.startswith("/") else kind.removeprefix("a")
        return None

    async def _channel_name(self, channel: str) -> str:
        found = await self._api.channel(channel)
        address = (await context_of(self._api, found)).address
        # Those who read the answer may not know that this channel exists.
        if isinstance(found, discord.abc.PrivateChannel) or (await self.channel(address)).private:
            return "private-channel"
        return found.name

    async def _fetch_person(self, person: str) -> Person:
        user, servers = snowflake(person), await self._api.server_ids()
        found = await asyncio.gather(*(self._member(server, user) for server in servers))
        # Someone who has yet to accept a server's rules can read none of it.
        members = {
            server: member
            for server, member in zip(servers, found, strict=True)
            if member and not member.get("pending")
        }
        if members:
            account = next(iter(members.values()))["user"]
        else:
            with translated():
                account = await self._api.http.get_user(user)
        # Not a nickname, which belongs to one server and could be carried into another.
        name = account.get("global_name") or account["username"]
        roles = [f"discord-role:{role}" for member in members.values() for role in member["roles"]]
        return Person(
            person, name, groups=frozenset(roles), places=frozenset(map(qualified, members))
        )

    async def _member(self, server: int, user: int) -> Any:
        with contextlib.suppress(Gone), translated():
            return await self._api.http.get_member(server, user)
        return None


def describe_channel(channel: discord.abc.GuildChannel, server: discord.Guild) -> Channel:
    """Convert what Discord says about a channel of a server."""
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    private = is_private(channel, server.default_role)
    return Channel(qualified(server.id), private, threadless=is_voice, name=channel.name)


def is_private(channel: discord.abc.GuildChannel, everyone: discord.Role) -> bool:
    """Whether some members of its server cannot read a channel, or what was said there before."""
    for overwrite in channel.overwrites.values():
        if False in (overwrite.view_channel, overwrite.read_message_history):
            return True
    return not (everyone.permissions.view_channel or channel.overwrites_for(everyone).view_channel)
