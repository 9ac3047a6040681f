"""Lists the bot's channels on Discord, and reads their history page by page."""

import contextlib
from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import discord

from adapters.discord.connection.api import NAME, DiscordClient, snowflake
from adapters.discord.directory import DiscordDirectory, describe_channel
from adapters.discord.errors import lacking, translated
from adapters.discord.history import READING, moment
from adapters.discord.incoming import incoming_events
from core.chat.channel_history import (
    UNKNOWN_AUTHOR,
    JoinedChannel,
    Page,
    Pause,
    Transcribed,
    own_words,
)
from core.chat.events import Address, Message
from core.chat.platform import Gone, Refused

PAGE = 100
END_OF_TIME = 2**63
# The top level is read in three stages: its active threads, its archived ones and its messages.
# A cursor names the stage, and after a space the place in it.
ARCHIVED, MESSAGES = "archived", "messages"


class DiscordHistory:
    """Implements `HistoryReader` for Discord."""

    pause_seconds = 1.0

    def __init__(
        self,
        api: DiscordClient,
        directory: DiscordDirectory,
        link: Callable[[Address, str], Awaitable[str]],
    ) -> None:
        self._api = api
        self._directory = directory
        self._link = link

    async def channels(self) -> list[JoinedChannel]:
        joined = []
        for server in await self._api.server_ids():
            for channel, granted in await self._permissions(server):
                if granted.view_channel and not isinstance(channel, discord.CategoryChannel):
                    joined.append(
                        JoinedChannel(
                            Address(NAME, str(channel.id)),
                            channel.name,
                            describe_channel(channel, channel.guild),
                            is_forum=isinstance(channel, discord.ForumChannel),
                            problem="" if granted.read_message_history else str(lacking(READING)),
                        )
                    )
        return joined

    async def page(self, address: Address, since: float, cursor: str | None, pause: Pause) -> Page:
        channel = await self._api.channel(address.channel)
        assert isinstance(channel, discord.abc.GuildChannel)
        await pause()
        if address.thread:
            return await self._thread_page(channel, address.thread, since, cursor)
        stage, _, place = (cursor or "").partition(" ")
        if stage == MESSAGES or not isinstance(channel, discord.TextChannel | discord.ForumChannel):
            return await self._top_level_page(channel, since, place)
        if stage == ARCHIVED:
            return await self._archived_threads(channel, since, place)
        with translated():
            active = await self._api.http.get_active_threads(channel.guild.id)
        return Page(threads=_public(active["threads"], channel, since), cursor=ARCHIVED)

    async def message(self, address: Address, message: str) -> Transcribed | None:
        with contextlib.suppress(Gone):
            channel = await self._api.channel(address.channel)
            holder = address.thread if address.thread != message else None
            if isinstance(channel, discord.ForumChannel):
                holder = address.thread or message
            conversation = await self._api.channel(holder) if holder else channel
            context = await incoming_events.context_of(self._api, conversation)
            with translated(READING):
                messages = self._api.get_partial_messageable(conversation.id)
                raw = await messages.fetch_message(snowflake(message))
            return next(iter(await self._transcribe_all([raw], context)), None)
        return None

    async def transcribe(self, message: Message) -> Transcribed | None:
        if (await self._directory.channel(message.address)).private_thread:
            return None
        try:
            name = (await self._directory.person(message.author, ())).name
        except Refused:
            name = UNKNOWN_AUTHOR
        return await self._transcribed(message, name, {}, edited_at=0)

    async def _archived_threads(
        self, channel: discord.TextChannel | discord.ForumChannel, since: float, before: str
    ) -> Page:
        """List one page of archived threads, the most recently archived first."""
        with translated(READING):
            found = await self._api.http.get_public_archived_threads(channel.id, before, PAGE)
        cursor = None if isinstance(channel, discord.ForumChannel) else MESSAGES
        if found["has_more"]:
            last = found["threads"][-1]["thread_metadata"]["archive_timestamp"]
            if datetime.fromisoformat(last).timestamp() > since:
                cursor = f"{ARCHIVED} {last}"
        return Page(threads=_public(found["threads"], channel, since), cursor=cursor)

    async def _top_level_page(
        self, channel: discord.abc.GuildChannel, since: float, before: str
    ) -> Page:
        latest = discord.Object(int(before)) if before else None
        found = await self._read(channel, channel.id, before=latest)
        recent = [raw for raw in found[::-1] if _time(raw.id) > since]
        context = await incoming_events.context_of(self._api, channel)
        messages, end = await self._transcribe_all(recent, context), int(before or END_OF_TIME)
        if len(recent) < PAGE:
            return _page(messages, moment(since).id, end, None)
        return _page(messages, recent[0].id, end, f"{MESSAGES} {recent[0].id}")

    async def _thread_page(
        self, channel: discord.abc.GuildChannel, thread: str, since: float, after: str | None
    ) -> Page:
        messages: list[Transcribed] = []
        if not after and (root := await self.message(Address(NAME, str(channel.id)), thread)):
            messages.append(root)
        earliest = discord.Object(int(after)) if after else moment(since)
        found: list[discord.Message] = []
        with contextlib.suppress(Gone):
            context = await incoming_events.context_of(self._api, await self._api.channel(thread))
            found = await self._read(channel, int(thread), after=earliest)
            replies = [raw for raw in found if raw.id != int(thread)]
            messages += await self._transcribe_all(replies, context)
        if len(found) < PAGE:
            return _page(messages, earliest.id, END_OF_TIME, None)
        return _page(messages, earliest.id, found[-1].id, str(found[-1].id))

    async def _read(
        self, channel: discord.abc.GuildChannel, conversation: int, **span: Any
    ) -> list[discord.Message]:
        """Read one page of a channel or of one of its threads."""
        with translated(READING):
            messages = self._api.get_partial_messageable(conversation)
            found = [raw async for raw in messages.history(limit=PAGE, **span)]
        # Without the permission Discord sends an empty list, as if everything had been deleted.
        if not found:
            granted = dict(await self._permissions(channel.guild.id)).get(channel)
            if not (granted and granted.read_message_history):
                raise lacking(READING)
        return found

    async def _permissions(
        self, server: int
    ) -> list[tuple[discord.abc.GuildChannel, discord.Permissions]]:
        """List a server's channels, each with what the bot may do there."""
        bot = await self._api.sign_in()
        guild = await self._api.server(server, current=True)
        # Only a server that the gateway has sent comes with its channels and with the bot.
        me, channels = guild.get_member(bot.id), guild.channels
        if me is None:
            with translated():
                me, channels = await guild.fetch_member(bot.id), await guild.fetch_channels()
        return [(channel, channel.permissions_for(me)) for channel in channels]

    async def _transcribe_all(
        self, found: Iterable[discord.Message], context: incoming_events.ChannelContext
    ) -> list[Transcribed]:
        transcribed = []
        for raw in found:
            if raw.author.id == context.bot and raw.type in incoming_events.SPOKEN:
                transcribed.append(Transcribed(incoming_events.message(raw, context)))
            elif said := incoming_events.spoken(raw, context):
                names = {str(user.id): _name(user) for user in raw.mentions}
                edited_at = raw.edited_at.timestamp() if raw.edited_at else 0
                transcribed.append(
                    await self._transcribed(said, _name(raw.author), names, edited_at)
                )
        return transcribed

    async def _transcribed(
        self, message: Message, author: str, names: Mapping[str, str], edited_at: float
    ) -> Transcribed:
        text = await self._directory.readable(own_words(message), names)
        link = await self._link(message.address, message.id)
        return Transcribed(message, author, text, link, edited_at)


def _page(messages: list[Transcribed], after: int, before: int, cursor: str | None) -> Page:
    """Make the page of what lies between two ids."""
    start, end = _time(after), _time(before)
    return Page(messages, start, end, lambda message: after < int(message) < before, cursor=cursor)


def _public(
    threads: Iterable[Any], channel: discord.abc.GuildChannel, since: float
) -> dict[str, float]:
    """Map a channel's public threads with a message since a time to the time of their latest."""
    latest = {
        thread["id"]: _time(thread.get("last_message_id") or thread["id"])
        for thread in threads
        if thread["parent_id"] == str(channel.id)
        and thread["type"] != discord.ChannelType.private_thread.value
    }
    return {thread: at for thread, at in latest.items() if at > since}


def _time(identifier: int | str) -> float:
    return discord.utils.snowflake_time(int(identifier)).timestamp()


def _name(user: discord.User | discord.Member) -> str:
    """Return the name of a person's account, as `Platform.person` does."""
    return user.global_name or user.name
