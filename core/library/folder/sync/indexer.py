"""Keeps the catalog and the search indexes in line with the folders.

`Indexer.sync_paths` is the way of a file change, from top to bottom.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import TYPE_CHECKING

import structlog

from core import supervision
from core.access import is_under
from core.backoff import Backoff
from core.library.catalog import Catalog
from core.library.folder import rename_tracking
from core.library.folder.disk_scan import WHOLE, FolderMissing
from core.library.folder.mount_check import NEVER_SYNCED, check_present, note_present
from core.library.folder.named_folders import claim_names, follow_renames
from core.library.folder.options import FolderOptions
from core.library.folder.restrictions import UnknownRestriction
from core.library.folder.sync.diff import catalog_rows_below, compare
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.layout_queue import check_layouts
from core.library.folder.sync.moves_and_deletions import (
    note_restricted_departures,
    write_deletions,
    write_moves,
)
from core.library.folder.sync.ocr_queue import read_scans
from core.library.folder.sync.parsing import reader_of
from core.library.folder.sync.sync_pass import Progress, SyncPass, SyncPasses
from core.library.folder.sync.sync_state import (
    forget_removed_folders,
    store_checked_at,
    store_failed_paths,
)
from core.library.folder.sync.tree_scan import scan_tree
from core.library.folder.unopened_paths import follow_unopened
from core.library.search.engine import SearchEngine
from core.library.sources import Folder, Sources

if TYPE_CHECKING:
    from core.library.folder.watcher import Watcher

log = structlog.get_logger()

INDEXING = "indexing"
ATTEMPTS = 4
RETRY_SECONDS = 10
LONGEST_RETRY_SECONDS = 600


class Indexer:
    """Syncs the folders, once or continuously. Only the holder of the index lock may run it."""

    def __init__(self, ingester: Ingester, search: SearchEngine, options: FolderOptions) -> None:
        self._ingester, self._search, self._options = ingester, search, options
        self._sources, self._writer = ingester.sources, ingester.writer
        self._db = ingester.writer.db
        self._passes = SyncPasses(ingester, search)
        self._diff_locks = {folder.name: asyncio.Lock() for folder in self._sources.folders}
        self._ocr_lock = asyncio.Lock()
        self._layout_lock = asyncio.Lock()
        self._waiting_since: list[float] = []
        self.on_change = ingester.writer.listeners
        """Append a plain function of no arguments, to have it called after each catalog change."""
        self._missing: dict[str, str] = {}
        """Why each folder could not be read at its last scan, by name."""
        self._scanned_at = dict.fromkeys(self._diff_locks, 0.0)

    @property
    def missing(self) -> str | None:
        """Why the main folder could not be read at the last scan."""
        return self._missing.get(self._sources.main.name)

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
        # 1. The paths are hints from the watcher (see `watch`) or whole folders (see `sync`).
        db, sources, writer = self._db, self._sources, self._writer
        folders = sources.folders_of(paths)
        async with AsyncExitStack() as locks:
            for folder in folders:
                await locks.enter_async_context(self._diff_locks[folder.name])
                await self._check_readable(folder)
            started = time.time()
            revision = await Catalog(db).revision()
            catalog_rows = await catalog_rows_below(db, sources, paths)

            # 2. Scan the disk. An unmounted share must not pass for deleted files.
            scan = await asyncio.to_thread(scan_tree, sources, paths)
            for folder in folders:
                await note_present(db, folder)

            # 3. Diff the scan with the catalog.
            reader = reader_of(self._ingester.options)
            diff = await asyncio.to_thread(compare, scan, catalog_rows, reader)

            # 4. Write what needs no parsing.
            await write_moves(writer, diff)
            await write_deletions(writer, sources, diff.gone)
            await follow_unopened(db, writer.restrictions, scan, diff.rename_targets + diff.added)
            await store_failed_paths(db, scan, paths)
        for folder in folders:
            self._note_folder_is_back(folder)
        if diffed:
            diffed.set()

        # 5. Parse and write the new and edited files. Those that may be a vanished document under
        # another name go first, so that such a document is never absent from the catalog.
        sync_pass = SyncPass(paths, live, started, revision, scan, diff)
        with self._passes.reserve_files(sync_pass):
            if diff.rename_targets or diff.edited or diff.added:
                elsewhere = [folder for folder in sources.folders if folder not in folders]
                await note_restricted_departures(writer, sources, elsewhere)
            await self._passes.parse_and_write(sync_pass, [diff.rename_targets], on_progress)
            await write_deletions(writer, sources, diff.maybe_renamed)
            others = [diff.edited, diff.added, diff.doubtful]
            await self._passes.parse_and_write(sync_pass, others, on_progress)

        # 6. Update the keyword index. OCR and the vector index are slow, so they follow in the
        # background: each write has set `writer.ocr_due` and `writer.vectors_due` for `watch`.
        await self._search.sync_keywords()

        if self._passes.are_idle:
            await self._note_finished(sync_pass, folders)
        return sync_pass.changed_again

    async def _check_readable(self, folder: Folder) -> None:
        """Raises `FolderMissing` if a folder hangs, or what it should hide is unclear."""
        if not self._sources.named:
            return
        await check_present(self._db, folder)
        try:
            await self._writer.restrictions.check_folder(folder)
        except UnknownRestriction as error:
            cause = FolderMissing(str(error))
            cause.name = folder.name
            raise cause from None

    async def _note_finished(self, sync_pass: SyncPass, folders: list[Folder]) -> None:
        for folder in folders:
            await store_checked_at(self._db, sync_pass.started, folder.name)
        whole = [folder.name for folder in folders if folder.name in sync_pass.paths]
        if sync_pass.changed_again or not whole:
            return
        self._scanned_at |= dict.fromkeys(whole, sync_pass.started)
        # A vanished document may yet turn up on a drive that waits for its first download.
        awaited = [
            at
            for name, at in self._scanned_at.items()
            if self._missing.get(name) in (None, NEVER_SYNCED)
        ]
        await rename_tracking.forget(self._db, min(awaited, default=0))
        if WHOLE in whole:
            await forget_removed_folders(self._db, self._sources)

    async def sync(self, on_progress: Progress | None = None) -> None:
        """Syncs each folder that is present once, so that every file can be found by its words.

        They share one pass, which sees a move from one to another. Progress is counted in files.
        Raises `FolderCollision`.
        """
        await self._take_in_settings()
        folders = self._sources.folders
        while folders:
            with self._tracking_health(time.monotonic()) as lost:
                await self._sync_until_settled([folder.name for folder in folders], on_progress)
            folders = [folder for folder in folders if lost and folder.name not in lost]
        await self._passes.wait_until_idle()
        await self._search.sync_keywords()

    async def _take_in_settings(self) -> None:
        await claim_names(self._db, self._sources)
        await follow_renames(self._db, self._writer.restrictions)

    async def _sync_until_settled(self, paths: list[str], on_progress: Progress | None) -> None:
        for attempt in range(ATTEMPTS):
            progress = on_progress if attempt == 0 else None
            paths = await self.sync_paths(paths, live=False, on_progress=progress)
            if not paths:
                break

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
        """Syncs each folder, and then each path that its watcher hints at, until cancelled."""
        await self._take_in_settings()
        async with asyncio.TaskGroup() as group:
            group.create_task(self._search.guard_keywords())
            group.create_task(_run_when_due("OCR", self._run_ocr, self._writer.ocr_due))
            group.create_task(
                _run_when_due("checking layouts", self.check_layouts, self._writer.layouts_due)
            )
            group.create_task(
                _run_when_due("making vectors", self._fill_vectors, self._writer.vectors_due)
            )
            for folder in self._sources.folders:
                group.create_task(self._watch_folder(folder, group))

    async def _watch_folder(self, folder: Folder, group: asyncio.TaskGroup) -> None:
        # Imported here, so that a command which only syncs once does not load watchdog.
        from core.library.folder.watcher import Watcher

        own = {} if folder.polling is None else {"polling": folder.polling}
        watcher = Watcher(folder.root, self._options.model_copy(update=own))
        try:
            while True:
                hints, since = await watcher.next()
                # Only the diff is waited for, so that an edit need not wait for an import.
                diffed = asyncio.Event()
                group.create_task(self._sync_hints(folder, watcher, hints, since, diffed))
                await diffed.wait()
        finally:
            await watcher.close()

    async def _sync_hints(
        self,
        folder: Folder,
        watcher: "Watcher",
        hints: set[str],
        since: float,
        diffed: asyncio.Event,
    ) -> None:
        """Runs one pass for `watch`. After a failure, the whole folder is soon scanned again."""
        paths = {folder.outer(hint) for hint in hints}
        # What bears another folder's name in the main one is reported by a scan of all of it.
        others = [other.name for other in self._sources.named if not folder.name]
        is_taken = any(is_under(path, name) for path in paths for name in others)
        if is_taken or folder.name in self._missing:
            paths = {folder.name}
        try:
            with self._tracking_health(since):
                for path in await self.sync_paths(paths, live=True, diffed=diffed):
                    watcher.hint(folder.inner(path))
            if folder.name in self._missing:
                watcher.look_again(RETRY_SECONDS)
            elif folder.name in paths:
                supervision.succeeded(_work_on(folder, self._sources))
                self._writer.vectors_due.set()  # It finds any damage to the vector index.
        except BaseException as error:
            if supervision.is_stop(error):
                raise
            supervision.failed(_work_on(folder, self._sources), error)
            watcher.look_again(RETRY_SECONDS)
        finally:
            diffed.set()

    @contextmanager
    def _tracking_health(self, since: float) -> Iterator[list[str]]:
        """Counts the work inside towards `lag`, and catches `FolderMissing`.

        Yields a list, which then holds the name of the folder.
        """
        self._waiting_since.append(since)
        lost: list[str] = []
        try:
            yield lost
        except FolderMissing as cause:
            if cause.name not in self._missing:
                log.warning("folder_missing", name=cause.name, cause=str(cause))
            self._missing[cause.name] = str(cause)
            lost.append(cause.name)
        finally:
            self._waiting_since.remove(since)

    def _note_folder_is_back(self, folder: Folder) -> None:
        if self._missing.pop(folder.name, None):
            log.info("folder_back", name=folder.name)

    async def _run_ocr(self, on_progress: Progress | None = None) -> bool:
        async with self._ocr_lock:
            return await read_scans(self._ingester, self._search, on_progress)

    async def _fill_vectors(self) -> bool:
        await self._search.fill_vectors()
        return True


def _work_on(folder: Folder, sources: Sources) -> str:
    """Names a folder's sync for health. Anyone may read that, so its own name is left out."""
    return f"{INDEXING} further folder {sources.folders.index(folder)}" if folder.name else INDEXING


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
