"""Carries the outbox to one platform. Each channel has its own task, so none holds up another."""

import asyncio
import contextlib
import sqlite3
import time

import structlog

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
from core.chat.sending.refusals import explain_refusal
from core.store.database import Database

POLL_SECONDS = 0.5
"""Other processes fill the outbox too."""
LONGEST_PAUSE = 30
HUSH_SECONDS = 30
"""How long a channel's drafts are dropped after a rate limit, to leave room for answers."""
PATIENCE_SECONDS = 7 * 86400

log = structlog.get_logger()


class Sender:
    def __init__(self, db: Database, platform: Platform) -> None:
        self._db = db
        self._platform = platform
        self._rounds: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._hushed_until: dict[str, float] = {}

    async def run(self) -> None:
        try:
            while True:
                with contextlib.suppress(sqlite3.OperationalError):
                    await self._wake_all()
                await asyncio.sleep(POLL_SECONDS)
        finally:
            for task in self._rounds.values():
                task.cancel()
            await asyncio.gather(*self._rounds.values(), return_exceptions=True)

    def wake(self, channel: str) -> None:
        """Deliver what was just committed, without waiting for the next look."""
        self._woken.add(channel)
        if channel not in self._rounds:
            self._rounds[channel] = asyncio.create_task(self._serve(channel))

    async def flush(self) -> None:
        """Returns when nothing more can be delivered for now."""
        await self._wake_all()
        while self._rounds:
            await asyncio.wait(self._rounds.values())

    async def _wake_all(self) -> None:
        for channel in await outbox.waiting_channels(self._db, self._platform.name):
            self.wake(channel)

    async def _serve(self, channel: str) -> None:
        try:
            while channel in self._woken:
                self._woken.discard(channel)
                while entry := await self._next(channel):
                    with structlog.contextvars.bound_contextvars(question=_question(entry)):
                        await self._deliver(entry)
        except TRANSIENT_ERRORS as error:
            log.error("outbox.stalled", cause=str(error))
        finally:
            del self._rounds[channel]

    async def _next(self, channel: str) -> QueuedPost | None:
        drafts = time.time() >= self._hushed_until.get(channel, 0)
        return await outbox.next_due(self._db, self._platform.name, channel, drafts)

    async def _deliver(self, entry: QueuedPost) -> None:
        try:
            await Delivery(self._db, self._platform, entry).run()
        except RateLimited as error:
            self._hushed_until[entry.address.channel] = time.time() + error.seconds + HUSH_SECONDS
            if not entry.is_draft:
                await asyncio.sleep(error.seconds)
        except (Unavailable, BadToken) as error:
            await self._postpone(entry, error)
        except Refused as error:
            await self._abandon(entry, error)
        except sqlite3.OperationalError:
            raise
        except Exception:
            log.exception("outbox.fault")
            await self._abandon(entry, Refused("Something went wrong on my side."))
        else:
            await self._settle(entry, shown=True)

    async def _postpone(self, entry: QueuedPost, error: Exception) -> None:
        if entry.is_draft:
            await self._settle(entry, shown=False)
        elif entry.failures > 10 and time.time() - entry.created_at > PATIENCE_SECONDS:
            await self._abandon(entry, Refused(str(error)))
        else:
            log.warning("outbox.postponed", cause=str(error), failures=entry.failures + 1)
            pause = min(0.25 * 2 ** min(entry.failures, 10), LONGEST_PAUSE)
            await outbox.postpone(self._db, entry, pause)

    async def _abandon(self, entry: QueuedPost, error: Refused) -> None:
        if not entry.is_draft:
            log.warning("outbox.refused", channel=entry.address.channel_id, cause=str(error))
            await explain_refusal(self._db, self._platform, entry, error)
        await self._settle(entry, shown=False)

    async def _settle(self, entry: QueuedPost, shown: bool) -> None:
        await outbox.mark_done(self._db, entry, shown)
        if shown and not entry.is_draft:
            log.info("outbox.delivered")


def _question(entry: QueuedPost) -> str:
    return entry.subject if entry.kind == PostKind.REPLY else entry.key
