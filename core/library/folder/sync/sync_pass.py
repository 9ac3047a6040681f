"""Shares the files to be parsed, and the workers, among sync passes that run at the same time.

A pass is one call of `Indexer.sync_paths`. Passes overlap, so that one edit need not wait for an
import. That is safe because they write one at a time, and each scans its files again first.
"""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from core.library.folder.disk_scan import FileState
from core.library.folder.sync.diff import Diff
from core.library.folder.sync.ingest import Ingester, batches
from core.library.folder.sync.tree_scan import TreeScan
from core.library.search.engine import SearchEngine

Progress = Callable[[int, int], None]
"""A function that is told how many are done, and of how many."""

QUICK_BYTES = 2_000_000
WORDS_SECONDS = 1
"""The pause between two updates of the keyword index during an import."""


@dataclass
class SyncPass:
    """What one pass found, and how far it has come."""

    paths: Collection[str]
    live: bool
    """People wait for it, so small files go first. Large ones first would end sooner."""
    started: float
    start_revision: int
    """The catalog's revision when it began."""
    scan: TreeScan
    diff: Diff
    files: set[tuple[str, FileState]] = field(default_factory=set)
    """The files that it parses, which no other pass has reserved."""
    done: int = 0
    changed_again: list[str] = field(default_factory=list)
    """The paths that changed while they were parsed, and so were not written."""


class SyncPasses:
    """Has the files of all running passes parsed and written, each by one pass only."""

    def __init__(self, ingester: Ingester, search: SearchEngine) -> None:
        self._ingester, self._search = ingester, search
        # One process of the pool stays free for the quick change that comes during an import.
        self._bulk_slots = asyncio.Semaphore(ingester.workers.count)
        self._reserved: set[tuple[str, FileState]] = set()
        self._idle = asyncio.Event()

    @property
    def are_idle(self) -> bool:
        """Whether no pass has a file left to parse."""
        return not self._reserved

    async def wait_until_idle(self) -> None:
        if self._reserved:
            self._idle.clear()
            await self._idle.wait()

    @contextmanager
    def reserve_files(self, sync_pass: SyncPass) -> Iterator[None]:
        """Gives a pass those of its changed files that no other pass is working on."""
        diff = sync_pass.diff
        changed = diff.rename_targets + diff.edited + diff.added + diff.doubtful
        sync_pass.files = {(path, sync_pass.scan.files[path]) for path in changed} - self._reserved
        self._reserved |= sync_pass.files
        try:
            yield
        finally:
            self._reserved -= sync_pass.files
            if not self._reserved:
                self._idle.set()

    async def parse_and_write(
        self, sync_pass: SyncPass, stages: list[list[str]], on_progress: Progress | None
    ) -> None:
        """Parses and writes the pass's files in parallel batches, earlier stages first."""
        scan = sync_pass.scan
        work: list[list[str]] = []
        for stage in stages:
            reserved = [path for path in stage if (path, scan.files[path]) in sync_pass.files]
            work += batches(scan, reserved, largest_first=not sync_pass.live)
        if not work:
            return
        waiting = enumerate(work)

        def report() -> None:
            if on_progress:
                on_progress(sync_pass.done, len(sync_pass.files))

        async def take_batches() -> None:
            for number, batch in waiting:
                await self._parse_and_write_batch(sync_pass, batch, is_first=number == 0)
                report()

        report()
        finished = asyncio.Event()
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._sync_keywords_until(finished))
                count = self._ingester.workers.count
                await asyncio.wait([group.create_task(take_batches()) for _ in range(count)])
                finished.set()
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _parse_and_write_batch(
        self, sync_pass: SyncPass, batch: list[str], is_first: bool
    ) -> None:
        size = sum(sync_pass.scan.files[path].size for path in batch)
        is_quick = sync_pass.live and is_first and size <= QUICK_BYTES
        async with nullcontext() if is_quick else self._bulk_slots:
            unwritten = await self._ingester.ingest(sync_pass.scan, batch, sync_pass.start_revision)
        sync_pass.changed_again.extend(unwritten)
        sync_pass.done += len(batch)

    async def _sync_keywords_until(self, finished: asyncio.Event) -> None:
        while not finished.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), WORDS_SECONDS)
            await self._search.sync_keywords()
