"""What indexing a folder would do, found out without writing anything."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from core.library.folder.credentials import credential_by_name
from core.library.folder.sync.disk_scan import DiskScan, scan_disk
from core.library.folder.sync.ingest import batches
from core.library.folder.sync.parsing import Parsed, parse_batch
from core.library.folder.sync.sync_pass import Progress
from core.library.library import LibraryOptions
from core.library.reading import ReadingOptions
from core.library.workers import Workers


@dataclass(frozen=True, slots=True)
class Sized:
    path: str
    bytes: int
    pages: int
    passages: int
    characters: int
    scans: int
    """Pages for OCR, whose text is not counted."""


@dataclass(frozen=True, slots=True)
class Preview:
    """The dictionaries give a path and its cause."""

    indexed: list[Sized] = field(default_factory=list)
    held_back: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


async def preview(
    folder: Path, options: LibraryOptions, on_progress: Progress | None = None
) -> Preview:
    """Reads every file, since a credential can have any name. Raises `FolderMissing`."""
    found = await asyncio.to_thread(scan_disk, folder)
    whole, done = Preview(failed=found.failed, skipped=found.skipped), 0
    waiting = batches(found, list(found.files), largest_first=True)

    async def work(workers: Workers) -> None:
        nonlocal done
        for batch in waiting:
            await _measure(whole, workers, found, batch, options.reading)
            done += len(batch)
            if on_progress:
                on_progress(done, len(found.files))

    async with Workers() as workers:
        await asyncio.gather(*(work(workers) for _ in range(workers.count)))
    causes = (dict(sorted(d.items())) for d in (whole.held_back, whole.failed, whole.skipped))
    return Preview(sorted(whole.indexed, key=lambda sized: sized.path), *causes)


async def _measure(
    whole: Preview, workers: Workers, found: DiskScan, batch: list[str], options: ReadingOptions
) -> None:
    for path in batch:
        if (cause := credential_by_name(Path(path).name)) and not found.rules.allows(path):
            whole.held_back[path] = cause
    paths = [path for path in batch if path not in whole.held_back]
    results = await parse_batch(workers, [found.folder / path for path in paths], options)
    for path, parsed in zip(paths, results, strict=True):
        if parsed.credential and not found.rules.allows(path):
            whole.held_back[path] = parsed.credential
        elif parsed.passages or parsed.scanned:
            whole.indexed.append(_sized(path, found.files[path].size, parsed))
        else:
            whole.failed[path] = parsed.problem or ""


def _sized(path: str, size: int, parsed: Parsed) -> Sized:
    characters = sum(len(passage.text) for passage in parsed.passages)
    scans = len(parsed.scanned.scans) if parsed.scanned else 0
    return Sized(path, size, parsed.pages or 0, len(parsed.passages), characters, scans)
