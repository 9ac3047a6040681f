"""One service to a home, and one indexer. Whoever cannot have the lock leaves a job and waits."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock, Timeout

from core.store import jobs
from core.store.database import Database
from core.store.home import Home

SERVICE = "service.lock"
INDEX = "index.lock"
POLL_SECONDS = 0.1


@contextmanager
def try_lock(home: Home, name: str, seconds: float = 0) -> Iterator[bool]:
    """Whether the lock was free. The system frees it when its holder dies."""
    lock = FileLock(home.root / name, timeout=seconds)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def is_served(home: Home) -> bool:
    with try_lock(home, SERVICE) as was_free:
        return not was_free


async def do_or_queue(
    db: Database, home: Home, kind: str, payload: object, work: Callable[[], Awaitable[None]]
) -> None:
    """Do `work` under the index lock, or wait until its holder has done a job of this kind."""
    job = None
    while job is None or await jobs.is_waiting(db, job):
        with try_lock(home, INDEX) as held:
            if held:
                await work()
                if job:
                    await jobs.finish_job(db, job)
                return
        job = job or await jobs.queue_job(db, kind, payload)
        await asyncio.sleep(POLL_SECONDS)


async def take_jobs(db: Database, kind: str, work: Callable[[Any], Awaitable[None]]) -> None:
    """For the holder of the lock. Runs until it is cancelled."""
    while True:
        if job := await jobs.take_job(db, kind):
            await work(job.payload)
            await jobs.finish_job(db, job.id)
        else:
            await asyncio.sleep(POLL_SECONDS)
