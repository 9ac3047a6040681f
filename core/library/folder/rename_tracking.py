"""Recognises a document that has gone from one path when it turns up at another."""

import json
import sqlite3
import time
from pathlib import PurePosixPath

from core.library.documents import digest
from core.store.database import Queries, Transaction

SECONDS = 600
"""How long a document is waited for."""
CANDIDATES = 20


async def note(db: Transaction, path: str) -> None:
    """Remembers the document at a path as vanished, with the clues by which to know it again."""
    row = await db.row(
        "SELECT d.*, c.sketch FROM documents d JOIN contents c ON c.hash = d.content "
        "WHERE d.path = ?",
        path,
    )
    if row is None:
        return
    await cancel(db, row["id"])
    await db.execute(
        "INSERT INTO departures VALUES (?, ?, ?, ?, ?, ?)",
        row["id"],
        path,
        row["content"],
        row["kept_under"],
        row["revision"],
        time.time(),
    )
    clues = [*_exact(path, row["content"]), _name(path), *row["sketch"].split()]
    await db.execute(
        "INSERT INTO departure_marks SELECT value, ? FROM json_each(?)",
        row["id"],
        json.dumps(clues),
    )


async def cancel(db: Queries, document: int) -> None:
    """Stops waiting for a document to turn up."""
    await db.execute("DELETE FROM departures WHERE document = ?", document)


async def find(db: Queries, path: str, content: str) -> sqlite3.Row | None:
    """Returns the vanished document that a new file most probably is, or None.

    That is the one with this path, else these bytes, else most of this text, else this name.
    """
    if not await db.row("SELECT 1 FROM departures"):
        return None
    same_path, same_bytes = _exact(path, content)
    rows = (
        await _with_clues(db, [same_path])
        or await _with_clues(db, [same_bytes])
        or await resembling(db, content)
        or await _with_clues(db, [_name(path)])
    )
    return max(rows, key=lambda row: _shared_ending(row["path"], path), default=None)


async def resembling(db: Queries, content: str) -> list[sqlite3.Row]:
    """Returns the vanished documents that share most of their text with a content."""
    sketch = await db.value("SELECT sketch FROM contents WHERE hash = ?", content)
    return await _with_clues(db, sketch.split()) if sketch else []


async def forget(db: Queries, scanned_at: float) -> None:
    """Stops waiting for the documents that vanished long ago.

    Call it only after a scan of the whole folder, so that a crash cannot cut the wait short.
    """
    await db.execute("DELETE FROM departures WHERE noted_at < ?", scanned_at - SECONDS)


async def _with_clues(db: Queries, clues: list[str]) -> list[sqlite3.Row]:
    """Returns the vanished documents that have at least half of the clues."""
    return await db.rows(
        "SELECT d.* FROM departure_marks m JOIN departures d USING (document) "
        "WHERE m.mark IN (SELECT value FROM json_each(?)) "
        "GROUP BY document HAVING 2 * count(*) >= ? ORDER BY count(*) DESC LIMIT ?",
        json.dumps(clues),
        len(clues),
        CANDIDATES,
    )


def _exact(path: str, content: str) -> list[str]:
    return [f"path {path}", f"bytes {digest(content)}"]


def _name(path: str) -> str:
    return f"name {PurePosixPath(path).name.lower()}"


def _shared_ending(one: str, other: str) -> int:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return sum(1 for ours, theirs in pairs if ours == theirs)
