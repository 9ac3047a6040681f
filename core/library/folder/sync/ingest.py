"""Takes in a batch of files: hashes them, parses what is new, and writes them to the catalog."""

import asyncio
import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.library.documents import content_hash, extension
from core.library.folder.disk_scan import DiskScan, FileState, cause_of, file_state
from core.library.folder.sync.catalog_writer import CatalogUpdate, CatalogWriter
from core.library.folder.sync.parsing import SECONDS, Parsed, condense, parse_batch, reader_of
from core.library.folder.sync.tree_scan import TreeScan, scan_tree
from core.library.ocr.scans import Ocr
from core.library.readers.registry import is_supported
from core.library.reading import ReadingOptions, Unreadable
from core.library.secret_detection import credential_by_name
from core.library.sources import Sources
from core.library.workers import Workers

BATCH_FILES = 50
BATCH_BYTES = 200_000
UNREAD_BYTES = 10 * 2**20
"""A larger file that no reader takes, such as a film, is not worth hashing."""
CLOCK_TICK_NS = 2 * 10**9
"""The coarsest file times. A second write within one tick can leave them as they were."""


@dataclass(frozen=True, slots=True)
class IncomingFile:
    """A file that has been hashed, on its way into the catalog."""

    path: str
    state: FileState
    settled: bool
    """Whether it last changed so long ago that another write would show in its times."""
    content: str = ""
    held_back: str | None = None
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Ingester:
    """Parses new and edited files, and writes them to the catalog."""

    sources: Sources
    writer: CatalogWriter
    workers: Workers
    ocr: Ocr
    options: ReadingOptions

    async def ingest(self, scan: TreeScan, paths: list[str], start_revision: int) -> list[str]:
        """Hashes, parses and writes some files of a scan.

        Returns the paths that changed meanwhile, which are not written and need another pass.
        """
        files = await asyncio.to_thread(self._hash_unchanged, scan, paths)
        files = await self._recall_held_back(scan, files)
        parsed = await self._parse_new(files)
        written = await self._write_unchanged(paths, files, parsed, start_revision)
        return [path for path in paths if path not in written]

    async def _write_unchanged(
        self,
        paths: list[str],
        files: list[IncomingFile],
        parsed: dict[str, Parsed],
        start_revision: int,
    ) -> set[str]:
        """Scans the paths again, writes the unchanged files, and returns their paths."""
        written = set()
        async with self.writer.lock:
            now = await asyncio.to_thread(scan_tree, self.sources, paths)
            unchanged = [file for file in files if now.files.get(file.path) == file.state]
            # Text counts for a hash only if no file that it may have come from has changed since.
            unreliable = {file.content for file in set(files) - set(unchanged)} & parsed.keys()
            async with self.writer.update() as update:
                for file in unchanged:
                    if file.content in unreliable:
                        continue
                    if await self._write_file(update, now, file, parsed, start_revision):
                        written.add(file.path)
        return written

    def _hash_unchanged(self, scan: TreeScan, paths: list[str]) -> list[IncomingFile]:
        """Hashes the files, leaving out any that has changed since the scan."""

        def is_unchanged(path: str) -> bool:
            return file_state(self.sources.existing_file(path)) == scan.files[path]

        files = [self._hash(scan, path) for path in paths if is_unchanged(path)]
        return [file for file in files if is_unchanged(file.path)]

    def _hash(self, scan: TreeScan, path: str) -> IncomingFile:
        state = scan.files[path]
        settled = abs(time.time_ns() - state.changed_ns) > CLOCK_TICK_NS
        file = IncomingFile(path, state, settled)
        cause = credential_by_name(path.rpartition("/")[2])
        if cause and not scan.allows(path):
            return replace(file, held_back=cause)
        if state.size > most_bytes_read(path, self.options):
            return replace(file, content=_stand_in(path, state.size_and_time))
        try:
            return replace(file, content=content_hash(self.sources.existing_file(path)))
        except OSError as error:
            return _failed(file, cause_of(error))

    async def _recall_held_back(
        self, scan: TreeScan, files: list[IncomingFile]
    ) -> list[IncomingFile]:
        """Flags the files whose bytes are known to be a credential.

        Their text is not stored, so only this spares them from being parsed again.
        """
        rows = await self.writer.db.rows(
            "SELECT content, cause FROM held_back WHERE content != '' AND reader = ?",
            reader_of(self.options),
        )
        causes = {row["content"]: row["cause"] for row in rows}
        return [
            replace(file, held_back=causes[file.content])
            if file.content in causes and not scan.allows(file.path)
            else file
            for file in files
        ]

    async def _parse_new(self, files: list[IncomingFile]) -> dict[str, Parsed]:
        """Parses each content that the catalog lacks, and returns the results by hash."""
        to_parse = {
            file.content: self.sources.existing_file(file.path)
            for file in files
            if not (file.held_back or file.failure)
        }
        known = await self.writer.db.rows(
            "SELECT hash FROM contents WHERE hash IN (SELECT value FROM json_each(?)) "
            "AND reader = ?",
            json.dumps(list(to_parse)),
            reader_of(self.options),
        )
        for row in known:
            del to_parse[row["hash"]]
        results = await parse_batch(self.workers, list(to_parse.values()), self.options)
        return {
            content: await self._with_ocr(content, parsed)
            for content, parsed in zip(to_parse, results, strict=True)
        }

    async def _with_ocr(self, content: str, parsed: Parsed) -> Parsed:
        """Adds the text of those scanned pages that OCR has read before."""
        if not parsed.scanned:
            return parsed
        try:
            reading = await self.ocr.recall(content, parsed.scanned)
            if reading.scans == parsed.scanned.scans:
                return replace(parsed, problem=reading.problem)
            return await self.workers.run_for_folder(condense, reading, seconds=SECONDS)
        except Unreadable as cause:
            return replace(parsed, problem=str(cause))

    async def _write_file(
        self,
        update: CatalogUpdate,
        scan: TreeScan,
        file: IncomingFile,
        new: dict[str, Parsed],
        start_revision: int,
    ) -> bool:
        """Writes one file as a document or as held back. Returns whether it could."""
        parsed = new.get(file.content)
        if parsed and parsed.transient:
            file = _failed(file, parsed.problem)
        if file.failure:
            parsed = Parsed(problem=file.failure)
        path, content, reader = file.path, file.content, reader_of(self.options)
        state = file.state if file.settled else file.state._replace(changed_ns=0)
        stored = await update.db.row("SELECT * FROM contents WHERE hash = ?", content)
        by_text = stored["credential"] if stored else None
        if parsed:
            by_text = parsed.credential
        by_name = credential_by_name(path.rpartition("/")[2])
        cause = by_name or file.held_back or by_text
        if cause and not scan.allows(path):
            await update.hold_back(path, state, str(cause), "" if by_name else content, reader)
            return True
        if parsed and not (stored and stored["reader"] == reader):
            await update.store(content, parsed, reader)
        elif not stored:
            return False
        await update.place(path, state, content, start_revision)
        return True


def most_bytes_read(path: str, options: ReadingOptions) -> int:
    """Returns the size above which a file of this name is not even opened."""
    return options.max_file_mb << 20 if is_supported(path) else UNREAD_BYTES


def batches(
    scan: DiskScan | TreeScan, paths: list[str], largest_first: bool
) -> Iterator[list[str]]:
    """Groups files into batches for the workers.

    Small files go together. So do files of one size, so that copies are parsed once.
    """
    batch: list[str] = []
    total = 0
    last_size = 0
    for path in sorted(paths, key=lambda path: scan.files[path].size, reverse=largest_first):
        size = scan.files[path].size
        is_too_large = size != last_size and total + size > BATCH_BYTES
        if batch and (len(batch) == BATCH_FILES or is_too_large):
            yield batch
            batch, total = [], 0
        batch.append(path)
        total, last_size = total + size, size
    if batch:
        yield batch


def _failed(file: IncomingFile, cause: str | None) -> IncomingFile:
    """Flags a file as failed and unsettled, so that each full scan tries to open it again."""
    content = _stand_in(file.path, (file.state.size_and_time, cause))
    return replace(file, content=content, failure=cause, settled=False)


def _stand_in(path: str, facts: object) -> str:
    """Makes up a content hash for a file whose bytes are not read."""
    name = path.rpartition("/")[2]
    return hashlib.sha256(repr((name, facts)).encode()).hexdigest() + extension(name)
