"""Fetches what was said and decided while the bot was down or disconnected."""

import asyncio
import contextlib
import time
from functools import partial

import structlog

from core.backoff import Backoff
from core.chat import sessions
from core.chat.clock import skew_of
from core.chat.events import Address, Event, Message, Reaction
from core.chat.missed_messages import ReadsByConversation, collect, read_each, read_with_retries
from core.chat.platform import TRANSIENT_ERRORS, Accept, Platform, RateLimited
from core.chat.sending import outbox
from core.store.database import Database, Queries
from core.store.state import get_state, set_state

MARGIN_SECONDS = 120
"""A dead socket can look alive for a while."""
MOST_MESSAGES = 2000
MOST_SESSIONS = 200
MOST_POSTS = 100
HOLD_SECONDS = 15
NOTE_SECONDS = 10

log = structlog.get_logger()


async def start_afresh(db: Queries) -> None:
    """Never catch up on anything before now, as when the inbox has forgotten what was answered."""
    await set_state(db, "catch_up.floor", time.time())


class CatchUp:
    """Fetches one platform's missed messages and reactions after each connection.

    The times that it stores are by the platform's clock.
    """

    def __init__(self, db: Database, platform: Platform, accept: Accept, hours: float) -> None:
        self._db = db
        self._most_seconds = hours * 3600
        self._platform = platform
        self._accept = accept
        self._state = f"catch_up.{platform.name}"
        self._wanted = asyncio.Event()
        self._done = asyncio.Event()
        self._hold_until = time.monotonic() + HOLD_SECONDS
        self._awake_at = time.time()
        self._connected_at = time.monotonic()
        self._progress = asyncio.Event()
        self._listed: set[str] = set()
        self._read: set[str] = set()
        """Those of the listed conversations that were read since events were last missed."""

    @property
    def listening_since(self) -> float:
        """The time, by this machine's clock, since which no event is known to have been missed."""
        return time.time() - (time.monotonic() - self._connected_at)

    @property
    def is_done(self) -> bool:
        """Whether the messages that were missed have been fetched."""
        return self._done.is_set()

    def on_connect(self) -> None:
        """Ask for a catch-up, since events may have been missed."""
        self._connected_at = time.monotonic()
        self._hold_until = time.monotonic() + HOLD_SECONDS
        self._listed, self._read = set(), set()
        self._done.clear()
        self._wanted.set()

    async def hold_back(self, event: Event) -> bool:
        """Make a follow-up wait for what may have been said before it. True if it waited."""
        if not isinstance(event, Message) or event.address.thread == event.id:
            return False
        left = self._hold_until - time.monotonic()
        if left <= 0 or self._has_read(event.address):
            return False
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(left):
                while not self._has_read(event.address):
                    await self._progress.wait()
        return True

    def _has_read(self, address: Address) -> bool:
        if self._done.is_set():
            return True
        unread = self._listed - self._read
        return bool(self._listed) and unread.isdisjoint((address.channel, address.thread))

    def _announce_progress(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    async def run(self) -> None:
        """Catch up whenever it is needed, until cancelled."""
        backoff = Backoff(first_seconds=1, longest_seconds=60)
        while True:
            try:
                await self._step()
                backoff.reset()
            except TRANSIENT_ERRORS as error:
                log.warning("catch_up.waits", platform=self._platform.name, cause=str(error))
                self._wanted.set()
                await backoff.wait(error.seconds if isinstance(error, RateLimited) else None)
            self._awake_at = time.time()

    async def _step(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), NOTE_SECONDS)
        if self._has_slept():
            self.on_connect()
        if self._wanted.is_set():
            self._wanted.clear()
            # Side by side, since a platform limits the two kinds of call apart.
            await read_each(lambda fetch: fetch(), (self._fetch_messages, self._fetch_reactions))
        if self._done.is_set() and self._platform.connected:
            await set_state(self._db, self._state, {**await self._cursor(), "heard": self._now()})

    def _has_slept(self) -> bool:
        """Whether the machine was suspended, after which its socket still looks alive."""
        return self._platform.connected and time.time() - self._awake_at > MARGIN_SECONDS

    def _now(self) -> float:
        return time.time() - skew_of(self._platform)

    async def _cursor(self) -> dict[str, float]:
        """Read when the bot first came, before which it answers nothing, and last listened."""
        if not (cursor := await get_state(self._db, self._state)):
            cursor = {"first": self._now(), "heard": 0}
            await set_state(self._db, self._state, cursor)
        return dict(cursor)

    async def _fetch_messages(self) -> None:
        cursor, floor = await self._cursor(), await get_state(self._db, "catch_up.floor", 0)
        since = max(
            cursor["first"],
            cursor["heard"] - MARGIN_SECONDS,
            self._now() - self._most_seconds,
            floor - skew_of(self._platform),
        )
        known = await sessions.recent(self._db, self._platform.name, MOST_SESSIONS)
        if isinstance(self._platform, ReadsByConversation):
            await self._read_conversations(self._platform, since, known)
        else:
            for message in await self._platform.missed(since, known, MOST_MESSAGES):
                await self._accept(message)
        if not self._wanted.is_set():
            self._done.set()
            self._announce_progress()

    async def _read_conversations(
        self, platform: ReadsByConversation, since: float, known: list[Address]
    ) -> None:
        """Read and accept one conversation after another, and note how far that has come.

        A catch-up that was interrupted goes on with those that it had not reached.
        """
        state, listed, already_read = f"{self._state}.read", self._listed, self._read
        read_at: dict[str, float] = await get_state(self._db, state, {})
        readers = await platform.readers(since, known)
        listed.update(readers)

        async def read(name: str) -> None:
            began, start = self._now(), max(since, read_at.get(name, 0) - MARGIN_SECONDS)
            for message in await collect(partial(readers[name], start), known, MOST_MESSAGES):
                await self._accept(message)
            read_at[name] = began
            await set_state(self._db, state, read_at)
            already_read.add(name)
            self._announce_progress()

        waiting = [name for name in readers if name not in already_read]
        await read_each(read, sorted(waiting, key=lambda name: read_at.get(name, 0)))
        await set_state(self._db, state, {})

    async def _fetch_reactions(self) -> None:
        name = self._platform.name
        for post in await outbox.undecided(self._db, name, MOST_POSTS):
            messages = await outbox.messages(self._db, post)
            if not messages:
                continue
            last = messages[-1]
            reactors = await read_with_retries(partial(self._platform.reactors, post.address, last))
            for person, sign in reactors or ():
                event_id = f"standing:{person}:{sign}:{time.time()}"
                await self._accept(
                    Reaction(event_id, name, post.address.channel, last, person, sign)
                )
