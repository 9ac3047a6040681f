"""One round: look at some paths, and make the record say what the disk says.

Rounds may overlap, so that one edit need not wait for an import. That is safe because each checks
the disk again inside the transaction that it writes.
"""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from core.library.folder.departures import forget_departures, note_departure
from core.library.folder.difference import Difference, compare, recorded_below
from core.library.folder.intake import Intake, batches
from core.library.folder.parsing import reader_of
from core.library.folder.record import Change
from core.library.folder.survey import WHOLE, FolderMissing, Survey, Version, identity, is_bare
from core.library.folder.survey import survey as survey_disk
from core.library.search.finder import Search
from core.library.shelf import Shelf
from core.store.database import Queries
from core.store.state import get_state, set_state

log = structlog.get_logger()

Progress = Callable[[int, int], None]
"""Told how many are done, and of how many."""

CHECKED_AT = "folder.checked_at"
FAILED = "folder.failed"
IDENTITY = "folder.identity"
MISSING = "folder.missing"
QUICK_BYTES = 2_000_000
WORDS_SECONDS = 1
PATHS_AT_ONCE = 200


@dataclass
class _Round:
    found: Survey
    before: int
    live: bool
    total: int
    on_progress: Progress | None
    done: int = 0
    again: list[str] = field(default_factory=list)


class Rounds:
    def __init__(self, intake: Intake, search: Search) -> None:
        self._intake, self._search = intake, search
        self._folder, self._record, self._db = intake.folder, intake.record, intake.record.db
        self._comparing = asyncio.Lock()
        # One process of the lane stays free for the quick change that comes during an import.
        self._bulk = asyncio.Semaphore(intake.workers.count)
        self._taken: set[tuple[str, Version]] = set()
        self._idle = asyncio.Event()

    async def run(
        self, paths: Collection[str], live: bool, on_progress: Progress | None = None
    ) -> list[str]:
        """Returns the paths that did not hold still. A `live` round does small files first."""
        try:
            again = await self._run(paths, live, on_progress)
        except FolderMissing as cause:
            await self._note_missing(str(cause))
            again = []
        await self._search.catch_up()
        return again

    async def settled(self) -> None:
        """Waits for the files that other rounds have taken."""
        if self._taken:
            self._idle.clear()
            await self._idle.wait()
            await self._search.catch_up()

    async def _run(
        self, paths: Collection[str], live: bool, on_progress: Progress | None
    ) -> list[str]:
        started = time.time()
        async with self._comparing:
            before = await Shelf(self._db).revision()
            rows = await recorded_below(self._db, paths)
            found = await asyncio.to_thread(survey_disk, self._folder, paths)
            await check_mounted(self._db, self._folder)
            await self._note_missing(None)
            reader = reader_of(self._intake.options)
            difference = await asyncio.to_thread(compare, found, rows, reader)
            await self._move_and_remove(difference)
            await self._note_failed(found, paths)
            stages = [difference.heirs, difference.edited, difference.added, difference.doubtful]
            stages = [[p for p in s if (p, found.files[p]) not in self._taken] for s in stages]
            mine = {(path, found.files[path]) for stage in stages for path in stage}
            self._taken |= mine
        state = _Round(found, before, live, len(mine), on_progress)
        try:
            await self._take(state, stages[:1])
            await self._remove(difference.awaited)
            await self._take(state, stages[1:])
        finally:
            self._taken -= mine
            if not self._taken:
                self._idle.set()
        if WHOLE in paths and not self._taken:
            await forget_departures(self._db)
            await set_state(self._db, IDENTITY, await asyncio.to_thread(identity, self._folder))
        if not self._taken:
            await set_state(self._db, CHECKED_AT, started)
        return state.again

    async def _move_and_remove(self, difference: Difference) -> None:
        for moves in _parts(list(difference.moved)):
            async with self._record.change() as change:
                for old in moves:
                    await change.move(old, difference.moved[old])
        for paths in _parts([*difference.gone, *difference.awaited]):
            async with self._record.change() as change:
                for path in paths:
                    await note_departure(change.db, path)
        await self._remove(difference.gone)

    async def _remove(self, gone: list[str]) -> None:
        for paths in _parts(gone):
            async with self._record.change() as change:
                await self._remove_if_gone(change, paths)

    async def _remove_if_gone(self, change: Change, paths: list[str]) -> None:
        found = await asyncio.to_thread(survey_disk, self._folder, paths)
        await check_mounted(change.db, self._folder)
        for path in paths:
            if path not in found.files:
                await change.remove(path)

    async def _take(self, state: _Round, stages: list[list[str]]) -> None:
        found, finished = state.found, asyncio.Event()
        work = [batch for stage in stages for batch in batches(found, stage, not state.live)]
        waiting = enumerate(work)

        async def take() -> None:
            for number, batch in waiting:
                size = sum(found.files[path].size for path in batch)
                quick = state.live and number == 0 and size <= QUICK_BYTES
                async with nullcontext() if quick else self._bulk:
                    again = await self._intake.take(found, batch, state.before)
                state.again += again
                state.done += len(batch)
                if state.on_progress:
                    state.on_progress(state.done, state.total)

        async def index_words() -> None:
            while not finished.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(finished.wait(), WORDS_SECONDS)
                await self._search.catch_up()

        if not work:
            return
        if state.on_progress:
            state.on_progress(state.done, state.total)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(index_words())
                await asyncio.wait(
                    [group.create_task(take()) for _ in range(self._intake.workers.count)]
                )
                finished.set()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _note_missing(self, cause: str | None) -> None:
        if cause != await get_state(self._db, MISSING):
            await set_state(self._db, MISSING, cause)
            if cause:
                log.warning("the folder is missing, and the index stays as it is", cause=cause)
            else:
                log.info("the folder is back")

    async def _note_failed(self, found: Survey, paths: Collection[str]) -> None:
        old = await get_state(self._db, FAILED, {})
        looked_at = tuple(f"{path}/" if path else "" for path in paths)
        new = {p: c for p, c in old.items() if not f"{p}/".startswith(looked_at)} | found.failed
        if new != old:
            await set_state(self._db, FAILED, new)


async def check_mounted(db: Queries, folder: Path) -> None:
    """Raises if the folder is gone or suddenly empty, unless its only document was deleted."""
    if await asyncio.to_thread(is_bare, folder):
        documents = len(await db.rows("SELECT 1 FROM documents LIMIT 2"))
        same = await get_state(db, IDENTITY) == await asyncio.to_thread(identity, folder)
        if documents > (1 if same else 0):
            raise FolderMissing("it is empty, as a share is when it is not mounted")


def _parts(paths: list[str]) -> list[list[str]]:
    """No transaction is so long that a question waits for it."""
    return [paths[at : at + PATHS_AT_ONCE] for at in range(0, len(paths), PATHS_AT_ONCE)]
