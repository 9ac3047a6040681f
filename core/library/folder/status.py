"""Reports what the catalog holds and what it lacks, as far as a scope may know."""

import asyncio
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

from core.access import Scope
from core.library.documents import extension
from core.library.folder.mount_check import why_missing
from core.library.folder.restrictions import Restrictions
from core.library.folder.sync.ocr_queue import OCR_PROBLEM
from core.library.folder.sync.sync_state import CHECKED_AT, FAILED
from core.library.readers.file_types import FILE_TYPE_OF
from core.library.second_pass import count_pages
from core.store.database import Queries
from core.store.state import get_state


@dataclass(frozen=True, slots=True)
class FolderStatus:
    """The figures and problems of the folder that `status` shows."""

    documents: int
    passages: int
    failed: dict[str, str]
    """Path and cause, of files that gave no text and of folders that could not be opened."""
    incomplete: dict[str, str]
    """Path and cause, of documents that lack part of their text, or whose text is in doubt."""
    held_back: dict[str, str]
    stubs: list[str]
    """Links to a cloud drive. Their text is missing."""
    kept: list[str]
    """Documents that left a restricted path and wait for release."""
    ocr_waiting: int
    """In pages."""
    ocr_problem: str | None
    age: float | None
    """Seconds since the index was last compared with the disk. None if it never was."""
    missing: str | None
    """Why the folder cannot be read just now."""
    layout_waiting: int = 0
    """Pages that wait for the second pass."""
    layout_pages: int = 0
    """Pages whose layout was in doubt, whether they still wait or not."""
    awaiting_ocr: tuple[str, ...] = ()
    """The documents that have pages which wait for OCR."""


async def read_folder_status(
    db: Queries, folder: Path, restrictions: Restrictions, scope: Scope, ocr_enabled: bool
) -> FolderStatus:
    """Counts the documents that the scope sees, and lists those with a problem."""

    def in_scope(rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
        return [row for row in rows if scope.sees(row["path"], row["kept_under"])]

    rows = await db.rows(
        "SELECT path, kept_under, content, problem, caveat, passage_count, scans "
        "FROM documents JOIN contents ON hash = content ORDER BY path"
    )
    rows = await asyncio.to_thread(in_scope, rows)
    contents = {row["content"]: row for row in rows}.values()
    troubled = [row for row in rows if row["problem"] and not (ocr_enabled and row["scans"])]
    incomplete = {row["path"]: row["problem"] for row in troubled if row["passage_count"]}
    for row in (row for row in rows if row["caveat"]):
        causes = incomplete.get(row["path"]), row["caveat"]
        incomplete[row["path"]] = "; ".join(filter(None, causes))
    stubs = [path for path in incomplete if FILE_TYPE_OF.get(extension(path)) == "stub"]
    unreadable = {row["path"]: row["problem"] for row in troubled if not row["passage_count"]}
    failed_paths = await get_state(db, FAILED, {})
    unopened = {path: cause for path, cause in failed_paths.items() if scope.sees(path)}
    held_back = await db.rows("SELECT path, kept_under, cause FROM held_back ORDER BY path")
    waiting = sum(row["scans"] for row in contents) if ocr_enabled else 0
    layout_waiting, layout_pages = await count_pages(db, {row["content"] for row in contents})
    checked_at = await get_state(db, CHECKED_AT)
    return FolderStatus(
        documents=len(rows),
        passages=sum(row["passage_count"] for row in contents),
        failed=unopened | unreadable,
        incomplete={path: incomplete[path] for path in sorted(incomplete.keys() - set(stubs))},
        held_back={row["path"]: row["cause"] for row in in_scope(held_back)},
        stubs=stubs,
        kept=[document.path for document in await restrictions.kept(scope)],
        ocr_waiting=waiting,
        ocr_problem=await get_state(db, OCR_PROBLEM) if waiting else None,
        age=None if checked_at is None else max(0.0, time.time() - checked_at),
        missing=await why_missing(db, folder),
        layout_waiting=layout_waiting,
        layout_pages=layout_pages,
        awaiting_ocr=tuple(row["path"] for row in rows if waiting and row["scans"]),
    )
