"""Follows one platform's indexed channels: their events, their past, and what is to be cited."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import structlog

from core.chat import history_reads, sessions
from core.chat.channel_history import HistoryReader
from core.chat.clock import skew_of
from core.chat.events import Address, ChannelChange, Deletion, Edit, Event, Message
from core.chat.missed_messages import read_each
from core.chat.platform import RateLimited, Refused
from core.dispatch.channel_history import evidence
from core.dispatch.channel_history.backfill import Backfill
from core.dispatch.channel_history.channels import IndexedChannels
from core.dispatch.channel_history.confirmation import fetch_again
from core.dispatch.desk import Desk
from core.dispatch.handlers.message import session_of
from core.dispatch.jobs.catch_up import CatchUp
from core.dispatch.platform_chat import PlatformChat
from core.library.history.messages import ChannelMessage

POLL_SECONDS = 0.25

log = structlog.get_logger()


class HistoryFollower:
    """Keeps the library in step with one platform's channels.

    It writes to the indexes, so its work waits until the service holds the index lock.
    """

    def __init__(
        self, desk: Desk, chat: PlatformChat, reader: HistoryReader, catch_up: CatchUp
    ) -> None:
        self._db, self._gate, self._is_ready = desk.db, desk.gate, desk.is_ready
        self._history = history = desk.library.history
        self._platform, self._reader, self._catch_up = chat.platform, reader, catch_up
        self._channels = IndexedChannels(
            chat, reader, catch_up, history, desk.gate, desk.options.retention_days
        )
        self.backfill = Backfill(
            desk.db, chat.platform, reader, self._channels, catch_up, history, desk.gate
        )

    async def follow_channels(self) -> None:
        """Look once at the settings and, if it is time, at the platform's list of channels."""
        await self._is_ready.wait()
        if not self._platform.connected:
            await self._channels.follow_settings()
            return
        try:
            await self._channels.refresh()
        except RateLimited as error:
            await asyncio.sleep(error.seconds)

    def wants(self, change: ChannelChange) -> bool:
        """Whether a change can bear on an indexed channel, and so belongs in the inbox."""
        if not self._gate.options.indexes_history:
            return False
        address = Address(change.platform, change.channel)
        return not change.channel or self._channels.is_wanted(address, change.place)

    async def delete(self, event: Deletion) -> None:
        """Remove a deleted message. Doing so again is harmless."""
        channel = Address(event.platform, event.channel).channel_id
        if channel in self._channels:
            await self._history.delete(channel, [event.message])

    async def on_event(self, event: Event) -> None:
        """Apply an event to the library. This comes before its handler, which moves its session on.

        After downtime the channels are looked at first, since one may have turned private.
        """
        if not self._is_ready.is_set():
            return  # Only `help` and `status` are handled so early.
        await self._channels.refresh_once()
        match event:
            case Message() if event.address.channel_id in self._channels:
                await self._on_message(event)
            case Edit() if event.message.address.channel_id in self._channels:
                await self._on_edit(event)
            case Deletion():
                await self.delete(event)
            case ChannelChange():
                await self._on_change(event)

    async def confirm(self, messages: Sequence[ChannelMessage]) -> None:
        """Fetch those of these messages that may have changed unheard, and store what is found.

        Raises if the platform cannot be asked.
        """
        await self._channels.refresh()
        since, now = self._catch_up.listening_since, time.time()
        doubtful = [
            message
            for message in messages
            if not (self._platform.connected and since <= message.checked_at <= now)
            and message.channel in self._channels
        ]
        await read_each(self._fetch_again, doubtful)
        if doubtful:
            await self._history.make_searchable()

    async def _fetch_again(self, stored: ChannelMessage) -> None:
        self.backfill.note_event(stored.key)
        await fetch_again(self._history, self._reader, stored)

    async def _on_message(self, message: Message) -> None:
        session = await session_of(self._db, message)
        if not await evidence.is_put_to_bot(self._db, self._gate, self._platform, message, session):
            await self._put(message)

    async def _on_edit(self, edit: Edit) -> None:
        message, channel = edit.message, edit.message.address.channel_id
        if message.mentions_bot:
            self.backfill.note_event(message.key)
            await self._history.delete(channel, [message.id], for_good=False)
        elif await self._history.message(channel, message.id) or not (
            await sessions.was_addressed(self._db, message.key)
            or await evidence.is_put_to_bot(self._db, self._gate, self._platform, message, None)
        ):
            await self._put(message, edit.edited_at)

    async def _put(self, message: Message, edited_at: float = 0) -> None:
        channel, thread = message.address.channel_id, message.address.thread
        if message.sent_at <= self._channels.since(channel):
            return
        try:
            said = await self._reader.transcribe(message)
        except Refused as error:
            log.warning("message_not_indexed", channel=channel, cause=str(error))
            return
        if said is None:
            return
        # An event that has waited through a restart does not show that its message still stands.
        shown_at = max(message.sent_at, edited_at) + skew_of(self._platform)
        self.backfill.note_event(message.key)
        await self._history.put([evidence.as_stored(replace(said, edited_at=edited_at), shown_at)])
        await self._history.make_searchable()
        if thread not in (None, message.id):
            await history_reads.note_threads(self._db, channel, {thread: message.sent_at})
        await self._channels.tell_in_forum(message.address)

    async def _on_change(self, change: ChannelChange) -> None:
        channel = Address(change.platform, change.channel).channel_id
        if not change.deleted_thread:
            await self._channels.refresh(force=True)
        elif channel in self._channels:
            await self._history.remove_thread(channel, change.deleted_thread)
            if change.with_root:
                await self._history.delete(channel, [change.deleted_thread])


async def confirm_in_service(
    followers: Mapping[str, HistoryFollower], platform: str, messages: Sequence[ChannelMessage]
) -> bool:
    """Have a platform's follower confirm its messages. One that is not served now cannot."""
    if platform in followers:
        await followers[platform].confirm(messages)
    return platform in followers
