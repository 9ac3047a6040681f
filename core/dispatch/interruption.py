"""Interrupts a block of code when something that is watched beside it happens."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import NoReturn


@asynccontextmanager
async def interrupted_by(watch: Callable[[], Awaitable[NoReturn]]) -> AsyncIterator[None]:
    """Run `watch` beside the block. If it raises, cancel the block and raise that in its place."""

    async def watch_and_interrupt() -> None:
        try:
            await watch()
        except Exception:
            deadline.reschedule(0)
            raise

    # A deadline that is moved to the past is how asyncio cancels one block of a task.
    deadline = asyncio.timeout(None)
    watcher = asyncio.create_task(watch_and_interrupt())
    try:
        async with deadline:
            yield
    except TimeoutError:
        if not deadline.expired():
            raise
    finally:
        watcher.cancel()
        await asyncio.gather(watcher, return_exceptions=True)
    if deadline.expired():
        watcher.result()
