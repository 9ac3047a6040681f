"""Discord as a `Platform`."""

import contextlib
from collections.abc import Callable, Sequence

import discord

from adapters.discord import doctor_checks, files, history, missed_messages, outbound, posting
from adapters.discord.connection.api import NAME, Api, snowflake
from adapters.discord.connection.gateway import Gateway
from adapters.discord.directory import Directory
from adapters.discord.errors import translated
from adapters.discord.listener import Listener
from adapters.discord.markup import DISCORD
from core.chat.emoji import EMOJI
from core.chat.events import Address, Message, Sign, Upload
from core.chat.platform import Accept, Channel, Finding, Person, PlatformError
from core.chat.posts import Post
from core.chat.rendering.markdown import render


class Discord:
    name = NAME
    edit_seconds = 1.5

    def __init__(
        self, token: str, api_url: str | None = None, gateway_url: str | None = None
    ) -> None:
        """The SDK has one `api_url` for the whole process."""
        self._api = Api(token, api_url)
        self._gateway = Gateway(self._api, gateway_url)
        self._directory = Directory(self._api)

    @property
    def connected(self) -> bool:
        return self._api.live

    async def listen(self, accept: Accept, on_connect: Callable[[], None]) -> None:
        listener = Listener(self._api, accept, on_connect)
        self._api.hear = listener.hear
        try:
            await self._gateway.run()
        finally:
            self._api.hear = None
            await listener.stop()

    async def close(self) -> None:
        await self._api.close()

    def render(self, markdown: str) -> list[str]:
        return render(markdown, DISCORD, outbound.PART)

    async def send(self, address: Address, post: Post, key: str) -> str:
        return await posting.send(self._api, self._directory, address, post, key)

    async def find(self, address: Address, post: Post, key: str, since: float) -> str | None:
        return await history.find(self._api, address, key, since)

    async def edit(self, address: Address, message: str, post: Post) -> None:
        content = outbound.content(post)
        await posting.change(self._api, address, message, lambda own: own.edit(**content))

    async def delete(self, address: Address, message: str) -> None:
        await posting.change(self._api, address, message, discord.PartialMessage.delete)

    async def react(self, address: Address, message: str, sign: Sign) -> None:
        emoji, needs = EMOJI[sign][0], ("Add Reactions", history.READING)
        await posting.change(self._api, address, message, lambda m: m.add_reaction(emoji), *needs)

    async def reactors(self, address: Address, message: str) -> list[tuple[str, Sign]]:
        return await history.reactors(self._api, address, message)

    async def history(self, address: Address, before: str, limit: int) -> list[Message]:
        return await history.before(self._api, address, before, limit)

    async def missed(self, since: float, known: Sequence[Address], limit: int) -> list[Message]:
        return await missed_messages.missed(self._api, since, known, limit)

    async def person(self, person: str, groups: Sequence[str] = ()) -> Person:
        return await self._directory.person(person, groups)

    async def channel(self, address: Address) -> Channel:
        return await self._directory.channel(address)

    async def direct_address(self, person: str) -> Address:
        await self._api.sign_in()
        with translated():
            opened = await self._api.create_dm(discord.Object(snowflake(person)))
        return Address(NAME, str(opened.id))

    async def readable(self, text: str) -> str:
        return await self._directory.readable(text)

    async def download(self, upload: Upload, max_bytes: int) -> bytes:
        return await files.download(self._api, upload, max_bytes)

    async def link(self, address: Address, message: str) -> str:
        server, room = "@me", address.thread or address.channel
        with contextlib.suppress(PlatformError):
            channel = await self._api.channel(address.channel)
            if isinstance(channel, discord.abc.GuildChannel):
                server = str(channel.guild.id)
            if isinstance(channel, discord.TextChannel) and message == address.thread:
                room = address.channel
        return f"https://discord.com/channels/{server}/{room}/{message}"

    async def check(self, report_channels: Sequence[str]) -> list[Finding]:
        return await doctor_checks.check(self._api, report_channels)
