"""Exponential backoff, for everything that is tried again after a failure."""

import asyncio
from dataclasses import dataclass

MOST_DOUBLINGS = 30
"""Keeps the arithmetic finite during an outage that lasts for days."""


@dataclass(slots=True)
class Backoff:
    """Counts failures in a row, and pauses twice as long after each, up to a limit."""

    first_seconds: float
    longest_seconds: float
    failures: int = 0

    @property
    def seconds(self) -> float:
        """The length of the next pause."""
        doubled = self.first_seconds * 2.0 ** min(self.failures, MOST_DOUBLINGS)
        return min(doubled, self.longest_seconds)

    async def wait(self, retry_after: float | None = None) -> None:
        """Pause after one more failure. A time that the other side asked for is used instead."""
        seconds = self.seconds if retry_after is None else retry_after
        self.failures += 1
        await asyncio.sleep(seconds)

    def reset(self) -> None:
        """Start again from the shortest pause, after a success."""
        self.failures = 0
