"""Takes files in: hashes them, parses what is new, and records those that held still meanwhile."""

import asyncio
import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from core.library.documents import content_hash, extension
from core.library.folder.credentials import credential_by_name
from core.library.folder.ignore_rules import IgnoreRules
from core.library.folder.sync.catalog_writer import CatalogUpdate, CatalogWriter
from core.library.folder.sync.disk_scan import DiskScan, FileState, cause_of, file_state, scan_disk
from core.library.folder.sync.parsing import SECONDS, Parsed, condense, parse_batch, reader_of
from core.library.ocr.scans import Ocr
from core.library.readers.registry import is_supported
from core.library.reading import ReadingOptions, Unreadable
from core.library.workers import Workers

BATCH_FILES = 50
BATCH_BYTES = 200_000
UNREAD_BYTES = 10 * 2**20
"""A larger file that no reader takes, such as a film, is not worth hashing."""
CLOCK_TICK_NS = 2 * 10**9
"""The coarsest file times. A second write within one tick can leave them as they were."""


@dataclass(frozen=True, slots=True)
class IncomingFile:
    path: str
    version: FileState
    settled: bool
    content: str = ""
    held_back: str | None = None
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Ingester:
    folder: Path
    record: CatalogWriter
    workers: Workers
    ocr: Ocr
    options: ReadingOptions

    async def take(self, found: DiskScan, paths: list[str], before: int) -> list[str]:
        """Returns the paths that changed under its hands, and are to be looked at again."""
        arrivals = await asyncio.to_thread(self._identify_steady, found, paths)
        arrivals = await self._recall_held_back(found.rules, arrivals)
        parsed, done = await self._parse_new(arrivals), set()
        async with self.record.turn:
            now = await asyncio.to_thread(scan_disk, self.folder, paths)
            still = [a for a in arrivals if now.files.get(a.path) == a.version]
            # Text counts for a hash only if no file that it may have come from has changed since.
            shaken = {arrival.content for arrival in set(arrivals) - set(still)} & parsed.keys()
            async with self.record.change() as change:
                for arrival in (a for a in still if a.content not in shaken):
                    if await self._record(change, now.rules, arrival, parsed, before):
                        done.add(arrival.path)
        return [path for path in paths if path not in done]

    def _identify_steady(self, found: DiskScan, paths: list[str]) -> list[IncomingFile]:
        def is_steady(path: str) -> bool:
            return file_state(self.folder / path) == found.files[path]

        arrivals = [self._identify(found, path) for path in paths if is_steady(path)]
        return [arrival for arrival in arrivals if is_steady(arrival.path)]

    def _identify(self, found: DiskScan, path: str) -> IncomingFile:
        version = found.files[path]
        arrival = IncomingFile(
            path, version, abs(time.time_ns() - version.changed_ns) > CLOCK_TICK_NS
        )
        cause = credential_by_name(path.rpartition("/")[2])
        if cause and not found.rules.allows(path):
            return replace(arrival, held_back=cause)
        if version.size > (self.options.max_file_mb << 20 if is_supported(path) else UNREAD_BYTES):
            return replace(arrival, content=_stand_in(path, version[:2]))
        try:
            return replace(arrival, content=content_hash(self.folder / path))
        except OSError as error:
            return _failed(arrival, cause_of(error))

    async def _recall_held_back(
        self, rules: IgnoreRules, arrivals: list[IncomingFile]
    ) -> list[IncomingFile]:
        """Their text is not kept, so only this spares them from being read again."""
        rows = await self.record.db.rows(
            "SELECT content, cause FROM held_back WHERE content != '' AND reader = ?",
            reader_of(self.options),
        )
        causes = {row["content"]: row["cause"] for row in rows}
        return [
            replace(a, held_back=causes[a.content])
            if a.content in causes and not rules.allows(a.path)
            else a
            for a in arrivals
        ]

    async def _parse_new(self, arrivals: list[IncomingFile]) -> dict[str, Parsed]:
        files = {
            a.content: self.folder / a.path for a in arrivals if not (a.held_back or a.failure)
        }
        known = await self.record.db.rows(
            "SELECT hash FROM contents WHERE hash IN (SELECT value FROM json_each(?)) "
            "AND reader = ?",
            *(json.dumps(list(files)), reader_of(self.options)),
        )
        for row in known:
            del files[row["hash"]]
        results = await parse_batch(self.workers, list(files.values()), self.options)
        return {c: await self._with_ocr(c, p) for c, p in zip(files, results, strict=True)}

    async def _with_ocr(self, content: str, parsed: Parsed) -> Parsed:
        if not parsed.scanned:
            return parsed
        try:
            reading = await self.ocr.recall(content, parsed.scanned)
            if reading.scans == parsed.scanned.scans:
                return replace(parsed, problem=reading.problem)
            return await self.workers.run_for_folder(condense, reading, seconds=SECONDS)
        except Unreadable as cause:
            return replace(parsed, problem=str(cause))

    async def _record(
        self,
        change: CatalogUpdate,
        rules: IgnoreRules,
        arrival: IncomingFile,
        new: dict[str, Parsed],
        before: int,
    ) -> bool:
        parsed = new.get(arrival.content)
        if parsed and parsed.passing:
            arrival = _failed(arrival, parsed.problem)
        if arrival.failure:
            parsed = Parsed(problem=arrival.failure)
        path, content, reader = arrival.path, arrival.content, reader_of(self.options)
        version = arrival.version if arrival.settled else arrival.version._replace(changed_ns=0)
        stored = await change.db.row("SELECT * FROM contents WHERE hash = ?", content)
        credential = parsed.credential if parsed else stored and stored["credential"]
        by_name = credential_by_name(path.rpartition("/")[2])
        if (cause := by_name or arrival.held_back or credential) and not rules.allows(path):
            await change.hold_back(path, version, str(cause), "" if by_name else content, reader)
            return True
        if parsed and not (stored and stored["reader"] == reader):
            await change.store(content, parsed, reader)
        elif not stored:
            return False
        await change.place(path, version, content, before)
        return True


def batches(found: DiskScan, paths: list[str], largest_first: bool) -> Iterator[list[str]]:
    """Small files travel together. So do files of one size, so that copies are parsed once."""
    batch: list[str] = []
    total = last = 0
    for path in sorted(paths, key=lambda path: found.files[path].size, reverse=largest_first):
        size = found.files[path].size
        if batch and (len(batch) == BATCH_FILES or (size != last and total + size > BATCH_BYTES)):
            yield batch
            batch, total = [], 0
        batch.append(path)
        total, last = total + size, size
    if batch:
        yield batch


def _failed(arrival: IncomingFile, cause: str | None) -> IncomingFile:
    """It stays unsettled, so that each look at the whole folder tries to open it."""
    content = _stand_in(arrival.path, (arrival.version[:2], cause))
    return replace(arrival, content=content, failure=cause, settled=False)


def _stand_in(path: str, facts: object) -> str:
    """In place of the hash of bytes that are not read."""
    name = path.rpartition("/")[2]
    return hashlib.sha256(repr((name, facts)).encode()).hexdigest() + extension(name)
