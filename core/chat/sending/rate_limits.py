"""Remembers a channel's rate limits, so that each holds up only the calls that it is about."""

import contextlib
import time
from collections.abc import Iterator

from core.chat.platform import RateLimited

NO_DRAFTS_SECONDS = 30
"""How much longer than answers the drafts wait after a rate limit, to leave room for answers."""


class RateLimits:
    """The kinds of call that are limited in one channel, and the posts that wait for each."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}
        self._waiting: dict[int, str] = {}

    @contextlib.contextmanager
    def calling(self, kind: str, is_draft: bool) -> Iterator[None]:
        """Make a call, unless its kind is limited. `RateLimited` leaves here with its kind set."""
        if (seconds := self._seconds_left(kind, is_draft)) > 0:
            raise RateLimited(seconds, kind)
        try:
            yield
        except RateLimited as error:
            error.kind = error.kind or kind
            self._until[error.kind] = time.monotonic() + error.seconds
            raise

    def hold(self, post: int, kind: str) -> None:
        """Note that a post waits for a kind of call."""
        self._waiting[post] = kind

    def release(self, post: int) -> None:
        self._waiting.pop(post, None)

    def held(self, as_drafts: bool) -> list[int]:
        """List the posts that must still wait if they are drafts, or if they are not."""
        waiting = self._waiting.items()
        return [post for post, kind in waiting if self._seconds_left(kind, as_drafts) > 0]

    @property
    def next_end(self) -> float | None:
        """The seconds until the first limit ends that a post waits for, if there is one."""
        left = [self._seconds_left(kind, False) for kind in set(self._waiting.values())]
        return min((seconds for seconds in left if seconds > 0), default=None)

    def _seconds_left(self, kind: str, is_draft: bool) -> float:
        if kind not in self._until:
            return 0
        return self._until[kind] + (NO_DRAFTS_SECONDS if is_draft else 0) - time.monotonic()
