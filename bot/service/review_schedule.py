"""Schedules the weekly review. A review that is due becomes a job, which outlives a crash."""

import asyncio
import datetime
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.cron import CronTrigger

from bot.service import locks
from core.chat.platform import Platform
from core.dispatch.access_gate import Gate
from core.dispatch.jobs import weekly_report
from core.learning import erasure
from core.learning.options import ReviewOptions
from core.learning.period import DAY, WEEK, Period
from core.learning.review import Review
from core.library.library import Library
from core.store import jobs
from core.store.database import Database, Queries
from core.store.home import Home
from core.store.state import get_state, set_state

JOB = "review"
LOCK = "review.lock"
LAST = "review.scheduled"
ATTEMPTS = 8
RETRY_SECONDS = 60
FOLLOW_SECONDS = 30
POLL_SECONDS = 0.25

log = structlog.get_logger()


def trigger_of(options: ReviewOptions) -> CronTrigger:
    at = datetime.time.fromisoformat(options.time)
    clock = {"hour": at.hour, "minute": at.minute, "second": at.second}
    return CronTrigger(day_of_week=options.weekday[:3], timezone=options.zone, **clock)


async def run_schedule(db: Database, options: ReviewOptions) -> None:
    """Queue each review when it is due, until cancelled.

    The scheduler only wakes this up. The database says what is due.
    """
    trigger, woken, scheduler = trigger_of(options), asyncio.Event(), AsyncIOScheduler()

    async def wake() -> None:
        woken.set()

    scheduler.add_job(wake, trigger, misfire_grace_time=None)
    scheduler.start()
    try:
        while True:
            await queue_if_due(db, trigger, time.time())
            await woken.wait()
            woken.clear()
    finally:
        scheduler.shutdown(wait=False)


async def queue_if_due(db: Database, trigger: CronTrigger, now: float) -> None:
    """Queue a review if one is due. However many were missed, one covers all since the last.

    None follows another within a day, as it would when the clocks go back or a catch-up came late.
    """
    async with db.transaction() as tx:
        if not (last := await get_state(tx, LAST)):
            await set_state(tx, LAST, {"at": now, "has_run": False})
            return
        earliest = last["at"] + DAY if last["has_run"] else last["at"]
        after = datetime.datetime.fromtimestamp(earliest, datetime.UTC)
        if trigger.get_next_fire_time(None, after).timestamp() <= now:
            await queue(tx, Period(last["at"] if last["has_run"] else now - WEEK, now))
            await set_state(tx, LAST, {"at": now, "has_run": True})


async def queue(db: Queries, period: Period) -> int:
    """Have the service review a period and post it."""
    return await jobs.queue_job(db, JOB, asdict(period))


async def take_reviews(
    review: Review, home: Home, gate: Gate, platforms: Mapping[str, Platform]
) -> None:
    """Run and post each review that is queued, until cancelled."""
    db = review.library.db
    while True:
        job = await jobs.take_job(db, JOB)
        if job is None:
            await asyncio.sleep(POLL_SECONDS)
        elif job.attempts > ATTEMPTS:
            log.error("review_given_up", attempts=ATTEMPTS, fix="run `threadlore eval --post`")
            await jobs.finish_job(db, job.id)
        else:
            period = Period(**job.payload)
            async with one_review(home):
                is_done = await weekly_report.run_and_post(review, home, gate, platforms, period)
            if is_done:
                await jobs.finish_job(db, job.id)
            else:
                await jobs.postpone_job(db, job, RETRY_SECONDS)


@asynccontextmanager
async def one_review(home: Home) -> AsyncIterator[None]:
    """Hold the review lock, so that no two processes judge or mine the same exchanges."""
    while True:
        with locks.try_lock(home, LOCK) as held:
            if held:
                yield
                return
        await asyncio.sleep(POLL_SECONDS)


async def follow_folder(library: Library, home: Home) -> None:
    """Take a document out of the saved reports soon after it has become restricted."""
    followed = await library.catalog.revision()
    while True:
        await asyncio.sleep(FOLLOW_SECONDS)
        if (revision := await library.catalog.revision()) != followed:
            await erasure.lost(library, home)
            followed = revision
