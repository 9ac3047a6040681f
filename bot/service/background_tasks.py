"""Runs the service's recurring work under supervision."""

import asyncio
from collections.abc import Awaitable, Callable

from core import supervision
from core.chat.platform import BadToken, Unavailable
from core.supervision import LONGEST_PAUSE

__all__ = ["LONGEST_PAUSE", "BackgroundTasks"]

OUTAGES = (Unavailable, BadToken)
"""Health has a check of its own for a platform that is down."""


class BackgroundTasks:
    """A group of tasks that repeat until they are stopped together."""

    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []

    def repeat(
        self, work: Callable[[], Awaitable[object]], every: float = 1, name: str = ""
    ) -> None:
        """Run `work` now, and again `every` seconds after it ends. Alerts call it `name`."""
        name = name or f"the task {getattr(work, 'func', work).__qualname__}"
        self._tasks.append(asyncio.create_task(supervision.repeat(name, work, every, OUTAGES)))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
