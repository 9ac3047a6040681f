"""Fetches what was said and decided while the bot was down or disconnected."""

import asyncio
import contextlib
import time
from functools import partial

import structlog

from core.chat import sessions
from core.chat.events import Event, Message, Reaction
from core.chat.missed_messages import patiently
from core.chat.platform import TRANSIENT_ERRORS, Accept, Platform, RateLimited
from core.chat.sending import outbox
from core.dispatch.desk import Desk
from core.store.database import Queries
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
    """Look no further back than now, as when the inbox no longer knows what was answered."""
    await set_state(db, "catch_up.floor", time.time())


class CatchUp:
    def __init__(self, desk: Desk, platform: Platform, accept: Accept) -> None:
        self._db = desk.db
        self._reach = desk.options.catch_up_hours * 3600
        self._platform = platform
        self._accept = accept
        self._cursor = f"catch_up.{platform.name}"
        self._wanted = asyncio.Event()
        self._done = asyncio.Event()
        self._hold_until = time.monotonic() + HOLD_SECONDS

    def on_connect(self) -> None:
        self._hold_until = time.monotonic() + HOLD_SECONDS
        self._done.clear()
        self._wanted.set()

    async def held_up(self, event: Event) -> bool:
        """A follow-up waits a while for what may have been said before it. True if it waited."""
        follows = isinstance(event, Message) and event.address.thread != event.id
        left = self._hold_until - time.monotonic()
        if not follows or self._done.is_set() or left <= 0:
            return False
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._done.wait(), left)
        return True

    async def run(self) -> None:
        pause = 1.0
        while True:
            try:
                await self._step()
                pause = 1
            except TRANSIENT_ERRORS as error:
                log.warning("catch_up.waits", platform=self._platform.name, cause=str(error))
                self._wanted.set()
                await asyncio.sleep(error.seconds if isinstance(error, RateLimited) else pause)
                pause = min(pause * 2, 60)

    async def _step(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), NOTE_SECONDS)
        if self._wanted.is_set() or await self._has_slept():
            self._wanted.clear()
            await self._messages()
            if not self._wanted.is_set():
                self._done.set()
            await self._reactions()
        if self._done.is_set() and self._platform.connected:
            await set_state(self._db, self._cursor, {**await self._marks(), "heard": time.time()})

    async def _has_slept(self) -> bool:
        """After the machine was suspended, its socket looks as if it had been alive all along."""
        if not self._platform.connected:
            return False
        return time.time() - (await self._marks())["heard"] > MARGIN_SECONDS

    async def _marks(self) -> dict[str, float]:
        """Nothing is answered that was asked before the bot first came."""
        if not (marks := await get_state(self._db, self._cursor)):
            marks = {"first": time.time(), "heard": 0}
            await set_state(self._db, self._cursor, marks)
        return dict(marks)

    async def _messages(self) -> None:
        marks, floor = await self._marks(), await get_state(self._db, "catch_up.floor", 0)
        since = max(
            marks["first"], marks["heard"] - MARGIN_SECONDS, time.time() - self._reach, floor
        )
        known = await sessions.recent(self._db, self._platform.name, MOST_SESSIONS)
        for message in await self._platform.missed(since, known, MOST_MESSAGES):
            await self._accept(message)

    async def _reactions(self) -> None:
        name = self._platform.name
        for entry in await outbox.undecided(self._db, name, MOST_POSTS):
            for message in (await outbox.messages(self._db, entry))[-1:]:
                standing = await patiently(partial(self._platform.reactors, entry.address, message))
                for person, sign in standing or ():
                    found = f"standing:{person}:{sign}:{time.time()}"
                    await self._accept(
                        Reaction(found, name, entry.address.channel, message, person, sign)
                    )
