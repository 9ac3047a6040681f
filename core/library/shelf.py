"""Reads documents and passages from the record, within a scope."""

import datetime
import sqlite3
from collections.abc import Sequence

from core.access import Scope
from core.library.documents import Document, Evidence, Hit, Passage
from core.store.database import Queries
from core.store.state import get_state, set_state

REVISION = "folder.revision"
DOCUMENTS = """
    SELECT d.*, c.title, c.date, c.pages, c.problem
    FROM documents d JOIN contents c ON c.hash = d.content
"""


class Shelf:
    def __init__(self, db: Queries) -> None:
        self._db = db

    async def revision(self) -> int:
        """Grows in the transaction that records any change to the folder."""
        return int(await get_state(self._db, REVISION, 0))

    async def documents(self, scope: Scope) -> list[Document]:
        return await self._documents(scope, "ORDER BY d.path")

    async def document(self, scope: Scope, path: str) -> Document | None:
        return next(iter(await self._documents(scope, "WHERE d.path = ?", path)), None)

    async def documents_by_id(self, scope: Scope, ids: Sequence[int]) -> list[Document]:
        where = "WHERE d.id IN (SELECT value FROM json_each(?))"
        return await self._documents(scope, where, str(list(ids)))

    async def kept(self, scope: Scope) -> list[Document]:
        """Those that have left a restricted path."""
        return await self._documents(scope, "WHERE d.kept_under IS NOT NULL ORDER BY d.path")

    async def passages(
        self, scope: Scope, document: Document, pages: range | None = None
    ) -> list[Passage]:
        if not scope.sees(document.path, document.kept_under):
            return []
        where, bounds = (
            ("AND page >= ? AND page < ?", (pages.start, pages.stop)) if pages else ("", ())
        )
        sql = f"SELECT * FROM passages WHERE content = ? {where} ORDER BY ordinal"
        return [as_passage(row) for row in await self._db.rows(sql, document.content, *bounds)]

    async def locate(self, scope: Scope, evidence: Evidence) -> Hit | None:
        """Where the evidence stands now, or None if it has changed, gone or is out of scope."""
        for document in await self.documents_by_id(scope, [evidence.document]):
            if not evidence.quote and document.content != evidence.content:
                return None
            row = await self._db.row(
                "SELECT * FROM passages WHERE content = ? AND instr(text, ?) "
                "ORDER BY abs(ordinal - ?) LIMIT 1",
                *(document.content, evidence.quote, evidence.ordinal),
            )
            return None if row is None else Hit(document, as_passage(row))
        return None

    async def _documents(self, scope: Scope, where: str, *values: object) -> list[Document]:
        rows = await self._db.rows(f"{DOCUMENTS} {where}", *values)
        return [as_document(row) for row in rows if scope.sees(row["path"], row["kept_under"])]


async def raise_revision(db: Queries) -> None:
    await set_state(db, REVISION, await Shelf(db).revision() + 1)


def as_document(row: sqlite3.Row) -> Document:
    saved = datetime.datetime.fromtimestamp(row["modified_ns"] / 1e9, datetime.UTC).date()
    return Document(
        id=row["id"],
        path=row["path"],
        content=row["content"],
        title=row["title"],
        date=datetime.date.fromisoformat(row["date"]) if row["date"] else saved,
        pages=row["pages"],
        problem=row["problem"],
        kept_under=row["kept_under"],
        revision=row["revision"],
    )


def as_passage(row: sqlite3.Row) -> Passage:
    headings = tuple(row["headings"].splitlines())
    return Passage(row["ordinal"], row["page"], row["locator"], headings, row["text"])
