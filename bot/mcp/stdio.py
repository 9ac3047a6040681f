"""Serves the client that started this process, with or without a running service."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from adapters.mcp.server import serve_stdio
from adapters.mcp.toolbox import CallRefused
from bot.config.settings import Settings, parse_settings
from bot.errors import UserError
from bot.mcp.clients import Client
from bot.mcp.toolbox import PATIENCE_SECONDS, ClientToolbox
from bot.mcp.tools import OFFER
from bot.service import index_sync, locks
from bot.setup import Setup
from bot.wiring import apply_settings, open_desk
from core.dispatch.desk import Desk
from core.dispatch.jobs import retention
from core.library.folder.restrictions import UnknownRestriction
from core.library.options import LibraryOptions
from core.store.migrate import current_format

PRUNE_SECONDS = 3600
STILL_READING = (
    "Threadlore is still reading new or changed files, so this may be incomplete or out of date. "
    "Call again in a minute."
)
NEEDS_RESTART = (
    "Threadlore was upgraded or restored, or its settings for the folders have changed. "
    "Ask the user to restart this MCP server."
)
BAD_SETTINGS = (
    "threadlore.toml has a mistake or cannot be read, so I can't tell what may be shown. "
    "`threadlore doctor` names the mistake."
)

log = structlog.get_logger()


async def serve(setup: Setup, client: Client) -> None:
    """Serve until the client closes stdin. The handshake does not wait for the folder."""
    async with open_toolbox(setup, client) as toolbox:
        await serve_stdio(OFFER, toolbox)


@asynccontextmanager
async def open_toolbox(setup: Setup, client: Client) -> AsyncIterator[ClientToolbox]:
    """Yield a toolbox that takes in the settings and the folder's changes at each call."""
    async with open_desk(setup) as desk:
        await index_sync.check_names(desk.library, desk.home)
        await index_sync.check_restrictions(desk.library.restrictions, desk.home)
        follower = HomeFollower(setup, desk)
        slots = asyncio.Semaphore(desk.options.answers_at_once)
        follower.start_sync()
        try:
            yield ClientToolbox(desk, client, slots, lambda _: follower.catch_up(), follower.follow)
        finally:
            await follower.stop()


class HomeFollower:
    """Keeps up with a home that other processes change, for as long as a client stays open.

    The folder is synced for each call, so that the index lock is free between calls. A sync that
    outlasts the call's patience goes on in the background.
    """

    def __init__(self, setup: Setup, desk: Desk) -> None:
        self._setup, self._desk = setup, desk
        self._format = current_format()
        self._sync: asyncio.Task[bool] | None = None
        self._started = 0.0
        self._retention_days = setup.settings.chat.retention_days
        self._next_prune = 0.0

    async def follow(self) -> None:
        """Apply the settings as they are saved now, or raise `CallRefused`.

        Nobody is alerted here, and whoever saved a mistake may believe that a restriction holds.
        """
        desk, file = self._desk, self._desk.home.settings
        try:
            settings = parse_settings(file.read_bytes(), file, self._setup.environment)
            if await self._is_outdated(settings):
                raise CallRefused(NEEDS_RESTART)
            await desk.library.restrictions.check(list(settings.grants))
        except (UserError, UnknownRestriction, OSError) as error:
            log.error("settings_refused", cause=str(error))
            raise CallRefused(BAD_SETTINGS) from None
        await apply_settings(desk, settings)
        self._retention_days = settings.chat.retention_days

    async def _is_outdated(self, settings: Settings) -> bool:
        """Whether the home was restored, upgraded or given other folders since it was opened.

        A sync from here would then undo the work of the processes that know of that.
        """
        desk, opened = self._desk, self._setup.settings
        return (
            not desk.db.is_in_place()
            or await desk.db.value("SELECT user_version FROM pragma_user_version") != self._format
            or any(getattr(settings, k) != getattr(opened, k) for k in LibraryOptions.model_fields)
        )

    def start_sync(self) -> asyncio.Task[bool]:
        """Begin a sync, unless one is under way. A service does it if one runs, or takes over."""
        if self._sync is None or self._sync.done():
            desk, kind = self._desk, f"{index_sync.JOB}.words"
            self._started = time.monotonic()
            self._sync = asyncio.create_task(
                locks.do_or_queue(desk.db, desk.home, kind, "words", self._index, is_slow=True)
            )
        return self._sync

    async def _index(self) -> None:
        """Do what a service would: apply retention now and then, and sync the folders."""
        desk = self._desk
        await self.follow()  # The wait for the lock may have been long.
        if time.monotonic() >= self._next_prune:
            await retention.prune(desk.library, desk.memory, desk.home, self._retention_days)
            self._next_prune = time.monotonic() + PRUNE_SECONDS
        await index_sync.index(desk.library, "words")

    async def catch_up(self) -> str:
        """Wait for a sync that began after this call. Returns a notice if the index is behind."""
        called = time.monotonic()
        while True:
            sync, started = self.start_sync(), self._started
            waited = time.monotonic() - min(started, called)
            await asyncio.wait([sync], timeout=max(PATIENCE_SECONDS - waited, 0))
            if not sync.done():
                return STILL_READING
            sync.result()
            if started >= called:
                return ""

    async def stop(self) -> None:
        if self._sync:
            self._sync.cancel()
            await asyncio.gather(self._sync, return_exceptions=True)
