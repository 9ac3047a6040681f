"""Reads documents and passages from the record, within a scope."""

import asyncio
import datetime
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

from core.access import Scope
from core.library.documents import Document, Evidence, Hit, Passage, Section
from core.library.name_lookup import meant_by
from core.library.quote_matching import holder_of
from core.store.database import Queries
from core.store.state import get_state, set_state

REVISION = "folder.revision"
OPENING = 80
DOCUMENTS = """
    SELECT d.*, c.title, c.date, c.pages, c.problem
    FROM documents d JOIN contents c ON c.hash = d.content
"""


class Catalog:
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

    async def find(self, scope: Scope, name: str) -> list[Document]:
        """The documents meant by a loosely written path, file name, title or folder."""
        if exact := await self.document(scope, name.encode(errors="replace").decode()):
            return [exact]
        return await asyncio.to_thread(meant_by, name, await self.documents(scope))

    async def outline(self, scope: Scope, document: Document) -> list[Section]:
        passages = await self.passages(scope, document)
        return [_section(list(run)) for _, run in groupby(passages, lambda p: p.headings or p.page)]

    async def locate(self, scope: Scope, evidence: Evidence) -> Hit | None:
        """Where the evidence stands now, or None if it has changed, gone or is out of scope.

        A copy stands in for a document that is gone, but not for one that was edited.
        """
        documents = await self.documents_by_id(scope, [evidence.document]) or await self._documents(
            scope, "WHERE d.content = ? ORDER BY d.id", evidence.content
        )
        if not documents:
            return None
        document = documents[0]
        if document.content == evidence.content:
            row = await self._db.row(
                "SELECT * FROM passages WHERE content = ? AND ordinal = ? AND instr(text, ?)",
                *(document.content, evidence.ordinal, evidence.quote),
            )
            if row:
                return Hit(document, as_passage(row))
        elif not evidence.quote:
            return None
        passages = await self.passages(scope, document)
        passage = await asyncio.to_thread(holder_of, evidence.quote, passages, evidence.ordinal)
        return Hit(document, passage) if passage else None

    async def _documents(self, scope: Scope, where: str, *values: object) -> list[Document]:
        rows = await self._db.rows(f"{DOCUMENTS} {where}", *values)
        return [as_document(row) for row in rows if scope.sees(row["path"], row["kept_under"])]


async def raise_revision(db: Queries) -> None:
    await set_state(db, REVISION, await Catalog(db).revision() + 1)


def read_passages(database: Path, contents: Sequence[str]) -> Iterator[tuple[int, Passage]]:
    """Yield the passages of each content in order, each with the content's position in `contents`.

    This blocks and opens its own read-only connection, so it suits a worker process. It takes no
    scope: pass only the contents of documents that the reader may see.
    """
    sql = "SELECT * FROM passages WHERE content = ? ORDER BY ordinal"
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        for position, content in enumerate(contents):
            for row in connection.execute(sql, [content]):
                yield position, as_passage(row)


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


def _section(passages: list[Passage]) -> Section:
    first, last = passages[0], passages[-1]
    lines = [line for line in first.text.splitlines() if line not in first.headings]
    return Section(
        headings=first.headings,
        locator=first.locator,
        ordinals=range(first.ordinal, last.ordinal + 1),
        pages=range(first.page, last.page + 1) if first.page and last.page else None,
        characters=sum(len(passage.text) for passage in passages),
        opening=" ".join(lines)[:OPENING],
    )
