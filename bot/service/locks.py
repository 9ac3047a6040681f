"""File locks that allow a home one service and one indexer.

A command that cannot get the index lock leaves a job for its holder, and waits.
"""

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
    """Hold a lock if it is free, and yield whether it was. It ends when its holder dies."""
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
    """Whether a service is running on this home."""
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
    """Do the jobs of one kind that others leave for the holder of the lock, until cancelled."""
    while True:
        if job := await jobs.take_job(db, kind):
            await work(job.payload)
            await jobs.finish_job(db, job.id)
        else:
            await asyncio.sleep(POLL_SECONDS)
