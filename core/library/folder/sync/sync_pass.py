"""One round: look at some paths, and make the record say what the disk says.

Rounds overlap, so that one edit need not wait for an import. That is safe because they write in
turn, and each looks at the disk again when its turn has come.
"""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from core.library.catalog import Catalog
from core.library.folder.mount_check import check_present, note_present
from core.library.folder.sync import rename_tracking
from core.library.folder.sync.diff import Diff, compare, recorded_below
from core.library.folder.sync.disk_scan import WHOLE, DiskScan, FileState, scan_disk
from core.library.folder.sync.ingest import Ingester, batches
from core.library.folder.sync.parsing import reader_of
from core.library.search.engine import SearchEngine
from core.store.state import get_state, set_state

Progress = Callable[[int, int], None]
"""Told how many are done, and of how many."""

CHECKED_AT = "folder.checked_at"
FAILED = "folder.failed"
QUICK_BYTES = 2_000_000
WORDS_SECONDS = 1
PATHS_AT_ONCE = 200


@dataclass
class SyncPass:
    paths: Collection[str]
    live: bool
    """People wait for it, so small files go first. Large ones first would end sooner."""
    started: float
    before: int
    """The revision when it began."""
    found: DiskScan
    difference: Diff
    files: set[tuple[str, FileState]]
    """Those that it takes in, which no other round has taken."""
    done: int = 0
    again: list[str] = field(default_factory=list)


class SyncPasses:
    """Both halves of a round raise `FolderMissing`."""

    def __init__(self, intake: Ingester, search: SearchEngine) -> None:
        self._intake, self._search = intake, search
        self._folder, self._record, self._db = intake.folder, intake.record, intake.record.db
        self._comparing = asyncio.Lock()
        # One process of the lane stays free for the quick change that comes during an import.
        self._bulk = asyncio.Semaphore(intake.workers.count)
        self._taken: set[tuple[str, FileState]] = set()
        self._idle = asyncio.Event()

    async def begin(self, paths: Collection[str], live: bool) -> SyncPass:
        """Compares, and records what needs no reading: moves and deletions."""
        async with self._comparing:
            started, before = time.time(), await Catalog(self._db).revision()
            rows = await recorded_below(self._db, paths)
            found = await asyncio.to_thread(scan_disk, self._folder, paths)
            await note_present(self._db, self._folder)
            new = await asyncio.to_thread(compare, found, rows, reader_of(self._intake.options))
            await self._move_and_remove(new)
            await self._note_failed(found, paths)
            changed = (*new.heirs, *new.edited, *new.added, *new.doubtful)
            files = {(path, found.files[path]) for path in changed} - self._taken
            return SyncPass(paths, live, started, before, found, new, files)

    async def complete(self, round: SyncPass, on_progress: Progress | None = None) -> list[str]:
        """Reads what changed. Returns the paths that did not hold still."""
        new = round.difference
        round.files -= self._taken
        self._taken |= round.files
        try:
            await self._take(round, [new.heirs], on_progress)
            await self._remove(new.awaited)
            await self._take(round, [new.edited, new.added, new.doubtful], on_progress)
        finally:
            self._taken -= round.files
            if not self._taken:
                self._idle.set()
        await self._search.sync_keywords()
        if not self._taken:
            await set_state(self._db, CHECKED_AT, round.started)
            if WHOLE in round.paths and not round.again:
                await rename_tracking.forget(self._db, round.started)
        return round.again

    async def settled(self) -> None:
        """Waits for the files that other rounds have taken."""
        if self._taken:
            self._idle.clear()
            await self._idle.wait()
        await self._search.sync_keywords()

    async def _move_and_remove(self, difference: Diff) -> None:
        for moves in _parts(list(difference.moved)):
            async with self._record.turn, self._record.change() as change:
                for old in moves:
                    await change.move(old, difference.moved[old])
        for paths in _parts([*difference.gone, *difference.awaited]):
            async with self._db.transaction() as db:
                for path in paths:
                    await rename_tracking.note(db, path)
        await self._remove(difference.gone)

    async def _remove(self, gone: list[str]) -> None:
        for paths in _parts(gone):
            async with self._record.turn:
                found = await asyncio.to_thread(scan_disk, self._folder, paths)
                await check_present(self._db, self._folder)
                async with self._record.change() as change:
                    for path in filter(found.lacks, paths):
                        await change.remove(path)

    async def _take(
        self, round: SyncPass, stages: list[list[str]], on_progress: Progress | None
    ) -> None:
        found, finished = round.found, asyncio.Event()
        stages = [[p for p in stage if (p, found.files[p]) in round.files] for stage in stages]
        work = [batch for stage in stages for batch in batches(found, stage, not round.live)]
        waiting, tell = enumerate(work), on_progress or (lambda *_: None)

        async def take() -> None:
            for number, batch in waiting:
                size = sum(found.files[path].size for path in batch)
                quick = round.live and number == 0 and size <= QUICK_BYTES
                async with nullcontext() if quick else self._bulk:
                    round.again.extend(await self._intake.take(found, batch, round.before))
                round.done += len(batch)
                tell(round.done, len(round.files))
                if round.live:
                    # Words are indexed in order, so an edit would wait behind any backlog.
                    await self._search.sync_keywords()

        async def index_words() -> None:
            while not finished.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(finished.wait(), WORDS_SECONDS)
                await self._search.sync_keywords()

        if not work:
            return
        tell(round.done, len(round.files))
        try:
            async with asyncio.TaskGroup() as group:
                if not round.live:
                    group.create_task(index_words())
                takers = [group.create_task(take()) for _ in range(self._intake.workers.count)]
                await asyncio.wait(takers)
                finished.set()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _note_failed(self, found: DiskScan, paths: Collection[str]) -> None:
        old = await get_state(self._db, FAILED, {})
        looked_at = tuple(f"{path}/" if path else "" for path in paths)
        new = {p: c for p, c in old.items() if not f"{p}/".startswith(looked_at)} | found.failed
        if new != old:
            await set_state(self._db, FAILED, new)


def _parts(paths: list[str]) -> list[list[str]]:
    """No transaction is so long that a question waits for it."""
    return [paths[at : at + PATHS_AT_ONCE] for at in range(0, len(paths), PATHS_AT_ONCE)]
