"""Writes changes of the folder to the record. Each is one transaction and one revision."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from core.library.catalog import Catalog, raise_revision
from core.library.folder.restrictions import Restrictions
from core.library.folder.sync import rename_tracking
from core.library.folder.sync.disk_scan import FileState
from core.library.folder.sync.listeners import Listeners
from core.library.folder.sync.parsing import Parsed
from core.store.database import Database, Transaction


@dataclass
class CatalogUpdate:
    db: Transaction
    restrictions: Restrictions
    revision: int
    happened: bool = False
    loose: set[str] = field(default_factory=set)
    """Contents that may have lost their last document."""

    async def store(self, content: str, parsed: Parsed, reader: str) -> None:
        fields = {
            "title": parsed.title,
            "date": parsed.date and parsed.date.isoformat(),
            "pages": parsed.pages,
            "problem": parsed.problem,
            "revision": self.revision,
            "reader": reader,
            "passage_count": len(parsed.passages),
            "scans": len(parsed.scanned.scans) if parsed.scanned else 0,
            "credential": parsed.credential,
            "sketch": parsed.sketch,
        }
        names, marks = ", ".join(fields), ", ".join("?" * len(fields))
        await self.db.execute(
            f"INSERT INTO contents (hash, {names}) VALUES (?, {marks}) "
            f"ON CONFLICT DO UPDATE SET ({names}) = ({marks})",
            *(content, *fields.values(), *fields.values()),
        )
        await self.db.execute("DELETE FROM passages WHERE content = ?", content)
        await self.db.execute_many(
            "INSERT INTO passages (content, ordinal, page, locator, headings, text) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (
                (content, p.ordinal, p.page, p.locator, "\n".join(p.headings), p.text)
                for p in parsed.passages
            ),
        )
        self.happened = True

    async def place(self, path: str, version: FileState, content: str, before: int) -> None:
        """Makes a stored content the document at a path. See `on_arrival` for `before`."""
        old = await self.db.row("SELECT *, id AS document FROM documents WHERE path = ?", path)
        document, kept_under, revision = None, None, self.revision
        if old is None:
            sql = "DELETE FROM held_back WHERE path = ? RETURNING kept_under"
            kept_under = await self.db.value(sql, path)
            old = await rename_tracking.find(self.db, path, content)
            self.happened = True
        else:
            self.happened |= (old["content"], old["modified_ns"]) != (content, version.modified_ns)
        if old:
            document = old["document"]
            moved = self.restrictions.after_move(old["path"], old["kept_under"], path)
            kept_under = kept_under or moved
            await rename_tracking.cancel(self.db, document)
        if old and old["content"] == content:
            revision = old["revision"]
        else:
            if version.size and not kept_under:
                previous = old["content"] if old else ""
                kept_under = await self.restrictions.on_arrival(
                    self.db, path, content, previous, before
                )
            if old:
                await self._let_go(old["path"], old["kept_under"], old["content"])
            elif not kept_under:
                kept_under = await self.restrictions.of_neighbours(self.db, path)
        await self.db.execute(
            "INSERT INTO documents (id, path, content, size, modified_ns, changed_ns, kept_under, "
            "revision) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE SET "
            "(path, content, size, modified_ns, changed_ns, kept_under, revision) "
            "= (?2, ?3, ?4, ?5, ?6, ?7, ?8)",
            *(document, path, content, *version, kept_under, revision),
        )

    async def hold_back(
        self, path: str, version: FileState, cause: str, content: str, reader: str
    ) -> None:
        await rename_tracking.note(self.db, path)
        kept_under = await self._remove_document(path)
        kept_under = kept_under or await self.restrictions.of_neighbours(self.db, path)
        old = await self.db.value("SELECT cause FROM held_back WHERE path = ?", path)
        self.happened |= old != cause
        await self.db.execute(
            "INSERT INTO held_back VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE "
            "SET (cause, content, reader, size, modified_ns, changed_ns) "
            "= (?2, ?3, ?4, ?5, ?6, ?7)",
            *(path, cause, content, reader, *version, kept_under),
        )

    async def move(self, old: str, new: str) -> None:
        """On the word of size and time alone, so the bytes are still to be checked."""
        for table in ("documents", "held_back"):
            if row := await self.db.row(f"SELECT * FROM {table} WHERE path = ?", old):
                moved = await self.db.execute(
                    f"UPDATE OR IGNORE {table} SET path = ?, kept_under = ?, changed_ns = 0 "
                    "WHERE path = ? RETURNING 1",
                    *(new, self.restrictions.after_move(old, row["kept_under"], new), old),
                )
                self.happened |= bool(moved)

    async def remove(self, path: str) -> None:
        await self._remove_document(path)
        if await self.db.execute("DELETE FROM held_back WHERE path = ? RETURNING 1", path):
            self.happened = True

    async def _remove_document(self, path: str) -> str | None:
        """Returns what it was kept under."""
        for row in await self.db.execute("DELETE FROM documents WHERE path = ? RETURNING *", path):
            await self._let_go(path, row["kept_under"], row["content"])
            self.happened = True
            return str(row["kept_under"]) if row["kept_under"] else None
        return None

    async def _let_go(self, path: str, kept_under: str | None, content: str) -> None:
        await self.restrictions.remember(self.db, path, kept_under, content)
        self.loose.add(content)


@dataclass
class CatalogWriter:
    db: Database
    restrictions: Restrictions
    listeners: Listeners
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from a last look at the disk until that is written. No transaction waits for a disk."""

    @asynccontextmanager
    async def change(self) -> AsyncIterator[CatalogUpdate]:
        async with self.db.transaction() as db:
            change = CatalogUpdate(db, self.restrictions, await Catalog(db).revision() + 1)
            yield change
            await db.execute_many(
                "DELETE FROM contents WHERE hash = ?1 "
                "AND NOT EXISTS (SELECT 1 FROM documents WHERE content = ?1)",
                [(content,) for content in change.loose],
            )
            if change.happened:
                await raise_revision(db)
        if change.happened:
            self.listeners.announce()
