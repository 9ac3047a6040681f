"""Work that goes on for as long as the service does, whatever happens to it."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from core.chat.platform import TRANSIENT_ERRORS

LONGEST_PAUSE = 60

log = structlog.get_logger()


class BackgroundTasks:
    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []

    def keep(self, work: Callable[[], Awaitable[object]], every: float = 1) -> None:
        """Run it now, and again `every` seconds after it ends."""
        self._tasks.append(asyncio.create_task(_repeat(work, every)))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _repeat(work: Callable[[], Awaitable[object]], every: float) -> None:
    name, failures = getattr(work, "func", work).__qualname__, 0
    while True:
        try:
            await work()
            failures = 0
        except TRANSIENT_ERRORS as error:
            log.warning("task_waits", task=name, cause=str(error))
            failures += 1
        except Exception:
            log.exception("task_failed", task=name)
            failures += 1
        await asyncio.sleep(min(2 ** min(failures - 1, 10), LONGEST_PAUSE) if failures else every)
