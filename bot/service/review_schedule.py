"""When the weekly review runs. A review that is due becomes a job, which outlives a crash."""

import asyncio
import datetime
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.cron import CronTrigger

from bot.service import locks
from core.dispatch.desk import Desk
from core.dispatch.jobs import weekly_report
from core.learning import card_retention
from core.learning.options import ReviewOptions
from core.learning.period import DAY, WEEK, Period
from core.learning.review import Review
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


async def keep_schedule(db: Database, options: ReviewOptions) -> None:
    """Runs until it is cancelled. The scheduler only wakes it: the database says what is due."""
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
    """However many were missed, one review covers all since the last.

    None follows another within a day, as it would when the clocks go back or a catch-up came late.
    """
    async with db.transaction() as tx:
        if not (last := await get_state(tx, LAST)):
            await set_state(tx, LAST, {"at": now, "has_run": False})
            return
        after = datetime.datetime.fromtimestamp(last["at"] + DAY * last["has_run"], datetime.UTC)
        if trigger.get_next_fire_time(None, after).timestamp() <= now:
            await queue(tx, Period(last["at"] if last["has_run"] else now - WEEK, now))
            await set_state(tx, LAST, {"at": now, "has_run": True})


async def queue(db: Queries, period: Period) -> int:
    """Have the service review a period and post it."""
    return await jobs.queue_job(db, JOB, asdict(period))


async def take_reviews(desk: Desk, review: Review) -> None:
    """For the service. Runs until it is cancelled."""
    while True:
        if job := await jobs.take_job(desk.db, JOB):
            await _do(desk, review, job)
        else:
            await asyncio.sleep(POLL_SECONDS)


async def _do(desk: Desk, review: Review, job: jobs.Job) -> None:
    if job.attempts > ATTEMPTS:
        log.error("review_given_up", attempts=ATTEMPTS, fix="run `threadlore eval --post`")
    else:
        async with one_review(desk.home):
            if not await weekly_report.run_and_post(desk, review, Period(**job.payload)):
                await jobs.postpone_job(desk.db, job, RETRY_SECONDS)
                return
    await jobs.finish_job(desk.db, job.id)


@asynccontextmanager
async def one_review(home: Home) -> AsyncIterator[None]:
    """Waits for any other, in any process, so that nothing is judged or mined twice."""
    while True:
        with locks.try_lock(home, LOCK) as held:
            if held:
                yield
                return
        await asyncio.sleep(POLL_SECONDS)


async def follow_folder(desk: Desk) -> None:
    """Takes a document out of the kept reports soon after it has become restricted."""
    followed = await desk.library.catalog.revision()
    while True:
        await asyncio.sleep(FOLLOW_SECONDS)
        if (revision := await desk.library.catalog.revision()) != followed:
            await card_retention.lost(desk.library, desk.home)
            followed = revision
