"""Keeps the catalog and the search indexes in line with the folder.

`Indexer.sync_paths` is the way of a file change, from top to bottom.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import structlog

from core import supervision
from core.backoff import Backoff
from core.library.catalog import Catalog
from core.library.folder import rename_tracking
from core.library.folder.disk_scan import WHOLE, FolderMissing, scan_disk
from core.library.folder.mount_check import note_present
from core.library.folder.options import FolderOptions
from core.library.folder.sync.diff import catalog_rows_below, compare
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.layout_queue import check_layouts
from core.library.folder.sync.moves_and_deletions import write_deletions, write_moves
from core.library.folder.sync.ocr_queue import read_scans
from core.library.folder.sync.parsing import reader_of
from core.library.folder.sync.sync_pass import Progress, SyncPass, SyncPasses
from core.library.folder.sync.sync_state import store_checked_at, store_failed_paths
from core.library.folder.unopened_paths import follow_unopened
from core.library.search.engine import SearchEngine

if TYPE_CHECKING:
    from core.library.folder.watcher import Watcher

log = structlog.get_logger()

INDEXING = "indexing"
ATTEMPTS = 4
RETRY_SECONDS = 10
LONGEST_RETRY_SECONDS = 600


class Indexer:
    """Syncs the folder, once or continuously. Only the holder of the index lock may run it."""

    def __init__(self, ingester: Ingester, search: SearchEngine, options: FolderOptions) -> None:
        self._ingester, self._search, self._options = ingester, search, options
        self._folder, self._writer, self._db = ingester.folder, ingester.writer, ingester.writer.db
        self._passes = SyncPasses(ingester, search)
        self._diff_lock = asyncio.Lock()
        self._ocr_lock = asyncio.Lock()
        self._layout_lock = asyncio.Lock()
        self._waiting_since: list[float] = []
        self.on_change = ingester.writer.listeners
        """Append a plain function of no arguments, to have it called after each catalog change."""
        self.missing: str | None = None
        """Why the folder could not be read at the last scan."""

    @property
    def lag(self) -> float:
        """For how many seconds the oldest change that is being worked on has waited."""
        now = time.monotonic()
        return now - min(self._waiting_since, default=now)

    async def sync_paths(
        self,
        paths: Collection[str],
        live: bool,
        on_progress: Progress | None = None,
        diffed: asyncio.Event | None = None,
    ) -> list[str]:
        """Makes the catalog and the indexes say what the disk says at and below some paths.

        `live` means that people are waiting. `diffed` is set once the next pass can begin.
        Returns the paths that changed again meanwhile. Raises `FolderMissing`.
        """
        # 1. The paths are hints from the watcher (see `watch`) or the whole folder (see `sync`).
        db, folder, writer = self._db, self._folder, self._writer
        async with self._diff_lock:
            started = time.time()
            revision = await Catalog(db).revision()
            catalog_rows = await catalog_rows_below(db, paths)

            # 2. Scan the disk. An unmounted share must not pass for deleted files.
            scan = await asyncio.to_thread(scan_disk, folder, paths)
            await note_present(db, folder)

            # 3. Diff the scan with the catalog.
            reader = reader_of(self._ingester.options)
            diff = await asyncio.to_thread(compare, scan, catalog_rows, reader)

            # 4. Write what needs no parsing.
            await write_moves(writer, diff)
            await write_deletions(writer, folder, diff.gone)
            await follow_unopened(db, writer.restrictions, scan, diff.rename_targets + diff.added)
            await store_failed_paths(db, scan, paths)
        self._note_folder_is_back()
        if diffed:
            diffed.set()

        # 5. Parse and write the new and edited files. Those that may be a vanished document under
        # another name go first, so that such a document is never absent from the catalog.
        sync_pass = SyncPass(paths, live, started, revision, scan, diff)
        with self._passes.reserve_files(sync_pass):
            await self._passes.parse_and_write(sync_pass, [diff.rename_targets], on_progress)
            await write_deletions(writer, folder, diff.maybe_renamed)
            others = [diff.edited, diff.added, diff.doubtful]
            await self._passes.parse_and_write(sync_pass, others, on_progress)

        # 6. Update the keyword index. OCR and the vector index are slow, so they follow in the
        # background: each write has set `writer.ocr_due` and `writer.vectors_due` for `watch`.
        await self._search.sync_keywords()

        if self._passes.are_idle:
            await store_checked_at(db, started)
            if WHOLE in paths and not sync_pass.changed_again:
                await rename_tracking.forget(db, started)
        return sync_pass.changed_again

    async def sync(self, on_progress: Progress | None = None) -> None:
        """Syncs the whole folder once, so that every file can be found by its words.

        Progress is counted in files.
        """
        with self._tracking_health(time.monotonic()):
            paths = [WHOLE]
            for attempt in range(ATTEMPTS):
                progress = on_progress if attempt == 0 else None
                paths = await self.sync_paths(paths, live=False, on_progress=progress)
                if not paths:
                    break
        await self._passes.wait_until_idle()
        await self._search.sync_keywords()

    async def finish(self, vectors: bool = True, on_progress: Progress | None = None) -> None:
        """Does the slow work that `sync` leaves: OCR, then the second pass and vectors if asked.

        Progress counts pages, then starts again with passages.
        """
        await self._run_ocr(on_progress)
        if vectors:
            await self.check_layouts(on_progress)
            await self._run_ocr(on_progress)  # The second pass finds the scans beside typed text.
            await self._search.fill_vectors(on_progress)

    async def check_layouts(self, on_progress: Progress | None = None) -> bool:
        """Runs the second pass, once no file waits for the fast one. Tells whether it finished."""
        await self._passes.wait_until_idle()
        async with self._layout_lock:
            return await check_layouts(self._ingester, self._search, on_progress)

    async def watch(self) -> None:
        """Syncs the whole folder, and then each path that the watcher hints at, until cancelled."""
        # Imported here, so that a command which only syncs once does not load watchdog.
        from core.library.folder.watcher import Watcher

        watcher = Watcher(self._folder, self._options)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._search.guard_keywords())
                group.create_task(_run_when_due("OCR", self._run_ocr, self._writer.ocr_due))
                group.create_task(
                    _run_when_due("checking layouts", self.check_layouts, self._writer.layouts_due)
                )
                group.create_task(
                    _run_when_due("making vectors", self._fill_vectors, self._writer.vectors_due)
                )
                while True:
                    paths, since = await watcher.next()
                    # Only the diff is waited for, so that an edit need not wait for an import.
                    diffed = asyncio.Event()
                    group.create_task(self._sync_hints(watcher, paths, since, diffed))
                    await diffed.wait()
        finally:
            await watcher.close()

    async def _sync_hints(
        self, watcher: "Watcher", paths: set[str], since: float, diffed: asyncio.Event
    ) -> None:
        """Runs one pass for `watch`. After a failure, the whole folder is soon scanned again."""
        if self.missing:
            paths = {WHOLE}
        try:
            with self._tracking_health(since):
                for path in await self.sync_paths(paths, live=True, diffed=diffed):
                    watcher.hint(path)
            if self.missing:
                watcher.look_again(RETRY_SECONDS)
            elif WHOLE in paths:
                supervision.succeeded(INDEXING)
                self._writer.vectors_due.set()  # It finds any damage to the vector index.
        except BaseException as error:
            if supervision.is_stop(error):
                raise
            supervision.failed(INDEXING, error)
            watcher.look_again(RETRY_SECONDS)
        finally:
            diffed.set()

    @contextmanager
    def _tracking_health(self, since: float) -> Iterator[None]:
        """Counts the work inside towards `lag`, and turns `FolderMissing` into `missing`."""
        self._waiting_since.append(since)
        try:
            yield
        except FolderMissing as cause:
            if not self.missing:
                log.warning("folder_missing", cause=str(cause))
            self.missing = str(cause)
        finally:
            self._waiting_since.remove(since)

    def _note_folder_is_back(self) -> None:
        if self.missing:
            log.info("folder_back")
        self.missing = None

    async def _run_ocr(self, on_progress: Progress | None = None) -> bool:
        async with self._ocr_lock:
            return await read_scans(self._ingester, self._search, on_progress)

    async def _fill_vectors(self) -> bool:
        await self._search.fill_vectors()
        return True


async def _run_when_due(name: str, work: Callable[[], Awaitable[bool]], due: asyncio.Event) -> None:
    """Runs the work at once and whenever it is due, or after a backoff if it did not finish."""
    unfinished = Backoff(RETRY_SECONDS, LONGEST_RETRY_SECONDS)

    async def run_and_wait() -> None:
        due.clear()
        is_finished = await work()
        supervision.succeeded(name)
        if is_finished:
            unfinished.reset()
            await due.wait()
        else:
            await unfinished.wait()

    backoff = Backoff(RETRY_SECONDS, LONGEST_RETRY_SECONDS)
    await supervision.repeat(name, run_and_wait, every=0, backoff=backoff)
