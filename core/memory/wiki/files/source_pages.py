"""Writes `wiki/sources/`: the parsed text of each document that is in no restricted path."""

import asyncio
import contextlib
import math
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import structlog

from core.access import Scope
from core.chat import inbox
from core.library.documents import Document, Passage
from core.library.library import Library
from core.memory.wiki.files import markdown
from core.store.home import write_atomically

log = structlog.get_logger()


async def settle(library: Library, scope: Scope, root: Path, seconds: float = math.inf) -> bool:
    """Remove all stale pages and write the new ones. Return whether `seconds` were enough."""
    db = library.db
    deadline = time.monotonic() + seconds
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
    for name in sorted(wanted.keys() - current):
        if time.monotonic() > deadline:
            return False
        document, reading = wanted[name]
        # Listed first, so that a crash leaves no file that nothing would remove.
        await db.execute("REPLACE INTO source_views VALUES (?, '')", name)
        passages = await library.catalog.passages(scope, document)
        await asyncio.to_thread(_write, root / name, document, passages)
        await db.execute("REPLACE INTO source_views VALUES (?, ?)", name, reading)
        # A question that is waiting goes first.
        if seconds < math.inf and await inbox.depth(db):
            deadline = 0
    return True


def _clear(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True, exist_ok=True)


def _write(file: Path, document: Document, passages: Sequence[Passage]) -> None:
    try:
        write_atomically(file, markdown.source(document, passages).encode())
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
