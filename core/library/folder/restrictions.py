"""Keeps a document hidden after it has left a restricted path, until someone releases it."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from core.access import Scope, is_under
from core.library.catalog import Catalog, raise_revision
from core.library.documents import Document, digest
from core.library.folder import rename_tracking
from core.library.folder.change_listeners import Listeners
from core.store.database import Database, Queries
from core.store.state import get_state, set_state

MATCHED = "folder.restrictions_matched"
NEIGHBOURS = 200
"""How many of a folder's documents are asked whether they are kept."""


class UnknownRestriction(Exception):
    """A restricted path names nothing, so what it was meant to hide would be seen."""


class Restrictions:
    """Works out which documents stay restricted as files are moved, copied and renamed.

    A document that has left a restricted path is "kept under" that path until it is released.
    """

    def __init__(
        self, db: Database, folder: Path, paths: Sequence[str], listeners: Listeners
    ) -> None:
        self._db, self._folder, self._listeners = db, folder, listeners
        self.paths = sorted(paths, key=len, reverse=True)

    async def kept(self, scope: Scope) -> list[Document]:
        """Returns the documents that wait for release."""
        documents = await Catalog(self._db).kept(scope)
        return [document for document in documents if self.over(document.kept_under or "")]

    async def release(self, path: str) -> list[Document]:
        """Releases and returns the kept documents at or below `path`, or that came from there."""
        path = path.strip().strip("/")
        async with self._db.transaction() as db:
            released = [
                document
                for document in await Catalog(db).kept(Scope())
                if is_under(document.path, path) or is_under(document.kept_under or "", path)
            ]
            for document in released:
                await db.execute("UPDATE documents SET kept_under = NULL WHERE id = ?", document.id)
                await db.execute(
                    "DELETE FROM restricted_bytes WHERE digest = ?", digest(document.content)
                )
            if released:
                await raise_revision(db)
        if released:
            self._listeners.announce()
        return released

    def over(self, path: str, kept_under: str | None = None) -> str | None:
        """Returns the innermost restricted path that a document counts as in, or None."""
        for location in (kept_under, path):
            for top in self.paths:
                if location and is_under(location, top):
                    return top
        return None

    def after_move(self, old: str, kept_under: str | None, new: str) -> str | None:
        """Returns what a document is kept under once it has moved from `old` to `new`."""
        top = self.over(old, kept_under)
        return None if top is None or is_under(new, top) else top

    async def on_arrival(
        self, db: Queries, path: str, content: str, previous: str, before: int
    ) -> str | None:
        """Returns what a document is kept under if its new content was only ever restricted.

        A sync program moves by copying first, so a copy is kept even while its original is there.
        One that was first seen after revision `before` is no original: nobody knows which is older.
        """
        if not self.paths:
            return None
        holders = await db.rows(
            "SELECT * FROM documents WHERE content >= ?1 AND content < ?1 || '/'", digest(content)
        )
        tops = [self.over(row["path"], row["kept_under"]) for row in holders]
        if None in tops:
            return None
        earlier = [
            top
            for top, row in zip(tops, holders, strict=True)
            if row["revision"] <= before or row["kept_under"]
        ]
        sql = "SELECT under FROM restricted_bytes WHERE digest = ?"
        earlier.append(await db.value(sql, digest(content)))
        moves = [self.after_move(top, None, path) for top in earlier if top and self.over(top)]
        if moves:
            return moves[0] if all(moves) else None
        # Edited, and moved over another file, unless that one was much the same already.
        known = {row["document"] for row in await rename_tracking.resembling(db, previous)}
        alike = [
            row
            for row in await rename_tracking.resembling(db, content)
            if row["document"] not in known
        ]
        moves = [self.after_move(row["path"], row["kept_under"], path) for row in alike]
        return next(filter(None, moves), None)

    async def of_neighbours(self, db: Queries, path: str) -> str | None:
        """Returns what a new file is kept under because most of its folder is.

        That is the case after a restricted folder was renamed.
        """
        if not self.paths:
            return None
        for folder in map(str, PurePosixPath(path).parents[:-1]):
            rows = await db.rows(
                "SELECT kept_under FROM documents WHERE path > ?1 || '/' AND path < ?1 || '0' "
                "AND size > 0 LIMIT ?2",
                folder,
                NEIGHBOURS,
            )
            if rows:
                [(top, count)] = Counter(row["kept_under"] for row in rows).most_common(1)
                # A folder that held the restricted one was open before, and still is.
                is_renamed = top and 2 * count > len(rows) and not is_under(top, folder)
                return self.after_move(top, None, path) if is_renamed else None
        return None

    async def remember(self, db: Queries, path: str, kept_under: str | None, content: str) -> None:
        """Stores that a document's content was restricted, since it may turn up elsewhere.

        Call this when a document loses its content.
        """
        if top := self.over(path, kept_under):
            await db.execute("REPLACE INTO restricted_bytes VALUES (?, ?)", digest(content), top)

    async def check(self) -> None:
        """Raises `UnknownRestriction` unless each path matches something now or once did."""
        matched = await get_state(self._db, MATCHED, [])
        new = [top for top in self.paths if top not in matched]
        if not new:
            return
        rows = await self._db.rows(
            "SELECT path FROM documents UNION SELECT kept_under FROM documents"
        )
        for top in new:
            in_catalog = any(is_under(row[0], top) for row in rows if row[0])
            if not in_catalog and not await asyncio.to_thread(_exists, self._folder, top):
                raise UnknownRestriction(
                    f'The restricted path "{top}" matches nothing in {self._folder} and never has. '
                    'Write it relative to that folder, as in "people/reviews", or create it.'
                )
        await set_state(self._db, MATCHED, [*matched, *new])


def _exists(folder: Path, top: str) -> bool:
    """Tells whether a restricted path exists on disk, matching names as a scope would.

    A link does not count: what it leads to has another path.
    """
    matches = [folder]
    for part in top.split("/"):
        try:
            inside = [entry for match in matches if match.is_dir() for entry in match.iterdir()]
        except OSError:
            return False
        matches = [
            entry for entry in inside if is_under(entry.name, part) and not entry.is_symlink()
        ]
    return bool(matches)
