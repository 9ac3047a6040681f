"""Decides which of a platform's channels are indexed, and adds and removes them to match."""

import asyncio
import contextlib
import math
import time
from dataclasses import asdict, dataclass, replace
from typing import Literal

import structlog

from core.chat import history_reads
from core.chat.channel_history import HistoryReader, JoinedChannel
from core.chat.clock import time_on
from core.chat.events import Address
from core.chat.platform import Channel, PlatformError
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Gate, HistoryTerms
from core.dispatch.access_settings import AccessOptions
from core.dispatch.channel_history.notice import notice
from core.dispatch.jobs.catch_up import CatchUp
from core.dispatch.platform_chat import PlatformChat
from core.library.history.history import History
from core.library.history.messages import IndexedChannel
from core.store.state import get_state, set_state

DAY = 86400
FRESH_SECONDS = 60
"""Not every change of a channel comes with an event, so the list is fetched again this often."""

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Start:
    """When a channel's history was turned on, and on what terms."""

    at: float
    days: int
    told: Literal["", "private", "public"] = ""
    """Who the channel was last told may see its history, if it was told."""


class IndexedChannels:
    """Follows the settings, and the platform's list of the channels that the bot is in."""

    def __init__(
        self,
        chat: PlatformChat,
        reader: HistoryReader,
        catch_up: CatchUp,
        history: History,
        gate: Gate,
        retention_days: int,
    ) -> None:
        self._chat, self._db, self._reader = chat, chat.db, reader
        self._catch_up, self._history, self._gate = catch_up, history, gate
        self._retention_days = retention_days
        self._state = f"channel_history.{chat.platform.name}"
        self._lock = asyncio.Lock()
        self._starts: dict[str, Start] = {}
        self._stored: dict[str, IndexedChannel] = {}
        self._forums: set[str] = set()
        self._options: AccessOptions | None = None
        self._listed_at = self._tried_at = -math.inf
        self.readable: set[str] = set()
        """The indexed channels whose history can be read, as far as is known."""
        self.has_work = asyncio.Event()
        """Set when there may be something new to read."""

    def __contains__(self, channel: str) -> bool:
        return channel in self._starts

    def is_wanted(self, address: Address, place: str) -> bool:
        """Whether the settings ask for a channel's history."""
        return self._gate.history_terms(address, Channel(place)) is not None

    def since(self, channel: str) -> float:
        """Return the time from which a channel's messages are kept."""
        start = self._starts.get(channel)
        if start is None:
            return math.inf
        now = time_on(self._chat.platform)
        return max(start.at - start.days * DAY, now - self._retention_days * DAY)

    async def refresh(self, force: bool = False) -> None:
        """Bring the channels up to date, unless they are. Raises if the platform cannot say."""
        async with self._lock:
            await self._follow_settings()
            fresh_since = max(self._catch_up.listening_since, time.time() - FRESH_SECONDS)
            if force or not fresh_since <= self._listed_at <= time.time():
                await self._follow_platform()

    async def refresh_once(self) -> None:
        """Try to refresh, if nothing has since events were last missed or the settings changed."""
        if self._options is self._gate.options and self._has_tried():
            return
        async with self._lock:
            await self._follow_settings()
            if not self._has_tried():
                with contextlib.suppress(PlatformError):
                    await self._follow_platform()

    async def follow_settings(self) -> None:
        """Remove the channels that were turned off, which needs no word from the platform."""
        async with self._lock:
            await self._follow_settings()

    async def tell_in_forum(self, address: Address) -> None:
        """Say in a forum's post that history is on, since a forum has no top level to say it in."""
        if address.channel_id in self._forums:
            async with self._lock:
                await self._tell(address)

    def _has_tried(self) -> bool:
        is_off = not self._gate.options.indexes_history
        return is_off or self._tried_at >= self._catch_up.listening_since

    async def _follow_settings(self) -> None:
        options = self._gate.options
        if options is self._options:
            return
        saved = await get_state(self._db, self._state, {})
        self._starts = {channel: Start(**start) for channel, start in saved.items()}
        self._stored = {}
        # Those of every platform, since one whose token was taken away has nobody else to do it.
        for stored in await self._history.channels():
            platform, _, channel = stored.id.partition(":")
            if not self.is_wanted(Address(platform, channel), stored.place):
                await self._remove(stored.id)
            elif platform == self._chat.platform.name:
                self._stored[stored.id] = stored
        self._starts = {one: start for one, start in self._starts.items() if one in self._stored}
        self._options, self._listed_at, self._tried_at = options, -math.inf, -math.inf

    async def _follow_platform(self) -> None:
        if not self._gate.options.indexes_history:
            return
        began = time.time()
        try:
            wanted = {
                joined.address.channel_id: (joined, terms)
                for joined in await self._reader.channels()
                if (terms := self._gate.history_terms(joined.address, joined.facts))
            }
            for channel in self._stored.keys() - wanted.keys():
                await self._remove(channel)
            for joined, terms in wanted.values():
                await self._index(joined, terms)
        finally:
            self._tried_at = began
        self._listed_at = began
        self.readable = {channel for channel, (joined, _) in wanted.items() if not joined.problem}
        self.has_work.set()

    async def _index(self, joined: JoinedChannel, terms: HistoryTerms) -> None:
        channel, days = joined.address.channel_id, min(terms.days, self._retention_days)
        start = self._starts.get(channel)
        indexed = IndexedChannel(channel, terms.place, joined.name, terms.private)
        if indexed != self._stored.get(channel):
            await self._history.set_channel(indexed)
            await self._history.make_searchable()
            self._stored[channel] = indexed
        if start is None or start.days != days:
            start = (
                replace(start, days=days) if start else Start(time_on(self._chat.platform), days)
            )
            await history_reads.add_channel(self._db, channel)
            await self._save({**self._starts, channel: start})
            log.info("history_on", channel=channel, days=days)
        if joined.is_forum:
            self._forums.add(channel)
        elif not joined.is_archived:
            await self._tell(joined.address)

    async def _tell(self, address: Address) -> None:
        """Post the notice once, and again if a channel that was promised privacy turns public."""
        channel = address.channel_id
        start = self._starts.get(channel)
        if start is None:
            return
        is_private = self._stored[channel].private
        if start.told == "public" or (start.told and is_private):
            return
        start = replace(start, told="private" if is_private else "public")
        # The key is the same until it is turned on anew, so a kill between these repeats nothing.
        key = PostKey(PostKind.HISTORY, channel, f"{start.at}-{start.told}")
        await outbox.put(self._db, key, address, notice(is_private, start.days))
        await self._save({**self._starts, channel: start})
        self._chat.sender.wake(address.channel)

    async def _remove(self, channel: str) -> None:
        await self._history.remove_channel(channel)
        self._stored.pop(channel, None)
        self.readable.discard(channel)
        await history_reads.remove_channel(self._db, channel)
        await self._save({other: at for other, at in self._starts.items() if other != channel})
        await self._history.make_searchable()
        log.info("history_removed", channel=channel)

    async def _save(self, starts: dict[str, Start]) -> None:
        saved = {channel: asdict(start) for channel, start in starts.items()}
        await set_state(self._db, self._state, saved)
        self._starts = starts
