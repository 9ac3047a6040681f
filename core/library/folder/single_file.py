"""Reads one file while someone waits. It needs no index and no lock."""

import asyncio
import os
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path

from core.library.documents import Passage, content_hash
from core.library.folder.disk_scan import FolderMissing, cause_of
from core.library.folder.ignore_rules import IGNORE_FILE
from core.library.folder.sync.parsing import SECONDS, Parsed, condense, parse
from core.library.folder.sync.tree_scan import scan_tree
from core.library.ocr.scans import Ocr, OcrUnavailable
from core.library.readers.containers.inner_pages import PageFiles, is_inner
from core.library.reading import ReadingOptions, Unreadable
from core.library.second_pass import SecondPass
from core.library.secret_detection import credential_by_name
from core.library.sources import Sources
from core.library.workers import Workers

LAYOUTS_WHILE_WAITING = 10
"""How many pages of an attachment get the second pass."""


@dataclass(frozen=True, slots=True)
class FileText:
    """The text that the bot sees in one file."""

    path: str
    passages: list[Passage]
    problem: str | None
    """Why part of the text is missing."""

    @property
    def text(self) -> str:
        return "\n\n".join(passage.text for passage in self.passages)


async def read_single_file(
    sources: Sources, path: str | Path, workers: Workers, ocr: Ocr, options: ReadingOptions
) -> FileText:
    """Returns what the bot sees in a file, or raises `Unreadable` with the cause.

    The path is absolute, or as the library knows it.
    """
    relative = await asyncio.to_thread(_within, sources, path)
    if not relative:
        raise Unreadable("a folder, not a file")
    try:
        scan = await asyncio.to_thread(scan_tree, sources, [relative])
    except FolderMissing as error:
        raise Unreadable(f"the folder is missing: {error}") from None
    if relative not in scan.files:
        for left_out, cause in (scan.failed | scan.skipped).items():
            if f"{relative}/".startswith(f"{left_out}/"):
                raise Unreadable(f"left out: {cause}" if left_out in scan.skipped else cause)
        is_folder = sources.existing_file(relative).is_dir()
        raise Unreadable("a folder, not a file" if is_folder else "no such file in the folder")

    file = sources.existing_file(relative)
    is_allowed = scan.allows(relative)
    parsed = Parsed(credential=credential_by_name(file.name))
    if is_allowed or not parsed.credential:
        parsed = await parse_now(file, workers, ocr, options, most_layouts=None)
    if parsed.credential and not is_allowed:
        raise Unreadable(
            f"held back as a credential ({parsed.credential}). "
            f"To let it in, add the line !{sources.of(relative).inner(relative)} to {IGNORE_FILE}"
        )
    if not parsed.passages:
        raise Unreadable(parsed.problem)
    return FileText(relative, list(parsed.passages), parsed.problem)


async def parse_now(
    file: Path,
    workers: Workers,
    ocr: Ocr,
    options: ReadingOptions,
    most_layouts: int | None = LAYOUTS_WHILE_WAITING,
    most_pictures: int | None = None,
) -> Parsed:
    """Parses a file, with the second pass and OCR, ahead of all background work.

    Of an Office file's pictures, and of the scans in files inside, OCR reads only the first
    `most_pictures`.
    """
    parsed = await workers.run(parse, file, options, seconds=SECONDS)
    if pages := parsed.provisional[:most_layouts]:
        try:
            content = await asyncio.to_thread(content_hash, file)
            with closing(PageFiles(file, workers, options, background=False)) as files:
                layouts = await SecondPass(ocr.db, workers).layouts_now(files, content, pages)
        except OSError as error:
            raise Unreadable(cause_of(error)) from None
        parsed = await workers.run(parse, file, options, layouts, seconds=SECONDS)
    if not parsed.scanned:
        return parsed
    reading = parsed.scanned
    if reading.scans_are_pictures and reading.unit != "picture":
        reading = replace(reading, scans=reading.scans[:most_pictures])
    inner = list(filter(is_inner, reading.scans))[:most_pictures]
    reading = replace(reading, scans=[*filterfalse(is_inner, reading.scans), *inner])
    try:
        content = await asyncio.to_thread(content_hash, file)
        reading = await ocr.complete(file, content, reading, background=False, options=options)
    except (OcrUnavailable, OSError) as error:
        cause = cause_of(error) if isinstance(error, OSError) else error
        return replace(parsed, problem=f"has scanned pages, and {cause}")
    return await workers.run(condense, reading, seconds=SECONDS)


def _within(sources: Sources, path: str | Path) -> str:
    """Returns the library's path for a file, or raises `Unreadable` if it lies in no folder.

    Links that lead to a folder are followed, and none within it.
    """
    if "\0" in str(path):
        raise Unreadable("no such file in the folder")
    file = Path(os.path.normpath(sources.existing_file(os.path.normpath(path))))
    by_root = {folder.root: folder for folder in sources.folders}
    for parent in reversed((file, *file.parents)):
        if folder := by_root.get(parent.resolve()):
            return folder.outer("/".join(file.relative_to(parent).parts))
    raise Unreadable("outside the folder")
