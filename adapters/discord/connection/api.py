"""The SDK's client, signed in on first use, and what it knows of servers and channels."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import discord
from discord.http import Route

from adapters.clock_trace import clock_trace
from adapters.discord.connection.rest import Rest, proxy_for
from adapters.discord.errors import translated
from core.chat.clock import PlatformClock
from core.chat.events import Address
from core.chat.lookup_cache import Cache
from core.chat.platform import Gone

NAME = "discord"
API_URL = "https://discord.com/api/v10"
FRESH_SECONDS = 60
INTENTS = discord.Intents(
    guilds=True,
    guild_messages=True,
    guild_reactions=True,
    dm_messages=True,
    dm_reactions=True,
    message_content=True,
)

# Below this level the SDK logs whole payloads, with what people wrote.
logging.getLogger("discord").setLevel(logging.ERROR)

AnyChannel = discord.abc.GuildChannel | discord.abc.PrivateChannel | discord.Thread


class DiscordClient(discord.Client):
    """The SDK's client, which also looks up channels and servers while the gateway is down."""

    def __init__(self, token: str, url: str | None) -> None:
        nobody = discord.AllowedMentions.none()
        super().__init__(intents=INTENTS, allowed_mentions=nobody, guild_ready_timeout=0)
        self.token = token.strip()
        self.url = Route.BASE = (url or API_URL).rstrip("/")
        self.clock = PlatformClock()
        self.http = self._connection.http = Rest(
            self.loop, proxy_for(self.url), clock_trace(self.clock)
        )
        self.live = False
        """Whether the gateway is keeping the SDK's cache up to date."""
        self.on_dispatch: Callable[..., None] | None = None
        self._signing_in = asyncio.Lock()
        self._channels = Cache(self._fetch_channel, FRESH_SECONDS)
        self._servers = Cache(self._fetch_server, FRESH_SECONDS)
        self._memberships = Cache(self._fetch_memberships, FRESH_SECONDS)

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Pass each event on at once and in order. The SDK's own handlers start later, as tasks."""
        if self.on_dispatch:
            self.on_dispatch(event, *args)

    async def sign_in(self) -> discord.ClientUser:
        """Sign in if that has not been done yet, and return the bot's user."""
        async with self._signing_in:
            if not self.application:
                with translated():
                    await self.login(self.token)
        assert self.user
        return self.user

    async def conversation(self, address: Address) -> discord.PartialMessageable:
        """Return where the messages of an address are. To Discord, a thread is a channel too."""
        await self.sign_in()
        return self.get_partial_messageable(snowflake(address.thread or address.channel))

    async def channel(self, channel: str, current: bool = False) -> AnyChannel:
        """Look up a channel or a thread.

        Ask for `current` to read its permissions. Its kind and its parent never change.
        """
        if self.live or not current:
            cached = self.get_channel(snowflake(channel))
            if cached:
                return cached
        return await self._channels.get(channel)

    async def server(self, server: int, current: bool = False) -> discord.Guild:
        """Look up a server. Ask for `current` to read its permissions."""
        if self.live or not current:
            cached = self.get_guild(server)
            if cached and not cached.unavailable:
                return cached
        return await self._servers.get(str(server))

    async def server_ids(self) -> list[int]:
        """List the servers that the bot is in."""
        if self.live:
            return [guild.id for guild in self.guilds]
        return await self._memberships.get("")

    def recent(self, address: Address) -> discord.Message | None:
        """Return the first message of a thread, if it is among those that arrived lately."""
        root = snowflake(address.thread or "0")
        found = discord.utils.find(lambda m: m.id == root, reversed(self.cached_messages))
        return found if found and str(found.channel.id) == address.channel else None

    async def _fetch_channel(self, channel: str) -> AnyChannel:
        await self.sign_in()
        with translated():
            return await self.fetch_channel(int(channel))

    async def _fetch_server(self, server: str) -> discord.Guild:
        await self.sign_in()
        with translated():
            return await self.fetch_guild(int(server), with_counts=False)

    async def _fetch_memberships(self, _: str) -> list[int]:
        await self.sign_in()
        with translated():
            return [guild.id async for guild in self.fetch_guilds(limit=None, with_counts=False)]


def qualified(identifier: int) -> str:
    """Return the id of a person or place as the core names it, such as `discord:2001`."""
    return f"{NAME}:{identifier}"


def snowflake(identifier: str) -> int:
    """Return an id as Discord's number, or raise `Gone` if it is not one.

    It is checked because ids also come from the settings and from people's text.
    """
    digits = identifier.removeprefix(f"{NAME}:")
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 20):
        raise Gone("That is not a Discord id, which is a number.")
    return int(digits)
