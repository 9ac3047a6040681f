"""Serves the client that started this process, with or without a running service."""

import asyncio
import time
from functools import partial

import structlog

from adapters.mcp.server import serve_stdio
from adapters.mcp.toolbox import CallRefused
from bot.config.settings import parse_settings
from bot.errors import UserError
from bot.mcp.clients import Client
from bot.mcp.toolbox import PATIENCE_SECONDS, ClientToolbox
from bot.mcp.tools import OFFER
from bot.service import index_sync, locks
from bot.setup import Setup
from bot.wiring import apply_settings, open_desk
from core.dispatch.desk import Desk

STILL_READING = (
    "Threadlore is still reading new or changed files, so this may be incomplete or out of date. "
    "Call again in a minute."
)
FOLDER_MISSING = "The folder cannot be reached just now, so this is what it last held."
BAD_SETTINGS = (
    "threadlore.toml has a mistake or cannot be read, so I can't tell what may be shown. "
    "`threadlore doctor` names the mistake."
)

log = structlog.get_logger()


async def serve(setup: Setup, client: Client) -> None:
    """Serve until the client closes stdin. The handshake does not wait for the folder."""
    async with open_desk(setup) as desk:
        await index_sync.check_restrictions(desk.library.restrictions, desk.home)
        syncs = FolderSyncs(desk)
        syncs.start()
        try:
            await serve_stdio(OFFER, local_toolbox(setup, desk, client, syncs))
        finally:
            await syncs.stop()


def local_toolbox(setup: Setup, desk: Desk, client: Client, syncs: "FolderSyncs") -> ClientToolbox:
    """Make a toolbox that takes in the settings and the folder's changes at each call."""
    slots = asyncio.Semaphore(desk.options.answers_at_once)
    follow = partial(_follow_settings, setup, desk)
    return ClientToolbox(desk, client, slots, lambda _: syncs.catch_up(), follow)


class FolderSyncs:
    """Syncs the folder for each call, so that the index lock is free between calls.

    A sync that outlasts the call's patience goes on in the background.
    """

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._sync: asyncio.Task[bool] | None = None
        self._started = 0.0

    def start(self) -> asyncio.Task[bool]:
        """Begin a sync, unless one is under way. A service does it if one runs, or takes over."""
        if self._sync is None or self._sync.done():
            desk, kind = self._desk, f"{index_sync.JOB}.words"
            work = partial(index_sync.index, desk.library, "words")
            self._started = time.monotonic()
            self._sync = asyncio.create_task(
                locks.do_or_queue(desk.db, desk.home, kind, "words", work, is_slow=True)
            )
        return self._sync

    async def catch_up(self) -> str:
        """Wait for a sync that began after this call. Returns a notice if the index is behind."""
        called = time.monotonic()
        while True:
            sync, started = self.start(), self._started
            waited = time.monotonic() - min(started, called)
            await asyncio.wait([sync], timeout=max(PATIENCE_SECONDS - waited, 0))
            if not sync.done():
                return STILL_READING
            sync.result()
            if started >= called:
                return FOLDER_MISSING if self._desk.library.indexer.missing else ""

    async def stop(self) -> None:
        if self._sync:
            self._sync.cancel()
            await asyncio.gather(self._sync, return_exceptions=True)


async def _follow_settings(setup: Setup, desk: Desk) -> None:
    """Apply the settings as they are saved now, or refuse the call.

    Nobody is alerted here, and whoever saved a mistake may believe that a new restriction holds.
    """
    file = desk.home.settings
    try:
        await apply_settings(desk, parse_settings(file.read_bytes(), file, setup.environment))
        await index_sync.check_restrictions(desk.library.restrictions, desk.home)
    except (UserError, OSError) as error:
        log.error("settings_refused", cause=str(error))
        raise CallRefused(BAD_SETTINGS) from None
