"""Look-ups that are remembered briefly."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Those who ask at the same time share one look-up. A failure is not remembered."""

    def __init__(self, fetch: Callable[[str], Coroutine[Any, Any, T]], seconds: float) -> None:
        self._fetch = fetch
        self._seconds = seconds
        self._entries: dict[str, tuple[float, asyncio.Task[T]]] = {}

    async def get(self, key: str) -> T:
        self._expire()
        if key not in self._entries:
            task = asyncio.create_task(self._fetch(key))
            task.add_done_callback(lambda done: self._forget_failure(key, done))
            self._entries[key] = (time.monotonic() + self._seconds, task)
        # Shielded, so that one caller's cancellation does not fail the others.
        return await asyncio.shield(self._entries[key][1])

    def forget(self, key: str) -> None:
        self._entries.pop(key, None)

    def clear(self) -> None:
        self._entries.clear()

    def _expire(self) -> None:
        """Entries stand in the order in which they expire."""
        now = time.monotonic()
        while self._entries and self._entries[oldest := next(iter(self._entries))][0] <= now:
            del self._entries[oldest]

    def _forget_failure(self, key: str, task: asyncio.Task[T]) -> None:
        if task.cancelled() or task.exception():
            self.forget(key)
