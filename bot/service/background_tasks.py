"""Runs the service's recurring work, and starts it again after any failure."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from core.backoff import Backoff
from core.chat.platform import TRANSIENT_ERRORS

LONGEST_PAUSE = 60

log = structlog.get_logger()


class BackgroundTasks:
    """A group of tasks that repeat until they are stopped together."""

    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []

    def repeat(self, work: Callable[[], Awaitable[object]], every: float = 1) -> None:
        """Run `work` now, and again `every` seconds after it ends."""
        self._tasks.append(asyncio.create_task(_repeat(work, every)))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _repeat(work: Callable[[], Awaitable[object]], every: float) -> None:
    name = getattr(work, "func", work).__qualname__
    backoff = Backoff(first_seconds=1, longest_seconds=LONGEST_PAUSE)
    while True:
        try:
            await work()
        except TRANSIENT_ERRORS as error:
            log.warning("task_waits", task=name, cause=str(error))
            await backoff.wait()
        except Exception:
            log.exception("task_failed", task=name)
            await backoff.wait()
        else:
            backoff.reset()
            await asyncio.sleep(every)
