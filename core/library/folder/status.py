"""Reports what the catalog holds and what it lacks, as far as a scope may know."""

import asyncio
import sqlite3
import time
from collections import Counter
from dataclasses import dataclass

from core.access import Scope
from core.library.documents import extension
from core.library.folder.mount_check import NEVER_SYNCED, why_missing
from core.library.folder.restrictions import Restrictions, UnknownRestriction
from core.library.folder.sync.ocr_queue import OCR_PROBLEM
from core.library.folder.sync.sync_state import FAILED, checked_at
from core.library.readers.file_types import FILE_TYPE_OF
from core.library.second_pass import count_pages
from core.library.sources import MESSAGES, Folder, Sources
from core.library.sources.mirror import Manifest, Mirror
from core.store.database import Queries
from core.store.state import get_state

SEE_STATUS = "`threadlore status` gives the cause"


@dataclass(frozen=True, slots=True)
class NamedFolderStatus:
    """How one entry of `[[folders]]` fares."""

    name: str
    kind: str
    """`folder` or `drive`."""
    documents: int
    age: float | None
    """Seconds since it was last compared with its disk or its drive. None if it never was."""
    problem: str | None
    """Why its documents may be out of date."""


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
    """Why the main folder cannot be read just now."""
    layout_waiting: int = 0
    """Pages that wait for the second pass."""
    layout_pages: int = 0
    """Pages whose layout was in doubt, whether they still wait or not."""
    awaiting_ocr: tuple[str, ...] = ()
    """The documents that have pages which wait for OCR."""
    folders: tuple[NamedFolderStatus, ...] = ()

    @property
    def is_behind(self) -> bool:
        """Whether a folder or a drive cannot be read just now."""
        return bool(self.missing) or any(folder.problem for folder in self.folders)


async def read_folder_status(
    db: Queries, restrictions: Restrictions, scope: Scope, ocr_enabled: bool
) -> FolderStatus:
    """Counts the documents that the scope sees, and lists those with a problem."""

    def in_scope(rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
        return [row for row in rows if scope.sees(row["path"], row["kept_under"])]

    rows = await db.rows(
        "SELECT path, kept_under, content, problem, caveat, passage_count, scans "
        "FROM documents JOIN contents ON hash = content WHERE path NOT GLOB ? || '/*' "
        "ORDER BY path",
        MESSAGES,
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
    unopened = {
        path: cause for path, cause in failed_paths.items() if scope.sees(path.removeprefix("./"))
    }
    held_back = await db.rows("SELECT path, kept_under, cause FROM held_back ORDER BY path")
    waiting = sum(row["scans"] for row in contents) if ocr_enabled else 0
    layout_waiting, layout_pages = await count_pages(db, {row["content"] for row in contents})
    sources = restrictions.sources
    not_mirrored, credentials = await asyncio.to_thread(_not_mirrored, restrictions, scope)
    counts = Counter(sources.of(row["path"]).name for row in rows if sources.named)
    # A name is a path, so it is told only to those who see it or something in it.
    shown = [folder for folder in sources.named if counts[folder.name] or scope.sees(folder.name)]
    named = [_named_status(db, restrictions, scope, one, counts[one.name]) for one in shown]
    return FolderStatus(
        documents=len(rows),
        passages=sum(row["passage_count"] for row in contents),
        failed=unopened | not_mirrored | unreadable,
        incomplete={path: incomplete[path] for path in sorted(incomplete.keys() - set(stubs))},
        held_back=credentials | {row["path"]: row["cause"] for row in in_scope(held_back)},
        stubs=stubs,
        kept=[document.path for document in await restrictions.kept(scope)],
        ocr_waiting=waiting,
        ocr_problem=await get_state(db, OCR_PROBLEM) if waiting else None,
        age=_age(await checked_at(db)),
        missing=await why_missing(db, sources.main),
        layout_waiting=layout_waiting,
        layout_pages=layout_pages,
        awaiting_ocr=tuple(row["path"] for row in rows if waiting and row["scans"]),
        folders=tuple(await asyncio.gather(*named)),
    )


async def is_any_behind(db: Queries, sources: Sources) -> bool:
    """Tells cheaply whether a folder is missing, or a drive's sync has failed or is overdue."""
    if any(folder.is_behind() for folder in sources.named if isinstance(folder, Mirror)):
        return True
    return any(await asyncio.gather(*(why_missing(db, folder) for folder in sources.folders)))


async def why_unread(db: Queries, restrictions: Restrictions, folder: Folder) -> str | None:
    """Says why the index does not follow a folder, or a drive's mirror, just now."""
    if cause := await why_missing(db, folder):
        return cause
    try:
        await restrictions.check_folder(folder)
    except UnknownRestriction as error:
        return str(error)
    return None


async def _named_status(
    db: Queries, restrictions: Restrictions, scope: Scope, folder: Folder, documents: int
) -> NamedFolderStatus:
    problem = await why_unread(db, restrictions, folder)
    compared_at = await checked_at(db, folder.name)
    if isinstance(folder, Mirror):
        last = folder.last_sync()
        problem, compared_at = last.problem or problem, last.at
    # A cause can name a restricted file.
    if problem not in (None, NEVER_SYNCED) and not scope.is_operators:
        problem = SEE_STATUS
    return NamedFolderStatus(folder.name, folder.kind, documents, _age(compared_at), problem)


def _not_mirrored(
    restrictions: Restrictions, scope: Scope
) -> tuple[dict[str, str], dict[str, str]]:
    """Returns path and cause of the drives' files that were not downloaded, credentials apart."""
    left_out: dict[str, str] = {}
    held_back: dict[str, str] = {}
    # Nothing follows such a file out of a restricted path, so its name could give it away.
    if restrictions.paths and not scope.is_operators:
        return left_out, held_back
    for folder in restrictions.sources.named:
        if isinstance(folder, Mirror):
            manifest = folder.manifest() or Manifest()
            for seen, causes in ((left_out, manifest.left_out), (held_back, manifest.held_back)):
                paths = {folder.outer(inner): cause for inner, cause in causes.items()}
                seen |= {path: cause for path, cause in paths.items() if scope.sees(path)}
    return left_out, held_back


def _age(moment: float | None) -> float | None:
    return None if moment is None else max(0.0, time.time() - moment)
