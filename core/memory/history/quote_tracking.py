"""Follows the quotes behind claims and replies through each change of the folder.

Reads check their own evidence, so nothing waits for this. It keeps those checks cheap, deletes
claims whose text was edited away, and finds the replies that need a remark.
"""

import sqlite3
from collections.abc import Iterable

from core.access import Scope
from core.library.documents import Evidence, Hit
from core.memory.evidence import locate_all
from core.store.database import Database, Queries

PAGE = 200
READING = "coalesce(c.hash || ':' || c.revision, '')"
BEHIND = f"""
    SELECT q.*, c.hash AS content_now, {READING} AS reading_now
    FROM quotes q LEFT JOIN documents d ON d.id = q.document
    LEFT JOIN contents c ON c.hash = coalesce(d.content, q.content)
    WHERE q.id > ? AND q.reading != {READING} ORDER BY q.id LIMIT {PAGE}
"""
STANDING = """
    UPDATE replies SET standing = iif(
        EXISTS (SELECT 1 FROM quotes WHERE reply = ?1 AND is_lost), 'outdated', ''
    ) WHERE trace = ?1 AND standing IN ('', 'outdated')
"""


async def add(
    db: Queries, evidence: Iterable[Evidence], claim: int | None = None, reply: int | None = None
) -> None:
    for one in dict.fromkeys(evidence):
        await db.execute(
            "INSERT INTO quotes (claim, reply, document, content, ordinal, quote, reading) "
            "VALUES (?, ?, ?, ?, ?, ?, "
            f"coalesce((SELECT {READING} FROM contents c WHERE hash = ?4), 'unchecked'))",
            *(claim, reply, one.document, one.content, one.ordinal, one.quote),
        )


def as_evidence(row: sqlite3.Row) -> Evidence:
    return Evidence(row["document"], row["content"], row["ordinal"], row["quote"])


async def follow(db: Database) -> None:
    after = 0
    while rows := await db.rows(BEHIND, after):
        found = await locate_all(db, Scope(), map(as_evidence, rows))
        async with db.transaction() as tx:
            for row in rows:
                await _note(tx, row, found.get(as_evidence(row)))
            await tx.execute_many(STANDING, {(row["reply"],) for row in rows})
        after = rows[-1]["id"]


async def _note(db: Queries, row: sqlite3.Row, hit: Hit | None) -> None:
    if hit is None and row["content_now"] and row["claim"]:
        await db.execute("DELETE FROM claims WHERE id = ?", row["claim"])
    elif hit is None and row["content_now"] == row["content"]:
        # A new parser words the same bytes differently. That is no change, but the trail ends.
        await db.execute("DELETE FROM quotes WHERE id = ?", row["id"])
    else:
        # A document that is gone may be on its way to another path, so its claims stay for now.
        content, ordinal = row["content"], row["ordinal"]
        if hit:
            content, ordinal = hit.document.content, hit.passage.ordinal
        await db.execute(
            "UPDATE quotes SET content = ?, ordinal = ?, reading = ?, is_lost = ? WHERE id = ?",
            *(content, ordinal, row["reading_now"], hit is None, row["id"]),
        )
