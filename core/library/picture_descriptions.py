"""Stores a model's lines on the pictures of Office files, and has them indexed.

A description lies beside the passage that marks its picture, never in its text. So search finds
the passage by it, and nothing can quote it.
"""

import sqlite3
from dataclasses import dataclass

from core.access import Scope
from core.library.catalog import Catalog
from core.library.documents import Document
from core.library.folder.sync.catalog_writer import CatalogUpdate, CatalogWriter
from core.library.picture_marks import picture_numbers
from core.library.picture_views import may_hold_pictures
from core.library.search.engine import SearchEngine

UNDESCRIBED = "description IS NULL AND instr(text, '⟦picture ')"
"""Worded as the index `passages_undescribed` is, which makes these passages quick to find."""


@dataclass(frozen=True, slots=True)
class PictureDescriptions:
    """Finds the pictures that lack a description, and takes in those that were written."""

    writer: CatalogWriter
    search: SearchEngine
    waits_for_ocr: bool
    """OCR may yet find a credential in a picture, which must then reach no model."""

    async def waiting(self, scope: Scope) -> list[Document]:
        """Returns a document in scope for each content whose passages lack their descriptions."""
        rows = await self.writer.db.rows(
            "SELECT d.id FROM documents d JOIN contents c ON c.hash = d.content "
            f"WHERE c.hash IN (SELECT content FROM passages WHERE {UNDESCRIBED}) "
            "AND (c.scans = 0 OR NOT ?)",
            self.waits_for_ocr,
        )
        found = await Catalog(self.writer.db).documents_by_id(scope, [row["id"] for row in rows])
        return list({d.content: d for d in found if may_hold_pictures(d.path)}.values())

    async def missing(self, content: str) -> list[int]:
        """Returns the numbers of a content's pictures that have not been described."""
        db = self.writer.db
        rows = await db.rows(
            f"SELECT text FROM passages WHERE content = ? AND {UNDESCRIBED}", content
        )
        known = await db.rows("SELECT number FROM picture_descriptions WHERE content = ?", content)
        marked = picture_numbers("\n".join(row["text"] for row in rows))
        return sorted(set(marked) - {row["number"] for row in known})

    async def store(self, content: str, number: int, text: str) -> None:
        """Stores one description, unless its content has gone meanwhile."""
        await self.writer.db.execute(
            "INSERT OR IGNORE INTO picture_descriptions SELECT hash, ?, ? FROM contents "
            "WHERE hash = ?",
            number,
            text,
            content,
        )

    async def index(self, content: str) -> None:
        """Puts a content's stored descriptions beside its passages, and into the indexes."""
        async with self.writer.lock, self.writer.update() as update:
            rows = await update.db.rows(
                "SELECT number, text FROM picture_descriptions WHERE content = ? AND text != ''",
                content,
            )
            texts = {row["number"]: row["text"] for row in rows}
            sql = f"SELECT id, text FROM passages WHERE content = ? AND {UNDESCRIBED}"
            described = [
                (_lines(row, texts), row["id"]) for row in await update.db.rows(sql, content)
            ]
            await update.db.execute_many(
                "UPDATE passages SET description = ? WHERE id = ?", described
            )
            if any(description for description, _ in described):
                await _renew(update, content)
        await self.search.sync_keywords()


def _lines(passage: sqlite3.Row, texts: dict[int, str]) -> str:
    return "\n".join(texts[n] for n in picture_numbers(passage["text"]) if n in texts)


async def _renew(update: CatalogUpdate, content: str) -> None:
    """Writes a content's passages again, since the indexes take in only those with new ids."""
    deleted = await update.db.execute("DELETE FROM passages WHERE content = ? RETURNING *", content)
    columns = [name for name in dict(deleted[0]) if name != "id"]
    await update.db.execute_many(
        f"INSERT INTO passages ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
        [[row[name] for name in columns] for row in sorted(deleted, key=lambda r: r["ordinal"])],
    )
    sql = "UPDATE contents SET revision = ? WHERE hash = ?"
    await update.db.execute(sql, update.revision, content)
    update.changed = True
