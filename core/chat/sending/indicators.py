"""Shows a platform's own indicator of work, beside that work and never in its way."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import structlog

from core.chat.events import Address
from core.chat.platform import Platform, PlatformError, RateLimited, ShowsWork

CLOSING_SECONDS = 1

log = structlog.get_logger()


@dataclass(slots=True)
class Indicator:
    """The indicator for one question."""

    is_shown: bool = False
    is_over: asyncio.Event = field(default_factory=asyncio.Event)


class Indicators:
    """Keeps the indicators on one platform. Each has a task of its own, which nobody waits for."""

    def __init__(self, platform: Platform) -> None:
        self._platform = platform if isinstance(platform, ShowsWork) else None
        self._latest: dict[Address, asyncio.Task[None]] = {}
        self._paused_until = 0.0

    @contextlib.contextmanager
    def showing(self, address: Address) -> Iterator[Indicator]:
        """Have the indicator shown and renewed while the block runs, and cleared after it."""
        indicator = Indicator()
        if self._platform and time.monotonic() >= self._paused_until:
            work = self._keep(self._platform, address, indicator, self._latest.get(address))
            self._latest[address] = asyncio.create_task(work)
        try:
            yield indicator
        finally:
            indicator.is_over.set()

    async def close(self) -> None:
        """Give the last indicators a moment to be cleared. Any that is not will lapse by itself."""
        if tasks := list(self._latest.values()):
            await asyncio.wait(tasks, timeout=CLOSING_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _keep(
        self,
        platform: ShowsWork,
        address: Address,
        indicator: Indicator,
        earlier: asyncio.Task[None] | None,
    ) -> None:
        try:
            if earlier:
                await earlier  # Or its clearing could overtake this indicator.
            with self._allowed_to_fail():
                await self._renew(platform, address, indicator)
            if indicator.is_shown:
                indicator.is_shown = False
                with self._allowed_to_fail():
                    await platform.clear_working(address)
        finally:
            if self._latest.get(address) is asyncio.current_task():
                del self._latest[address]

    async def _renew(self, platform: ShowsWork, address: Address, indicator: Indicator) -> None:
        while not indicator.is_over.is_set() and await platform.show_working(address):
            indicator.is_shown = True
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(platform.working_seconds):
                    await indicator.is_over.wait()

    @contextlib.contextmanager
    def _allowed_to_fail(self) -> Iterator[None]:
        try:
            yield
        except RateLimited as error:
            self._paused_until = time.monotonic() + error.seconds
        except PlatformError as error:
            log.debug("indicator_failed", cause=str(error))
        except Exception as error:
            log.error("indicator_failed", cause=type(error).__name__)
