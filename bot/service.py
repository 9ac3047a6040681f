"""The running service: the folder, the platforms and everything that keeps a schedule."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import get_args

import structlog

from bot import heartbeat, locks, refresh, schedule
from bot.health.monitor import Monitor
from bot.link import Link
from bot.mistake import Mistake
from bot.platforms import make_platforms
from bot.setup import Setup
from bot.tasks import Tasks
from bot.wiring import open_desk
from core.dispatch import releasing, reporting, retention
from core.dispatch.desk import Desk
from core.llm.errors import ClaudeUnavailable

HOUR = 3600
BEAT_SECONDS = 10

log = structlog.get_logger()


class Service:
    def __init__(self, setup: Setup, desk: Desk) -> None:
        self.setup = setup
        self.desk = desk
        slots = asyncio.Semaphore(desk.options.answers_at_once)
        self.links = [Link(desk, platform, slots) for platform in desk.platforms.values()]
        self.tasks = Tasks()

    async def open(self) -> None:
        """Questions are accepted at once, and answered when the folder has been read."""
        self.tasks.keep(self._beat)
        self.tasks.keep(self._keep_index)
        Monitor(self.desk, self.links, self.setup.settings.health).start(self.tasks)
        for link in self.links:
            await link.open()

    async def close(self) -> None:
        await asyncio.gather(*(link.close() for link in self.links))
        await self.tasks.stop()

    async def watch_platforms(self) -> None:
        """Raises once it is clear that no platform will have the bot."""
        while not self.links or any(link.has_connected or not link.refusal for link in self.links):
            await asyncio.sleep(0.5)
        raise Mistake("\n".join(link.refusal or "" for link in self.links))

    async def _keep_index(self) -> None:
        desk, indexing = self.desk, Tasks()
        with locks.try_lock(desk.home, locks.INDEX) as held:
            if not held:
                log.info("waiting_for_another_indexer")
                return
            await refresh.index(desk.library, "words", show=sys.stderr.isatty())
            with suppress(ClaudeUnavailable):
                await desk.claude.connect()
            desk.is_ready.set()
            log.info("watching", folder=str(self.setup.folder), home=str(desk.home.root))
            try:
                self._start_upkeep(indexing)
                await asyncio.Event().wait()
            finally:
                await indexing.stop()

    def _start_upkeep(self, tasks: Tasks) -> None:
        """All that needs the index lock."""
        desk = self.desk
        tasks.keep(desk.library.indexer.keep_up)
        tasks.keep(desk.memory.keep_up)
        index = partial(refresh.index, desk.library)
        for depth in get_args(refresh.Depth):
            tasks.keep(partial(locks.take_jobs, desk.db, f"{refresh.JOB}.{depth}", index))
        tasks.keep(partial(releasing.tell_approvers, desk), every=5)
        tasks.keep(partial(retention.prune, desk), every=HOUR)
        settings = self.setup.settings
        review = reporting.review_of(desk, settings.review, settings.confirm_at)
        tasks.keep(partial(schedule.take_reviews, desk, review))
        tasks.keep(partial(schedule.follow_folder, desk))
        if settings.review.enabled:
            tasks.keep(partial(schedule.keep_schedule, desk.db, settings.review))

    async def _beat(self) -> None:
        told, told_at = None, 0.0
        while True:
            states = {link.platform.name: link.state for link in self.links}
            if states != told or time.monotonic() - told_at > BEAT_SECONDS:
                await heartbeat.beat(self.desk.db, states)
                told, told_at = states, time.monotonic()
            await asyncio.sleep(0.25)


@asynccontextmanager
async def open_service(setup: Setup) -> AsyncIterator[Service]:
    async with AsyncExitStack() as stack:
        # `status` holds the lock for a moment, to see whether it is free.
        if not stack.enter_context(locks.try_lock(setup.home, locks.SERVICE, seconds=1)):
            raise Mistake(
                f"Threadlore is already running on {setup.home.root}. Stop that one first."
            )
        desk = await stack.enter_async_context(open_desk(setup, make_platforms(setup.environment)))
        await refresh.check_restrictions(desk)
        service = Service(setup, desk)
        stack.push_async_callback(service.close)
        await service.open()
        yield service
