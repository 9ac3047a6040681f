"""Writes `wiki/sources/`: the parsed text of each document that is in no restricted path."""

import asyncio
import contextlib
import math
import shutil
import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from core.access import Scope
from core.chat import inbox
from core.library.documents import Document, Passage
from core.library.library import Library
from core.memory.wiki.files import markdown
from core.store.home import write_atomically

log = structlog.get_logger()


@dataclass(slots=True)
class Backlog:
    """The pages that one call leaves to the next, which then need not list every document again."""

    made_for: tuple[Scope, int] | None = None
    """The scope and the folder's revision for which it holds."""
    pages: deque[tuple[str, Document, str]] = field(default_factory=deque)
    """Each page's name, its document, and which reading of that it is to show."""


async def settle(
    library: Library,
    scope: Scope,
    root: Path,
    seconds: float = math.inf,
    backlog: Backlog | None = None,
) -> bool:
    """Remove all stale pages and write the new ones. Return whether `seconds` were enough."""
    db, backlog = library.db, backlog or Backlog()
    deadline = time.monotonic() + seconds
    state = (scope, await library.catalog.files_revision())
    if not (backlog.pages and backlog.made_for == state and root.is_dir()):
        backlog.pages, backlog.made_for = await _remove_stale(library, scope, root), state
    while backlog.pages and time.monotonic() <= deadline:
        name, document, reading = backlog.pages[0]
        # Listed first, so that a crash leaves no file that nothing would remove.
        await db.execute("REPLACE INTO source_views VALUES (?, '')", name)
        passages = await library.catalog.whole(scope, document)
        await asyncio.to_thread(_write, root / name, document, passages)
        await db.execute("REPLACE INTO source_views VALUES (?, ?)", name, reading)
        backlog.pages.popleft()
        # A question that is waiting goes first.
        if seconds < math.inf and await inbox.depth(db):
            break
    return not backlog.pages


async def _remove_stale(
    library: Library, scope: Scope, root: Path
) -> deque[tuple[str, Document, str]]:
    """Remove the stale pages, and return those that are then missing."""
    db = library.db
    written = {row["name"]: row["reading"] for row in await db.rows("SELECT * FROM source_views")}
    if not (written and root.is_dir()):
        written = {}
        await db.execute("DELETE FROM source_views")
        await asyncio.to_thread(_clear, root)
    documents = await library.catalog.documents(scope)
    revisions = await library.catalog.content_revisions({d.content for d in documents})
    wanted = {
        markdown.source_name(d.path): (d, f"{d.content}:{revisions.get(d.content)}")
        for d in documents
    }
    current = {name for name, (_, reading) in wanted.items() if written.get(name) == reading}
    if stale := written.keys() - current:
        await asyncio.to_thread(_remove, root, stale)
        async with db.transaction() as tx:
            await tx.execute_many("DELETE FROM source_views WHERE name = ?", [(n,) for n in stale])
    return deque((name, *wanted[name]) for name in sorted(wanted.keys() - current))


def _clear(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True, exist_ok=True)


def _write(file: Path, document: Document, passages: Sequence[Passage]) -> None:
    try:
        write_atomically(file, markdown.source(document, passages))
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        log.warning("source_view_clashes_with_a_folder", document=document.id)


def _remove(root: Path, names: Iterable[str]) -> None:
    """Delete pages and the folders left empty, as a folder's name can tell as much as a file's."""
    for name in names:
        if (root / name).is_file():
            (root / name).unlink()
        with contextlib.suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (root / folder).rmdir()
