"""Delivers the outbox's posts to a platform, and decides what follows when a delivery fails."""

import asyncio
import contextlib
import sqlite3
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

import structlog

from core import supervision
from core.backoff import Backoff
from core.chat.platform import (
    TRANSIENT_ERRORS,
    BadToken,
    Platform,
    RateLimited,
    Refused,
    Unavailable,
)
from core.chat.sending import outbox
from core.chat.sending.delivery import Delivery
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKind
from core.chat.sending.rate_limits import RateLimits
from core.chat.sending.refused_posts import explain_refusal
from core.store.database import Database

SENDING = "sending posts"
POLL_SECONDS = 0.5
"""How often the outbox is read unasked, since other processes fill it too."""
SHORT_LIMIT = 2
"""A post that waits longer for a rate limit is left to the polling, and holds up no `flush`."""
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 30
PATIENCE_SECONDS = 7 * 86400
NOT_THE_POSTS_FAULT = (sqlite3.OperationalError, *supervision.STOPS)
MOST_FAILURES = 10
"""A post is given up once it has failed more often than this and is `PATIENCE_SECONDS` old."""

Clear = Callable[[QueuedPost], Awaitable[bool]]
"""Tells whether a post may be sent now. If not, it has put another version in its place."""

log = structlog.get_logger()


class Sender:
    """Delivers posts to one platform. Each channel has its own task, so none holds up another."""

    def __init__(self, db: Database, platform: Platform, clear: Clear | None = None) -> None:
        self._db = db
        self._clear = clear
        self._platform = platform
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._woken: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._limits: dict[str, RateLimits] = defaultdict(RateLimits)

    async def run(self) -> None:
        """Deliver posts as they become due, until cancelled."""
        try:
            while True:
                with contextlib.suppress(sqlite3.OperationalError):
                    await self._wake_all()
                await asyncio.sleep(POLL_SECONDS)
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def wake(self, channel: str) -> None:
        """Deliver what was just committed for a channel, without waiting for the next poll."""
        self._woken[channel].set()
        if channel not in self._tasks:
            self._tasks[channel] = asyncio.create_task(self._deliver_channel(channel))

    async def flush(self) -> None:
        """Deliver all that is due, and return when nothing more can be delivered for now."""
        await self._wake_all()
        while self._tasks:
            await asyncio.wait(self._tasks.values())

    async def _wake_all(self) -> None:
        for channel in await outbox.waiting_channels(self._db, self._platform.name):
            self.wake(channel)

    async def _deliver_channel(self, channel: str) -> None:
        try:
            while await self._has_work(channel):
                self._woken[channel].clear()
                while queued := await self._next(channel):
                    with structlog.contextvars.bound_contextvars(question=_question(queued)):
                        await self._deliver(queued)
        except TRANSIENT_ERRORS as error:
            log.error("outbox.stalled", cause=str(error))
        except BaseException as error:
            if supervision.is_stop(error):
                raise
            supervision.failed(SENDING, error)
        finally:
            del self._tasks[channel]

    async def _has_work(self, channel: str) -> bool:
        """Whether to read the outbox again. A short rate limit is waited out here."""
        woken, seconds = self._woken[channel], self._limits[channel].next_end
        if seconds is None or seconds > SHORT_LIMIT:
            return woken.is_set()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await woken.wait()
        return True

    async def _next(self, channel: str) -> QueuedPost | None:
        limits = self._limits[channel]
        return await outbox.next_due(
            self._db,
            self._platform.name,
            channel,
            held=limits.held(as_drafts=False),
            held_drafts=limits.held(as_drafts=True),
        )

    async def _deliver(self, queued: QueuedPost) -> None:
        limits = self._limits[queued.address.channel]
        limits.release(queued.id)
        try:
            if self._clear and not await self._clear(queued):
                return
            await Delivery(self._db, self._platform, queued, limits).run()
        except RateLimited as error:
            limits.hold(queued.id, error.kind)
            if not queued.is_draft:
                log.info("outbox.rate_limited", kind=error.kind, seconds=round(error.seconds, 1))
        except (Unavailable, BadToken) as error:
            await self._postpone(queued, error)
        except Refused as error:
            await self._abandon(queued, error)
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException as error:
            supervision.failed(SENDING, error)
            await self._abandon(queued, Refused("Something went wrong on my side."))
        else:
            await self._mark_done(queued, shown=True)

    async def _postpone(self, queued: QueuedPost, error: Exception) -> None:
        if queued.is_draft:
            await self._mark_done(queued, shown=False)
        elif queued.failures > MOST_FAILURES and time.time() - queued.created_at > PATIENCE_SECONDS:
            await self._abandon(queued, Refused(str(error)))
        else:
            log.warning("outbox.postponed", cause=str(error), failures=queued.failures + 1)
            backoff = Backoff(FIRST_PAUSE, LONGEST_PAUSE, queued.failures)
            await outbox.postpone(self._db, queued, backoff.seconds)

    async def _abandon(self, queued: QueuedPost, error: Refused) -> None:
        if not queued.is_draft:
            log.warning("outbox.refused", channel=queued.address.channel_id, cause=str(error))
            await explain_refusal(self._db, self._platform, queued, error)
        await self._mark_done(queued, shown=False)

    async def _mark_done(self, queued: QueuedPost, shown: bool) -> None:
        await outbox.mark_done(self._db, queued, shown)
        if queued.kind in (PostKind.FILE, PostKind.SOURCE) and queued.post.files:
            # It is never sent again, so the home need not keep a copy of every file.
            # A transaction does that on a thread, and overwriting a large file takes a while.
            async with self._db.transaction() as tx:
                await outbox.drop_files(tx, queued)
        if shown and not queued.is_draft:
            supervision.succeeded(SENDING)
            log.info("outbox.delivered")


def _question(queued: QueuedPost) -> str:
    """Return what the log calls a post: for a reply, the key of its question."""
    return queued.subject if queued.kind == PostKind.REPLY else queued.key
