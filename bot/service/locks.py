"""File locks that allow a home one service and one indexer.

A command that cannot get the index lock leaves a job for its holder, and waits.
"""

import asyncio
import math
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


async def unless_served(home: Home, work: Callable[[], Awaitable[object]]) -> bool:
    """Do slow work, but drop it as soon as a service runs. Returns whether it was finished.

    A service cannot follow the folder until it has the index lock, so a command gives way.
    """
    working = asyncio.ensure_future(work())
    try:
        while not working.done() and not is_served(home):
            await asyncio.wait([working], timeout=POLL_SECONDS)
    finally:
        working.cancel()
        await asyncio.wait([working])
    if working.cancelled():
        return False
    working.result()
    return True


async def do_or_queue(
    db: Database,
    home: Home,
    kind: str,
    payload: object,
    work: Callable[[], Awaitable[None]],
    is_slow: bool = False,
    patience: float = math.inf,
) -> bool:
    """Do `work` under the index lock, or wait until its holder has done a job of this kind.

    If it `is_slow`, a service that starts meanwhile takes over the lock and the rest of the work.
    Returns False if the holder is still at work on such a job after `patience` seconds.
    """

    async def finishes() -> bool:
        if is_slow:
            return await unless_served(home, work)
        await work()
        return True

    job = None
    while job is None or await jobs.is_waiting(db, job):
        with try_lock(home, INDEX) as held:
            if held and await finishes():
                if job:
                    await jobs.finish_job(db, job)
                return True
        job = job or await jobs.queue_job(db, kind, payload)
        if await jobs.any_begun(db, kind):
            patience -= POLL_SECONDS
        if patience < 0:
            return False
        await asyncio.sleep(POLL_SECONDS)
    return True


async def take_jobs(db: Database, kind: str, work: Callable[[Any], Awaitable[None]]) -> None:
    """Do the jobs of one kind that others leave for the holder of the lock, until cancelled."""
    while True:
        if job := await jobs.take_job(db, kind):
            await work(job.payload)
            await jobs.finish_job(db, job.id)
        else:
            await asyncio.sleep(POLL_SECONDS)
