"""Keeps a document hidden after it has left a restricted path, or the path has lost its entry."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from core.access import Scope, is_same_path, is_under
from core.library.catalog import Catalog, raise_revision
from core.library.documents import Document, digest
from core.library.folder import rename_tracking, restricted_paths
from core.library.folder.change_listeners import Listeners
from core.library.folder.mount_check import why_missing
from core.library.folder.restricted_paths import MATCHED, Grants, RestrictedPath
from core.library.sources import MESSAGES, Folder, Sources
from core.library.sources.mirror import Mirror
from core.store.database import Database, Queries
from core.store.state import get_state, set_state

NEIGHBOURS = 200
"""How many of a folder's documents are asked whether they are kept."""


class UnknownRestriction(Exception):
    """A restricted path names nothing, so what it was meant to hide would be seen."""


class Restrictions:
    """Works out which documents stay restricted as files are moved, copied and renamed.

    A document that has left a restricted path is "kept under" that path until it is released.
    A path whose entry has left the settings is a "former" path, and stays restricted until then.
    """

    def __init__(
        self, db: Database, folder: Sources | Path, paths: Sequence[str], listeners: Listeners
    ) -> None:
        self._db, self._listeners = db, listeners
        self.sources = folder if isinstance(folder, Sources) else Sources(Folder("", folder))
        self._unrecorded: Grants | None = None
        """The settings' entries, while one of them has yet to match anything."""
        self._changing = asyncio.Lock()
        self._adopt(list(paths), [])

    def _adopt(self, listed: list[str], record: list[RestrictedPath]) -> None:
        self._listed = listed
        self.former = restricted_paths.unlisted(record, listed)
        self.paths = sorted({*listed, *(one.path for one in self.former)}, key=len, reverse=True)
        # An entry inside a former path names its documents, so that entry alone decides on them.
        lifted = {
            (one.path, inner)
            for one in self.former
            for inner in (*one.released, *listed)
            if is_under(inner, one.path)
        }
        self.open_scope = Scope(hidden=tuple(sorted(self.paths)), lifted=tuple(sorted(lifted)))
        """What everyone may see."""

    def _hide(self, paths: Iterable[str]) -> None:
        """Hides paths before they are recorded, since a write can wait for a lock or fail."""
        hidden = tuple(sorted({*self.open_scope.hidden, *paths}))
        self.open_scope = replace(self.open_scope, hidden=hidden)

    async def follow(self, grants: Grants) -> bool:
        """Takes the settings' entries, and what other processes have recorded or released.

        Returns whether the record had to be changed for them.
        """
        self._hide(grants)
        async with self._changing:
            # A misspelt path hid nothing, so nothing has to stay hidden when it is corrected.
            unmatched = await self._unmatched(list(grants))
            matched = {path: grants[path] for path in grants if path not in unmatched}
            stored = await restricted_paths.load(self._db)
            record = restricted_paths.updated(stored, matched)
            is_news = record != stored
            if is_news:
                async with self._db.transaction() as db:
                    record = restricted_paths.updated(await restricted_paths.load(db), matched)
                    await restricted_paths.store(db, record)
            self._adopt(list(grants), record)
            self._unrecorded = grants if unmatched else None
        return is_news

    async def announce_change(self) -> None:
        """Has all that is derived from the catalog looked at again, after `open_scope` changed."""
        async with self._db.transaction() as db:
            await raise_revision(db)
        self._listeners.announce()

    async def hold(self, path: str, like: str) -> None:
        """Restricts a path to the viewers of the restricted path `like`, until it is released."""
        async with self._changing:
            async with self._db.transaction() as db:
                record = await restricted_paths.load(db)
                if any(is_same_path(one.path, path) for one in record):
                    return
                viewers = next((one.viewers for one in record if one.path == like), ())
                record.append(RestrictedPath(path, viewers))
                await restricted_paths.store(db, record)
            self._adopt(self._listed, record)

    async def kept(self, scope: Scope) -> list[Document]:
        """Returns the documents that wait for release, each with the path that keeps it hidden."""
        catalog = Catalog(self._db)
        waiting = {d.id: d for d in await catalog.kept(scope) if self.over(d.kept_under or "")}
        tops = await self._in_former_paths(self._db)
        for document in await catalog.documents_by_id(scope, list(tops)) if tops else ():
            waiting.setdefault(document.id, replace(document, kept_under=tops[document.id]))
        return sorted(waiting.values(), key=lambda document: document.path)

    async def release(self, path: str) -> list[Document]:
        """Releases and returns the waiting documents at or below `path`, or that came from it."""
        path = path.strip().strip("/")
        async with self._changing:
            released = [
                document
                for document in await self.kept(Scope())
                if is_under(document.path, path) or is_under(document.kept_under or "", path)
            ]
            if not (released or any(is_under(one.path, path) for one in self.former)):
                return []
            async with self._db.transaction() as db:
                for document in released:
                    sql = "UPDATE documents SET kept_under = NULL WHERE id = ?"
                    await db.execute(sql, document.id)
                    sql = "DELETE FROM restricted_bytes WHERE digest = ?"
                    await db.execute(sql, digest(document.content))
                record = await restricted_paths.load(db)
                former = restricted_paths.unlisted(record, self._listed)
                record = [one for one in record if one not in former]
                record += restricted_paths.after_release(former, path)
                await restricted_paths.store(db, record)
                await raise_revision(db)
            self._adopt(self._listed, record)
        self._listeners.announce()
        return released

    async def _in_former_paths(self, db: Queries) -> dict[int, str]:
        """Returns the former path that hides each document which still lies in one, by id."""
        if not self.former:
            return {}
        scope, tops = self.open_scope, [one.path for one in self.former]
        rows = await db.rows("SELECT id, path FROM documents")
        return await asyncio.to_thread(
            lambda: {id: top for id, path in rows for top in tops if scope.hides(top, path)}
        )

    async def hidden_paths(self) -> list[str]:
        """Returns the path of each restricted document."""
        sql = "SELECT path, kept_under FROM documents WHERE path NOT GLOB ? || '/*'"
        rows = await self._db.rows(sql, MESSAGES)
        return await asyncio.to_thread(lambda: [row["path"] for row in rows if self.over(*row)])

    async def viewers(self, db: Queries) -> dict[str, tuple[str, ...]]:
        """Returns the channels, people and groups who see each restricted path."""
        if not self.paths:
            return {}
        recorded = {one.path: one.viewers for one in await restricted_paths.load(db)}
        return {top: recorded.get(top, ()) for top in self.paths}

    def over(self, path: str, kept_under: str | None = None) -> str | None:
        """Returns the innermost restricted path that a document counts as in, or None."""
        for location in (kept_under, path):
            for top in self.paths:
                if location and self.open_scope.hides(top, location):
                    return top
        return None

    def after_move(self, old: str, kept_under: str | None, new: str) -> str | None:
        """Returns what a document is kept under once it has moved from `old` to `new`."""
        top = self.over(old, kept_under)
        return None if top is None or self.open_scope.hides(top, new) else top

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

    async def check(self, paths: Sequence[str] | None = None) -> None:
        """Raises `UnknownRestriction` unless each path matches something now or once did.

        The default is the paths that the settings list. One in a further folder that is missing
        is passed over, and `check_folder` keeps that folder out of the index until it matches.
        """
        for top in await self._unmatched(self._listed if paths is None else paths):
            folder = self._folder_of(top)
            if not (folder.name and await why_missing(self._db, folder)):
                raise _unknown(top, folder)

    async def check_folder(self, folder: Folder) -> None:
        """Raises `UnknownRestriction` unless each path in a further folder matches something."""
        tops = [top for top in self._listed if folder.name and is_under(top, folder.name)]
        if not tops:
            return
        if unmatched := await self._unmatched(tops):
            raise _unknown(unmatched[0], folder)
        if self._unrecorded:
            await self.follow(self._unrecorded)

    def _folder_of(self, top: str) -> Folder:
        """Returns the folder in which a restricted path lies, matching names as a scope would."""
        named = (folder for folder in self.sources.named if is_under(top, folder.name))
        return next(named, self.sources.main)

    async def _unmatched(self, paths: Sequence[str]) -> list[str]:
        """Returns the paths that have never matched anything, and notes that the others have."""
        matched = await get_state(self._db, MATCHED, [])
        new = [top for top in paths if top not in matched]
        if not new:
            return []
        rows = await self._db.rows(
            "SELECT path FROM documents WHERE path NOT GLOB ? || '/*' "
            "UNION SELECT kept_under FROM documents",
            MESSAGES,
        )
        # Asked first, since a share that hangs would hold up the look at its files for good.
        named = {self._folder_of(top) for top in new} - {self.sources.main}
        missing = {folder for folder in named if await why_missing(self._db, folder)}

        def matches(top: str) -> bool:
            folder = self._folder_of(top)
            inner = top.partition("/")[2] if folder.name else top
            is_whole_folder = bool(folder.name) and not inner
            if is_whole_folder or (folder not in missing and _exists(folder.root, inner)):
                return True
            return any(is_under(row[0], top) for row in rows if row[0])

        found = await asyncio.to_thread(lambda: [top for top in new if matches(top)])
        if found:
            self._hide(found)
            async with self._db.transaction() as db:
                # Stored first, since a home with no record makes one from the matched paths.
                await restricted_paths.store(db, await restricted_paths.load(db))
                await set_state(db, MATCHED, [*matched, *found])
        return [top for top in new if top not in found]


def _unknown(top: str, folder: Folder) -> UnknownRestriction:
    if folder.name:
        where, advice = f'"{folder.name}"', f'Write it as in "{folder.name}/reviews"'
        if isinstance(folder, Mirror):
            advice += ", run `threadlore index` if it is new on the drive"
    else:
        where, advice = str(folder.root), 'Write it relative to that folder, as in "people/reviews"'
    return UnknownRestriction(
        f'The restricted path "{top}" matches nothing in {where} and never has. '
        f"{advice}, or create it."
    )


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
