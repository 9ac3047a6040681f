"""Fetches what was said and decided while the bot was down or disconnected."""

import asyncio
import contextlib
import time
from functools import partial

import structlog

from core.backoff import Backoff
from core.chat import sessions
from core.chat.events import Event, Message, Reaction
from core.chat.missed_messages import read_with_retries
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
    """Fetches one platform's missed messages and reactions after each connection."""

    def __init__(self, db: Database, platform: Platform, accept: Accept, hours: float) -> None:
        self._db = db
        self._most_seconds = hours * 3600
        self._platform = platform
        self._accept = accept
        self._state = f"catch_up.{platform.name}"
        self._wanted = asyncio.Event()
        self._done = asyncio.Event()
        self._hold_until = time.monotonic() + HOLD_SECONDS

    def on_connect(self) -> None:
        """Ask for a catch-up, since events may have been missed."""
        self._hold_until = time.monotonic() + HOLD_SECONDS
        self._done.clear()
        self._wanted.set()

    async def hold_back(self, event: Event) -> bool:
        """Make a follow-up wait for what may have been said before it. True if it waited."""
        follows = isinstance(event, Message) and event.address.thread != event.id
        left = self._hold_until - time.monotonic()
        if not follows or self._done.is_set() or left <= 0:
            return False
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._done.wait(), left)
        return True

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

    async def _step(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), NOTE_SECONDS)
        if self._wanted.is_set() or await self._has_slept():
            self._wanted.clear()
            await self._fetch_messages()
            if not self._wanted.is_set():
                self._done.set()
            await self._fetch_reactions()
        if self._done.is_set() and self._platform.connected:
            await set_state(self._db, self._state, {**await self._cursor(), "heard": time.time()})

    async def _has_slept(self) -> bool:
        """Whether the machine was suspended, after which its socket still looks alive."""
        if not self._platform.connected:
            return False
        return time.time() - (await self._cursor())["heard"] > MARGIN_SECONDS

    async def _cursor(self) -> dict[str, float]:
        """Read when the bot first came, before which it answers nothing, and last listened."""
        if not (cursor := await get_state(self._db, self._state)):
            cursor = {"first": time.time(), "heard": 0}
            await set_state(self._db, self._state, cursor)
        return dict(cursor)

    async def _fetch_messages(self) -> None:
        cursor, floor = await self._cursor(), await get_state(self._db, "catch_up.floor", 0)
        since = max(
            cursor["first"],
            cursor["heard"] - MARGIN_SECONDS,
            time.time() - self._most_seconds,
            floor,
        )
        known = await sessions.recent(self._db, self._platform.name, MOST_SESSIONS)
        for message in await self._platform.missed(since, known, MOST_MESSAGES):
            await self._accept(message)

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
