"""What indexing a folder would do, found out without writing anything."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from core.library.folder.credentials import credential_by_name
from core.library.folder.intake import batches
from core.library.folder.parsing import SECONDS, parse
from core.library.folder.rounds import Progress
from core.library.folder.survey import survey
from core.library.library import LibraryOptions
from core.library.reading import ReadingOptions, Unreadable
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
    found = await asyncio.to_thread(survey, folder)
    whole, done = Preview(failed=found.failed, skipped=found.skipped), 0
    waiting = batches(found, list(found.files), largest_first=True)

    async def work(workers: Workers) -> None:
        nonlocal done
        for batch in waiting:
            files = [(path, found.files[path].size, found.rules.admits(path)) for path in batch]
            for part in await _measure_safely(workers, folder, files, options.reading):
                whole.indexed.extend(part.indexed)
                whole.held_back.update(part.held_back)
                whole.failed.update(part.failed)
            done += len(batch)
            if on_progress:
                on_progress(done, len(found.files))

    async with Workers() as workers:
        await asyncio.gather(*(work(workers) for _ in range(workers.count)))
    causes = (dict(sorted(d.items())) for d in (whole.held_back, whole.failed, whole.skipped))
    return Preview(sorted(whole.indexed, key=lambda sized: sized.path), *causes)


async def _measure_safely(
    workers: Workers, folder: Path, files: list[tuple[str, int, bool]], options: ReadingOptions
) -> list[Preview]:
    try:
        return [await workers.run_for_folder(_measure, folder, files, options, seconds=SECONDS)]
    except Unreadable as cause:
        if len(files) == 1:
            return [Preview(failed={files[0][0]: str(cause)})]
        return [(await _measure_safely(workers, folder, [file], options))[0] for file in files]


def _measure(folder: Path, files: list[tuple[str, int, bool]], options: ReadingOptions) -> Preview:
    part = Preview()
    for path, size, admitted in files:
        if not admitted and (cause := credential_by_name(Path(path).name)):
            part.held_back[path] = cause
            continue
        parsed = parse(folder / path, options)
        if parsed.credential and not admitted:
            part.held_back[path] = parsed.credential
        elif parsed.passages or parsed.scanned:
            characters = sum(len(passage.text) for passage in parsed.passages)
            scans = len(parsed.scanned.scans) if parsed.scanned else 0
            sized = Sized(path, size, parsed.pages or 0, len(parsed.passages), characters, scans)
            part.indexed.append(sized)
        else:
            part.failed[path] = parsed.problem or ""
    return part
