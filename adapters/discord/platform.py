"""Discord as a `Platform`."""

import contextlib
from collections.abc import Callable, Sequence

import discord

from adapters.discord import doctor_checks, files, history, members
from adapters.discord.channel_history import DiscordHistory
from adapters.discord.connection.api import NAME, DiscordClient, snowflake
from adapters.discord.connection.gateway import Gateway
from adapters.discord.directory import DiscordDirectory
from adapters.discord.errors import translated
from adapters.discord.incoming import missed_messages
from adapters.discord.incoming.home_command import HomeCommand
from adapters.discord.incoming.listener import GatewayListener
from adapters.discord.names import DiscordNames
from adapters.discord.outgoing import layout, message_payloads, posts_and_threads
from adapters.discord.outgoing.markup import DISCORD
from adapters.discord.outgoing.typing_indicator import RENEW_SECONDS, TypingIndicator
from core.chat.dashboard import Dashboard
from core.chat.emoji import EMOJI
from core.chat.events import Address, Message, Sign, Upload, platform_id
from core.chat.missed_messages import Reader
from core.chat.platform import Accept, Channel, Finding, Person, PlatformError
from core.chat.posts import Post
from core.chat.rendering.markdown import render


class Discord:
    """Implements `Platform` for Discord."""

    name = NAME
    edit_seconds = 1.5
    working_seconds = RENEW_SECONDS
    max_file_bytes = 10 * 2**20

    def __init__(
        self, token: str, api_url: str | None = None, gateway_url: str | None = None
    ) -> None:
        """Connect nothing yet. The SDK has one `api_url` for the whole process."""
        self._api = DiscordClient(token, api_url)
        self.clock = self._api.clock
        self.names = DiscordNames(self._api)
        self._gateway = Gateway(self._api, gateway_url)
        self._directory = DiscordDirectory(self._api)
        self._typing = TypingIndicator(self._api)
        self._home = HomeCommand()
        self.channel_history = DiscordHistory(self._api, self._directory, self.link)

    @property
    def connected(self) -> bool:
        return self._api.live

    async def listen(self, accept: Accept, on_connect: Callable[[], None]) -> None:
        listener = GatewayListener(self._api, accept, on_connect, self._home)
        self._api.on_dispatch = listener.handle
        try:
            await self._gateway.run()
        finally:
            self._api.on_dispatch = None
            await listener.stop()

    async def close(self) -> None:
        await self._api.close()

    def render(self, markdown: str) -> list[str]:
        return render(markdown, DISCORD, message_payloads.PART)

    def lay_out(self, markdown: str, small_print: str) -> list[Post]:
        return layout.lay_out(markdown, small_print)

    async def send(self, address: Address, post: Post, key: str) -> str:
        return await posts_and_threads.send(self._api, self._directory, address, post, key)

    async def find(self, address: Address, post: Post, key: str, since: float) -> str | None:
        return await history.find(self._api, address, key, since)

    async def edit(self, address: Address, message: str, post: Post) -> None:
        async def edit(own: discord.PartialMessage) -> None:
            files = message_payloads.files(post)
            await own.edit(**message_payloads.content(post, post.key), attachments=files)

        await posts_and_threads.change(self._api, address, message, edit)

    async def delete(self, address: Address, message: str) -> None:
        await posts_and_threads.change(self._api, address, message, discord.PartialMessage.delete)

    async def show_working(self, address: Address) -> bool:
        await self._typing.show(address)
        return True

    async def clear_working(self, address: Address) -> None:
        """Do nothing, because Discord has no call for it. The indicator lapses by itself."""

    async def react(self, address: Address, message: str, sign: Sign) -> None:
        async def add_emoji(target: discord.PartialMessage) -> None:
            await target.add_reaction(EMOJI[sign][0])

        await posts_and_threads.change(
            self._api, address, message, add_emoji, "Add Reactions", history.READING
        )

    async def reactors(self, address: Address, message: str) -> list[tuple[str, Sign]]:
        return await history.reactors(self._api, address, message)

    async def history(self, address: Address, before: str, limit: int) -> list[Message]:
        return await history.before(self._api, address, platform_id(before), limit)

    async def missed(self, since: float, known: Sequence[Address], limit: int) -> list[Message]:
        return await missed_messages.missed(self._api, since, known, limit)

    async def readers(self, since: float, known: Sequence[Address]) -> dict[str, Reader]:
        return await missed_messages.readers(self._api, since, known)

    async def person(self, person: str, groups: Sequence[str] = ()) -> Person:
        return await self._directory.person(person, groups)

    async def channel(self, address: Address) -> Channel:
        return await self._directory.channel(address)

    async def members_among(self, address: Address, names: Sequence[str]) -> list[str]:
        is_private_thread = (await self.channel(address)).private_thread
        return await members.among(self._api, address, names, is_private_thread)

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
        message = platform_id(message)
        server, conversation = "@me", address.thread or address.channel
        with contextlib.suppress(PlatformError):
            channel = await self._api.channel(address.channel)
            if isinstance(channel, discord.abc.GuildChannel):
                server = str(channel.guild.id)
            if isinstance(channel, discord.TextChannel) and message == address.thread:
                conversation = address.channel
        return f"https://discord.com/channels/{server}/{conversation}/{message}"

    async def show_dashboard(self, person: str, dashboard: Dashboard) -> None:
        await self._home.show(person, dashboard)

    async def check(self, report_channels: Sequence[str]) -> list[Finding]:
        return await doctor_checks.check(self._api, report_channels)
