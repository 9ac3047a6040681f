"""Keeps the record and the search indexes up to date. Only the holder of the lock may run it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from core.library.folder.intake import Intake
from core.library.folder.options import FolderOptions
from core.library.folder.rounds import Progress, Rounds
from core.library.folder.scans import read_scans
from core.library.folder.survey import WHOLE
from core.library.search.finder import Search

log = structlog.get_logger()

ATTEMPTS = 3
RETRY_SECONDS = 30


class Indexer:
    def __init__(self, intake: Intake, search: Search, options: FolderOptions) -> None:
        self._intake, self._search, self._options = intake, search, options
        self._rounds = Rounds(intake, search)
        self._scanning = asyncio.Lock()
        self._running: list[float] = []
        self.on_change = intake.record.listeners
        """Append a plain function of no arguments, to have it called after each recorded change."""

    @property
    def lag(self) -> float:
        """For how many seconds the oldest change that is being worked on has waited."""
        now = time.monotonic()
        return now - min(self._running, default=now)

    async def catch_up(self, on_progress: Progress | None = None) -> None:
        """On return every file can be found by its words. Progress is in files."""
        self._running.append(since := time.monotonic())
        try:
            paths = await self._rounds.run([WHOLE], live=False, on_progress=on_progress)
            for _ in range(ATTEMPTS):
                paths = await self._rounds.run(paths, live=False) if paths else []
            await self._rounds.settled()
        finally:
            self._running.remove(since)

    async def finish(self, vectors: bool = True, on_progress: Progress | None = None) -> None:
        """OCR, then vectors. Progress counts scanned pages, then starts again with passages."""
        await self._read_scans(on_progress)
        if vectors:
            await self._search.fill_vectors(on_progress)

    async def keep_up(self) -> None:
        """Runs until it is cancelled. It begins with a look at the whole folder."""
        from core.library.folder.watcher import Watcher

        watcher = Watcher(self._intake.folder, self._options)
        scans, vectors = asyncio.Event(), asyncio.Event()

        async def follow(paths: set[str], since: float) -> None:
            self._running.append(since)
            try:
                again = await self._rounds.run(paths, live=True)
            except Exception:
                log.exception("indexing failed, and will be tried again")
                await asyncio.sleep(RETRY_SECONDS)
                again = list(paths)
            finally:
                self._running.remove(since)
            for path in again:
                watcher.hint(path)

        async def fill_vectors() -> bool:
            await self._search.fill_vectors()
            return True

        self.on_change += [scans.set, vectors.set]
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(_behind(self._read_scans, scans))
                group.create_task(_behind(fill_vectors, vectors))
                while True:
                    group.create_task(follow(*await watcher.next()))
        finally:
            self.on_change.remove(scans.set)
            self.on_change.remove(vectors.set)
            await watcher.close()

    async def _read_scans(self, on_progress: Progress | None = None) -> bool:
        async with self._scanning:
            return await read_scans(self._intake, self._search, on_progress)


async def _behind(work: Callable[[], Awaitable[bool]], changed: asyncio.Event) -> None:
    """Does the work now, after each change, and again in a while if it was left unfinished."""
    while True:
        changed.clear()
        try:
            finished = await work()
        except Exception:
            log.exception("background indexing failed, and will be tried again")
            finished = False
        with suppress(TimeoutError):
            await asyncio.wait_for(changed.wait(), None if finished else RETRY_SECONDS)
