"""The running service: the folder, the platforms and everything that keeps a schedule."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import get_args

import structlog

from bot.errors import UserError
from bot.platforms import make_platforms
from bot.service import heartbeat, index_sync, locks, review_schedule
from bot.service.background_tasks import BackgroundTasks
from bot.service.health.monitor import Monitor
from bot.service.platform_connection import PlatformConnection
from bot.setup import Setup
from bot.wiring import open_desk
from core.dispatch.commands import release
from core.dispatch.desk import Desk
from core.dispatch.jobs import retention, weekly_report
from core.llm.errors import ClaudeUnavailable

HOUR = 3600
BEAT_SECONDS = 10

log = structlog.get_logger()


class Service:
    def __init__(self, setup: Setup, desk: Desk) -> None:
        self.setup = setup
        self.desk = desk
        slots = asyncio.Semaphore(desk.options.answers_at_once)
        self.links = [
            PlatformConnection(desk, platform, slots) for platform in desk.platforms.values()
        ]
        self.tasks = BackgroundTasks()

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
        raise UserError("\n".join(link.refusal or "" for link in self.links))

    async def _keep_index(self) -> None:
        desk, indexing = self.desk, BackgroundTasks()
        with locks.try_lock(desk.home, locks.INDEX) as held:
            if not held:
                log.info("waiting_for_another_indexer")
                return
            await index_sync.index(desk.library, "words", show=sys.stderr.isatty())
            with suppress(ClaudeUnavailable):
                await desk.claude.connect()
            desk.is_ready.set()
            log.info("watching", folder=str(self.setup.folder), home=str(desk.home.root))
            try:
                self._start_upkeep(indexing)
                await asyncio.Event().wait()
            finally:
                await indexing.stop()

    def _start_upkeep(self, tasks: BackgroundTasks) -> None:
        """All that needs the index lock."""
        desk = self.desk
        tasks.keep(desk.library.indexer.watch)
        tasks.keep(desk.memory.maintain)
        index = partial(index_sync.index, desk.library)
        for depth in get_args(index_sync.Depth):
            tasks.keep(partial(locks.take_jobs, desk.db, f"{index_sync.JOB}.{depth}", index))
        tasks.keep(partial(release.tell_approvers, desk), every=5)
        tasks.keep(partial(retention.prune, desk), every=HOUR)
        settings = self.setup.settings
        review = weekly_report.review_of(desk, settings.review, settings.confirm_at)
        tasks.keep(partial(review_schedule.take_reviews, desk, review))
        tasks.keep(partial(review_schedule.follow_folder, desk))
        if settings.review.enabled:
            tasks.keep(partial(review_schedule.keep_schedule, desk.db, settings.review))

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
            raise UserError(
                f"Threadlore is already running on {setup.home.root}. Stop that one first."
            )
        desk = await stack.enter_async_context(open_desk(setup, make_platforms(setup.environment)))
        await index_sync.check_restrictions(desk)
        service = Service(setup, desk)
        stack.push_async_callback(service.close)
        await service.open()
        yield service
