"""Compares this machine's clock with a platform's, whose own times decide what is new."""

import contextlib
import time
from email.utils import parsedate_to_datetime

from core.chat.platform import Platform

TOLERANCE_SECONDS = 5
"""A response's date is cut to the second and takes time to arrive, so less is taken as none."""


class PlatformClock:
    """Follows a platform's time through the `Date` header of its responses."""

    def __init__(self) -> None:
        self._at_monotonic_zero: float | None = None

    @property
    def skew(self) -> float:
        """The seconds by which this machine's clock is ahead, or 0 before the first response."""
        if self._at_monotonic_zero is None:
            return 0
        ahead = time.time() - (self._at_monotonic_zero + time.monotonic())
        return ahead if abs(ahead) > TOLERANCE_SECONDS else 0

    def earliest(self, moment: float) -> float:
        """Return the earliest platform time that a moment can mean, by either clock."""
        return moment - max(self.skew, 0)

    def set_from(self, header: str) -> None:
        """Take the time from the `Date` header of a response that has just come."""
        with contextlib.suppress(ValueError):
            date = parsedate_to_datetime(header)
            self._at_monotonic_zero = date.timestamp() - time.monotonic()


def skew_of(platform: Platform) -> float:
    """Return how far this machine is ahead of a platform. One without a `clock` is trusted."""
    clock = getattr(platform, "clock", None)
    return clock.skew if isinstance(clock, PlatformClock) else 0


def time_on(platform: Platform) -> float:
    """Return the time by a platform's clock."""
    return time.time() - skew_of(platform)
