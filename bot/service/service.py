"""The running service: the folder, the platforms and everything that keeps a schedule."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, get_args

import structlog

from bot.errors import UserError
from bot.platforms import make_platforms
from bot.service import heartbeat, index_sync, live_settings, locks, review_schedule, upgrade_notice
from bot.service.background_tasks import BackgroundTasks
from bot.service.health.monitor import Monitor
from bot.service.platform_connection import PlatformConnection
from bot.setup import Setup
from bot.wiring import open_desk
from core.dispatch.channel_history import confirmation
from core.dispatch.channel_history.follower import confirm_in_service
from core.dispatch.desk import Desk
from core.dispatch.jobs import (
    hidden_documents,
    late_answers,
    retention,
    watch_messages,
    weekly_report,
)
from core.llm.errors import ClaudeUnavailable
from core.supervision import Supervisor

if TYPE_CHECKING:
    from bot.mcp.endpoint import Endpoint

HOUR = 3600
BEAT_SECONDS = 10
NEW_DRIVE_SECONDS = 5
"""How long the first answers wait for a drive that has never been synced."""

log = structlog.get_logger()


class Service:
    """Starts and stops everything that runs in `threadlore run`."""

    def __init__(self, setup: Setup, desk: Desk) -> None:
        self.setup = setup
        self.desk = desk
        self.slots = slots = asyncio.Semaphore(desk.options.answers_at_once)
        self.connections = [
            PlatformConnection(desk, platform, slots) for platform in desk.platforms.values()
        ]
        followers = {one.platform.name: one.history for one in self.connections if one.history}
        confirm = partial(confirm_in_service, followers)
        desk.library.history.verifier = partial(confirmation.by_platform, confirm)
        self.tasks = BackgroundTasks()
        self.supervisor = Supervisor()
        self.mcp: Endpoint | None = None

    async def open(self) -> None:
        """Start. Questions are accepted at once, and answered when the folder has been synced."""
        with self.supervisor.adopting():
            self.tasks.repeat(self._beat, name="writing the heartbeat")
            live = live_settings.LiveSettings(self.setup, self.desk)
            self.tasks.repeat(
                live.follow, every=live_settings.POLL_SECONDS, name="following the settings"
            )
            tell = upgrade_notice.UpgradeNotice(self.desk, live.in_force).tell
            self.tasks.repeat(
                tell, every=upgrade_notice.POLL_SECONDS, name="telling of the upgrade"
            )
            if self.desk.library.drives.mirrors:
                self.tasks.repeat(self.desk.library.drives.follow, name="syncing the drives")
            self.tasks.repeat(self._hold_index_lock, name="reading the folder")
            health = self.setup.settings.health
            Monitor(self.desk, self.connections, health, self.supervisor).start(self.tasks)
            if self.mcp:
                self.mcp.start(self.tasks)
            for connection in self.connections:
                await connection.open()

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self.connections))
        await self.tasks.stop()

    async def watch_platforms(self) -> None:
        """Wait, and raise once it is clear that no platform will have the bot."""
        while not self.connections or any(
            connection.has_connected or not connection.refusal for connection in self.connections
        ):
            await asyncio.sleep(0.5)
        raise UserError("\n".join(connection.refusal or "" for connection in self.connections))

    async def _hold_index_lock(self) -> None:
        """Become the only indexer, sync the folder, and then keep following it."""
        desk, indexing = self.desk, BackgroundTasks()
        with locks.try_lock(desk.home, locks.INDEX) as held:
            if not held:
                log.info("waiting_for_another_indexer")
                return
            await desk.library.drives.wait_for_new(NEW_DRIVE_SECONDS)
            await index_sync.index(desk.library, "words", show=sys.stderr.isatty())
            with suppress(ClaudeUnavailable):
                await desk.claude.connect()
            desk.is_ready.set()
            await asyncio.to_thread(desk.library.drives.remove_unused)
            log.info("watching", folder=str(self.setup.folder), home=str(desk.home.root))
            try:
                self._start_jobs(indexing)
                await asyncio.Event().wait()
            finally:
                await indexing.stop()

    def _start_jobs(self, tasks: BackgroundTasks) -> None:
        """Start the work that only the holder of the index lock may do."""
        desk = self.desk
        tasks.repeat(desk.library.indexer.watch, name="watching the folder")
        tasks.repeat(desk.memory.maintain, name="the upkeep of memory")
        tasks.repeat(
            partial(late_answers.answer_settled, desk),
            every=late_answers.POLL_SECONDS,
            name="answering late",
        )
        index = partial(index_sync.index, desk.library)
        for depth in get_args(index_sync.Depth):
            tasks.repeat(partial(locks.take_jobs, desk.db, f"{index_sync.JOB}.{depth}", index))
        tasks.repeat(
            partial(
                hidden_documents.tell_approvers, desk.library, desk.gate, desk.platforms.values()
            ),
            every=5,
        )
        tasks.repeat(
            partial(
                retention.prune, desk.library, desk.memory, desk.home, desk.options.retention_days
            ),
            every=HOUR,
        )
        tasks.repeat(
            partial(watch_messages.tell_watchers, desk.library.changes, desk.gate, desk.platforms),
            every=watch_messages.POLL_SECONDS,
            name="telling watchers of changes",
        )
        settings = self.setup.settings
        review = weekly_report.review_of(desk, settings.review, settings.confirm_at)
        tasks.repeat(
            partial(review_schedule.take_reviews, review, desk.home, desk.gate, desk.platforms)
        )
        tasks.repeat(partial(review_schedule.follow_folder, desk.library, desk.home))
        if settings.review.enabled:
            tasks.repeat(partial(review_schedule.run_schedule, desk.db, settings.review))

    async def _beat(self) -> None:
        """Write the heartbeat regularly, and at once when a platform's state changes."""
        told, told_at = None, 0.0
        while True:
            states = {connection.platform.name: connection.state for connection in self.connections}
            if states != told or time.monotonic() - told_at > BEAT_SECONDS:
                await heartbeat.beat(self.desk.db, states)
                told, told_at = states, time.monotonic()
            await asyncio.sleep(0.25)


@asynccontextmanager
async def open_service(setup: Setup) -> AsyncIterator[Service]:
    """Run the service for the length of the block. A home can have only one."""
    async with AsyncExitStack() as stack:
        # `status` holds the lock for a moment, to see whether it is free.
        if not stack.enter_context(locks.try_lock(setup.home, locks.SERVICE, seconds=1)):
            raise UserError(
                f"Threadlore is already running on {setup.home.root}. Stop that one first."
            )
        desk = await stack.enter_async_context(open_desk(setup, make_platforms(setup.environment)))
        await index_sync.check_names(desk.library, desk.home)
        await index_sync.check_restrictions(desk.library.restrictions, desk.home)
        service = Service(setup, desk)
        if setup.settings.mcp.http:
            # Imported here, because the SDK takes a second to load.
            from bot.mcp.endpoint import open_endpoint

            service.mcp = stack.enter_context(
                open_endpoint(desk, setup.settings.mcp, service.slots)
            )
        stack.push_async_callback(service.close)
        await service.open()
        yield service
