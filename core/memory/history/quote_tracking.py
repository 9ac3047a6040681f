"""Follows the quotes behind claims and replies through each change of the folder.

Reads check their own evidence, so nothing waits for this. It keeps those checks cheap, deletes
claims whose text was edited away, and finds the replies that need a remark.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from core.access import EVERYTHING
from core.library.catalog import Catalog, ContentRevision
from core.library.documents import Evidence, Hit
from core.memory.evidence import locate_all
from core.store.database import Database, Queries

PAGE = 200
BEHIND = f"""
    SELECT * FROM quotes WHERE id > ? AND (document, content, reading) IN (
        SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]')
        FROM json_each(?)
    ) ORDER BY id LIMIT {PAGE}
"""
STANDING = """
    UPDATE replies SET standing = iif(
        EXISTS (SELECT 1 FROM quotes WHERE reply = ?1 AND is_lost), 'outdated', ''
    ) WHERE trace = ?1 AND standing IN ('', 'outdated')
"""


async def add(
    db: Queries, evidence: Iterable[Evidence], claim: int | None = None, reply: int | None = None
) -> None:
    """Start following the quotes of one claim or one reply."""
    quotes = list(dict.fromkeys(evidence))
    if not quotes:
        return
    revisions = await Catalog(db).content_revisions({one.content for one in quotes})
    for one in quotes:
        reading = "unchecked"
        if one.content in revisions:
            reading = _reading(ContentRevision(one.content, revisions[one.content]))
        await db.execute(
            "INSERT INTO quotes (claim, reply, document, content, ordinal, quote, reading) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            claim,
            reply,
            one.document,
            one.content,
            one.ordinal,
            one.quote,
            reading,
        )


def as_evidence(row: sqlite3.Row) -> Evidence:
    """Convert a row of the table `quotes`."""
    return Evidence(row["document"], row["content"], row["ordinal"], row["quote"])


async def follow(db: Database) -> None:
    """Look again for each quote whose document has changed since it was last looked for."""
    readings = await db.rows("SELECT DISTINCT document, content, reading FROM quotes")
    changed = json.dumps([tuple(row) for row, _ in await _changed(db, readings)])
    after = 0
    while rows := await db.rows(BEHIND, after, changed):
        # The folder may have changed again while the earlier pages were checked.
        behind = await _changed(db, rows)
        found = await locate_all(db, EVERYTHING, [as_evidence(row) for row, _ in behind])
        async with db.transaction() as tx:
            for row, present in behind:
                hit = found.get(as_evidence(row))
                # The second pass may yet bring the quote back, and then this runs again.
                if hit or not (present and present.is_provisional):
                    await _update(tx, row, present, hit)
            await tx.execute_many(STANDING, {(row["reply"],) for row, _ in behind})
        after = rows[-1]["id"]


async def _changed(
    db: Queries, rows: Sequence[sqlite3.Row]
) -> list[tuple[sqlite3.Row, ContentRevision | None]]:
    """Return the rows whose `reading` is out of date, each with its document's present content."""
    contents = await Catalog(db).present_contents({(r["document"], r["content"]) for r in rows})
    changed = []
    for row in rows:
        present = contents.get((row["document"], row["content"]))
        if row["reading"] != _reading(present):
            changed.append((row, present))
    return changed


def _reading(present: ContentRevision | None) -> str:
    return f"{present.content}:{present.revision}" if present else ""


async def _update(
    db: Queries, row: sqlite3.Row, present: ContentRevision | None, hit: Hit | None
) -> None:
    """Store what became of one quote. `hit` is where it stands now, if anywhere."""
    if hit is None and present and row["claim"]:
        await db.execute("DELETE FROM claims WHERE id = ?", row["claim"])
    else:
        # A new parser may word the same bytes differently. That is no change.
        is_same = present is not None and present.content == row["content"]
        # A document that is gone may be on its way to another path, so its claims stay for now.
        document = row["document"]
        content = row["content"]
        ordinal = row["ordinal"]
        if hit and hit.document.is_history:
            # Its first reply takes a message out of its run and into a thread.
            document = hit.document.id
            present = ContentRevision(hit.document.content, hit.document.revision)
        if hit:
            content = hit.document.content
            ordinal = hit.passage.ordinal
        await db.execute(
            "UPDATE quotes SET document = ?, content = ?, ordinal = ?, reading = ?, is_lost = ? "
            "WHERE id = ?",
            document,
            content,
            ordinal,
            _reading(present),
            hit is None and not is_same,
            row["id"],
        )
