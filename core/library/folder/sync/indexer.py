"""Keeps the record and the search indexes up to date. Only the holder of the lock may run it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager

import structlog

from core.library.folder.options import FolderOptions
from core.library.folder.sync.disk_scan import WHOLE, FolderMissing
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.ocr_queue import read_scans
from core.library.folder.sync.sync_pass import Progress, SyncPass, SyncPasses
from core.library.search.engine import SearchEngine

log = structlog.get_logger()

ATTEMPTS = 4
RETRY_SECONDS = 10
LONGEST_RETRY_SECONDS = 600


class Indexer:
    def __init__(self, intake: Ingester, search: SearchEngine, options: FolderOptions) -> None:
        self._intake, self._search, self._options = intake, search, options
        self._rounds = SyncPasses(intake, search)
        self._scanning = asyncio.Lock()
        self._waiting_since: list[float] = []
        self.on_change = intake.record.listeners
        """Append a plain function of no arguments, to have it called after each recorded change."""
        self.missing: str | None = None
        """Why the folder could not be read at the last look."""

    @property
    def lag(self) -> float:
        """For how many seconds the oldest change that is being worked on has waited."""
        now = time.monotonic()
        return now - min(self._waiting_since, default=now)

    async def sync(self, on_progress: Progress | None = None) -> None:
        """On return every file can be found by its words. Progress is in files."""
        with self._working(time.monotonic()):
            paths = [WHOLE]
            for attempt in range(ATTEMPTS):
                round = await self._begin(paths, live=False)
                paths = await self._rounds.complete(round, None if attempt else on_progress)
                if not paths:
                    break
        await self._rounds.settled()

    async def finish(self, vectors: bool = True, on_progress: Progress | None = None) -> None:
        """OCR, then vectors. Progress counts scanned pages, then starts again with passages."""
        await self._read_scans(on_progress)
        if vectors:
            await self._search.fill_vectors(on_progress)

    async def watch(self) -> None:
        """Runs until it is cancelled. It begins with a look at the whole folder."""
        from core.library.folder.watcher import Watcher

        watcher = Watcher(self._intake.folder, self._options)
        scans, vectors = asyncio.Event(), asyncio.Event()

        @contextmanager
        def surviving(since: float) -> Iterator[None]:
            try:
                with self._working(since):
                    yield
            except Exception:
                log.exception("indexing_failed")
            else:
                if not self.missing:
                    return
            watcher.look_again(RETRY_SECONDS)

        async def complete(round: SyncPass, since: float) -> None:
            with surviving(since):
                for path in await self._rounds.complete(round):
                    watcher.hint(path)

        async def fill_vectors() -> bool:
            await self._search.fill_vectors()
            return True

        self.on_change.extend([scans.set, vectors.set])
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(_behind(self._read_scans, scans))
                group.create_task(_behind(fill_vectors, vectors))
                while True:
                    paths, since = await watcher.next()
                    with surviving(since):
                        round = await self._begin({WHOLE} if self.missing else paths, live=True)
                        group.create_task(complete(round, since))
        finally:
            self.on_change.remove(scans.set)
            self.on_change.remove(vectors.set)
            await watcher.close()

    async def _begin(self, paths: Collection[str], live: bool) -> SyncPass:
        round = await self._rounds.begin(paths, live)
        if self.missing:
            log.info("folder_back")
        self.missing = None
        return round

    @contextmanager
    def _working(self, since: float) -> Iterator[None]:
        self._waiting_since.append(since)
        try:
            yield
        except FolderMissing as cause:
            if not self.missing:
                log.warning("folder_missing", cause=str(cause))
            self.missing = str(cause)
        finally:
            self._waiting_since.remove(since)

    async def _read_scans(self, on_progress: Progress | None = None) -> bool:
        async with self._scanning:
            return await read_scans(self._intake, self._search, on_progress)


async def _behind(work: Callable[[], Awaitable[bool]], changed: asyncio.Event) -> None:
    """Does the work now and after each change, or after a growing pause if it was left undone."""
    pause = RETRY_SECONDS
    while True:
        changed.clear()
        try:
            finished = await work()
        except Exception:
            log.exception("background_indexing_failed")
            finished = False
        await (changed.wait() if finished else asyncio.sleep(pause))
        pause = RETRY_SECONDS if finished else min(2 * pause, LONGEST_RETRY_SECONDS)
