"""Finds out what indexing a folder would do, without writing anything."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from core.library.folder.disk_scan import DiskScan, scan_disk
from core.library.folder.sync.ingest import batches
from core.library.folder.sync.parsing import Parsed, parse_batch
from core.library.folder.sync.sync_pass import Progress
from core.library.reading import ReadingOptions
from core.library.secret_detection import credential_by_name
from core.library.workers import Workers


@dataclass(frozen=True, slots=True)
class PreviewedFile:
    """A file that would be indexed, with its sizes."""

    path: str
    bytes: int
    pages: int
    passages: int
    characters: int
    scans: int
    """Pages for OCR, whose text is not counted."""


@dataclass(frozen=True, slots=True)
class FolderPreview:
    """What would become of each file. The dictionaries give a path and its cause."""

    indexed: list[PreviewedFile] = field(default_factory=list)
    held_back: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


async def preview_folder(
    folder: Path, options: ReadingOptions, on_progress: Progress | None = None
) -> FolderPreview:
    """Parses a folder as indexing would, and reports the outcome for each file.

    It reads every file, since a credential can have any name. Raises `FolderMissing`.
    """
    scan = await asyncio.to_thread(scan_disk, folder)
    outcome = FolderPreview(failed=scan.failed, skipped=scan.skipped)
    done = 0
    waiting = batches(scan, list(scan.files), largest_first=True)

    async def work(workers: Workers) -> None:
        nonlocal done
        for batch in waiting:
            await _measure(outcome, workers, scan, batch, options)
            done += len(batch)
            if on_progress:
                on_progress(done, len(scan.files))

    async with Workers() as workers:
        await asyncio.gather(*(work(workers) for _ in range(workers.count)))
    return FolderPreview(
        indexed=sorted(outcome.indexed, key=lambda file: file.path),
        held_back=dict(sorted(outcome.held_back.items())),
        failed=dict(sorted(outcome.failed.items())),
        skipped=dict(sorted(outcome.skipped.items())),
    )


async def _measure(
    outcome: FolderPreview,
    workers: Workers,
    scan: DiskScan,
    batch: list[str],
    options: ReadingOptions,
) -> None:
    for path in batch:
        cause = credential_by_name(Path(path).name)
        if cause and not scan.rules.allows(path):
            outcome.held_back[path] = cause
    paths = [path for path in batch if path not in outcome.held_back]
    results = await parse_batch(workers, [scan.folder / path for path in paths], options)
    for path, parsed in zip(paths, results, strict=True):
        if parsed.credential and not scan.rules.allows(path):
            outcome.held_back[path] = parsed.credential
        elif parsed.passages or parsed.scanned:
            outcome.indexed.append(_sized(path, scan.files[path].size, parsed))
        else:
            outcome.failed[path] = parsed.problem or ""


def _sized(path: str, size: int, parsed: Parsed) -> PreviewedFile:
    characters = sum(len(passage.text) for passage in parsed.passages)
    scans = len(parsed.scanned.scans) if parsed.scanned else 0
    return PreviewedFile(path, size, parsed.pages or 0, len(parsed.passages), characters, scans)
