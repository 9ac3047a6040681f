"""Keeps long-lived work going after any failure, and tells health what keeps failing.

A task reports to the supervisor under which it was started, so no part has to be handed one.
Outside the service there is none, and failures are only logged.
"""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import structlog

from core.backoff import Backoff

FAILURES = 3
"""Work that fails this often in a row is a problem."""
LONGEST_PAUSE = 60
STEADY_SECONDS = 10
FORGET_SECONDS = 900
"""A failure this old no longer counts. It is longer than any pause between two attempts."""
STOPS = (asyncio.CancelledError, KeyboardInterrupt, SystemExit, GeneratorExit)
"""The exceptions that end work on purpose. Any other is a failure, even a panic in Rust code."""

Errors = tuple[type[BaseException], ...]

log = structlog.get_logger()


@dataclass(slots=True)
class _Streak:
    """The failures in a row of one kind of work."""

    count: int
    cause: str
    ends_at: float
    """When it is over, unless the work fails again."""


class Supervisor:
    """Collects the problems of all tasks that were started under it."""

    def __init__(self) -> None:
        self._reported: dict[str, str] = {}
        self._streaks: dict[str, _Streak] = {}

    @property
    def problems(self) -> dict[str, str]:
        """What is wrong now, by subject, in words that anyone may read."""
        now = time.monotonic()
        return self._reported | {
            name: f"{name[0].upper()}{name[1:]} keeps failing ({streak.cause}). The log has more."
            for name, streak in self._streaks.items()
            if streak.count >= FAILURES and now < streak.ends_at
        }

    @contextmanager
    def adopting(self) -> Iterator[None]:
        """Supervise the block, and every task that is started in it for as long as that lives."""
        token = _supervisor.set(self)
        try:
            yield
        finally:
            _supervisor.reset(token)


_supervisor: ContextVar[Supervisor] = ContextVar("supervisor")


async def repeat(
    name: str,
    work: Callable[[], Awaitable[object]],
    every: float = 1,
    outages: Errors = (),
    backoff: Backoff | None = None,
) -> None:
    """Run `work` now, and again `every` seconds after it ends or fails, until cancelled.

    `name` completes "… keeps failing". `outages` are waited out, and do not count as failures.
    """
    backoff = backoff or Backoff(first_seconds=1, longest_seconds=LONGEST_PAUSE)
    while True:
        started = time.monotonic()
        try:
            await work()
        except outages as error:
            log.warning("task_waits", task=name, cause=str(error))
            await backoff.wait()
        except BaseException as error:
            if is_stop(error):
                raise
            # Some work never returns. It has recovered once it well outlasts the failed attempt.
            steady = min(2 * (time.monotonic() - started) + STEADY_SECONDS, FORGET_SECONDS)
            failed(name, error, seconds=backoff.seconds + steady)
            await backoff.wait()
        else:
            succeeded(name)
            backoff.reset()
            await asyncio.sleep(every)


def is_stop(error: BaseException) -> bool:
    """Whether an exception asks the present task to end, and so is no failure."""
    if isinstance(error, asyncio.CancelledError):
        # Awaiting something that another task cancelled raises this too.
        task = asyncio.current_task()
        return task is None or task.cancelling() > 0
    return isinstance(error, STOPS)


def failed(name: str, error: BaseException, seconds: float = FORGET_SECONDS) -> None:
    """Log and count a failure. The count starts again after `seconds` without another."""
    log.error("task_failed", task=name, exc_info=error)
    streaks, now = _current()._streaks, time.monotonic()
    before = streaks.get(name)
    count = before.count if before and now < before.ends_at else 0
    streaks[name] = _Streak(count + 1, cause_of(error), now + seconds)


def succeeded(name: str) -> None:
    """Forget the failures of some work."""
    _current()._streaks.pop(name, None)


def report(subject: str, problem: str) -> None:
    """Fail health and alert until `resolve`. Anyone may read the words, so name no document."""
    _current()._reported[subject] = problem


def resolve(subject: str) -> None:
    """Take back what was reported about a subject, if anything was."""
    _current()._reported.pop(subject, None)


def cause_of(error: BaseException) -> str:
    """Name an error without its message, if that could hold a path or someone's text."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    kind = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{kind}: {error.strerror}"
    return f"{kind}: {error}" if isinstance(error, sqlite3.Error) else kind


def _current() -> Supervisor:
    return _supervisor.get(None) or Supervisor()
