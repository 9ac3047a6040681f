"""Reads the indexed channels page by page, and makes the library match each page.

That fills in earlier history. After downtime all of it is read again, which finds the messages,
edits and deletions that no event told of.
"""

import asyncio
import math
import time
from collections.abc import Mapping
from dataclasses import replace

import structlog

from core.chat import history_reads, inbox
from core.chat.channel_history import HistoryReader, Page
from core.chat.events import Address
from core.chat.history_reads import Bookmark
from core.chat.platform import Platform, RateLimited, Refused
from core.dispatch.access_gate import Gate
from core.dispatch.channel_history import evidence
from core.dispatch.channel_history.channels import IndexedChannels
from core.dispatch.channel_history.evidence import ThreadReplay
from core.dispatch.jobs.catch_up import CatchUp
from core.library.history.history import History
from core.library.history.messages import ChannelMessage
from core.store.database import Database

BURST = 8
"""So many calls need no pause, so that a small channel is read at once."""
LONGEST_WAIT = 60
"""It gives way for this long before each call, so that a bot that is never idle still gets on."""
POLL_SECONDS = 0.1

log = structlog.get_logger()


class Backfill:
    """Reads one platform's conversations, one page at a time."""

    def __init__(
        self,
        db: Database,
        platform: Platform,
        reader: HistoryReader,
        channels: IndexedChannels,
        catch_up: CatchUp,
        history: History,
        gate: Gate,
    ) -> None:
        self._db, self._platform, self._reader = db, platform, reader
        self._channels, self._catch_up = channels, catch_up
        self._history, self._gate = history, gate
        self._next_call = -math.inf
        self._heard: set[str] | None = None
        """While a page is being read, the keys of the messages that events have told of since."""

    def note_event(self, key: str) -> None:
        """Keep the page that is being read from undoing what an event does to a message."""
        if self._heard is not None:
            self._heard.add(key)

    async def run(self) -> None:
        """Wait until there may be something to read, and read until there is nothing."""
        await self._channels.has_work.wait()
        self._channels.has_work.clear()
        try:
            while self._platform.connected and await self._read_next():
                pass
        except BaseException:
            self._channels.has_work.set()
            raise

    async def _read_next(self) -> bool:
        """Read the page that is most needed. Returns False if none is."""
        readable = self._channels.readable
        due = await history_reads.next_due(self._db, readable, self._catch_up.listening_since)
        if due is None:
            return False
        address, bookmark = due
        self._heard = set()
        try:
            await self._read(address, bookmark or Bookmark(began=time.time()), self._heard)
        except RateLimited as error:
            await asyncio.sleep(error.seconds)
        except Refused as error:
            # It holds up no other channel, and is tried again after the next listing.
            log.warning("history_unreadable", channel=address.channel_id, cause=str(error))
            self._channels.readable.discard(address.channel_id)
        finally:
            self._heard = None
        return True

    async def _read(self, address: Address, bookmark: Bookmark, heard: set[str]) -> None:
        channel, shown_at = address.channel_id, time.time()
        since = self._channels.since(channel)
        if since == math.inf:
            return
        page = await self._reader.page(address, since, bookmark.cursor, self._pause)
        if channel not in self._channels:
            return
        stored = await self._stored_in(address, page)
        replay = ThreadReplay(bookmark.asker)
        kept = await self._evidence_in(address, page, stored, replay, shown_at)
        kept = [message for message in kept if message.sent_at > since]

        shown = {message.id for message in kept}
        gone = [
            message.id
            for message in stored.values()
            if page.covers(message.id) and message.id not in shown and message.key not in heard
        ]
        if gone:
            await self._history.delete(channel, gone, for_good=False)
        if fresh := [message for message in kept if message.key not in heard]:
            await self._history.put(fresh)
        if gone or fresh:
            await self._history.make_searchable()
        if fresh:
            await self._channels.tell_in_forum(address)

        async with self._db.transaction() as tx:
            await history_reads.note_threads(tx, channel, page.threads)
            after = replace(bookmark, cursor=page.cursor, asker=replay.asker)
            await history_reads.advance(tx, address, after, reached=page.start)
            if not (address.thread or page.cursor):
                await history_reads.prune(tx, channel, before=since)

    async def _stored_in(self, address: Address, page: Page) -> dict[str, ChannelMessage]:
        """Return, by id, what the library holds of a page's conversation in the page's time."""
        if page.start == math.inf:
            return {}
        channel, thread = address.channel_id, address.thread or ""
        found = await self._history.messages(channel, page.start, page.end, thread)
        return {message.id: message for message in found}

    async def _evidence_in(
        self,
        address: Address,
        page: Page,
        stored: Mapping[str, ChannelMessage],
        replay: ThreadReplay,
        shown_at: float,
    ) -> list[ChannelMessage]:
        """Return the messages of a page that belong in the library."""
        kept = []
        for said in page.messages:
            message = said.message
            session = replay.session_at(message) if address.thread else None
            if message.from_bot or message.mentions_bot:
                continue
            if message.id in stored:
                kept.append(evidence.as_revised(stored[message.id], said, shown_at))
            elif not await evidence.is_put_to_bot(
                self._db, self._gate, self._platform, message, session
            ):
                kept.append(evidence.as_stored(said, shown_at))
        return kept

    async def _pause(self) -> None:
        """Keep to the platform's pace, and give way to questions and to the catch-up with them."""
        pause, now = self._reader.pause_seconds, time.monotonic()
        self._next_call = max(self._next_call, now - BURST * pause) + pause
        await asyncio.sleep(self._next_call - now)
        deadline = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            if self._catch_up.is_done and not await inbox.depth(self._db):
                return
            await asyncio.sleep(POLL_SECONDS)
