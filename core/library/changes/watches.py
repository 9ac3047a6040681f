"""Stores who wants to hear of changes to which document or folder, and how far they have heard."""

import time
from dataclasses import dataclass

from core.store.database import Queries

SELECT = """
    SELECT w.id, person, coalesce(d.path, w.path) AS path, w.document, d.kept_under, told, told_at
    FROM watches w LEFT JOIN documents d ON d.id = w.document
"""


@dataclass(frozen=True, slots=True)
class Watch:
    """One person's wish to hear of changes."""

    id: int
    person: str
    path: str
    """A folder, a document as it is named now, or "" for everything."""
    document: int | None
    """Set for a single document, which is followed when it is renamed."""
    kept_under: str | None
    told: int
    """The last entry of the record that has been dealt with."""
    told_at: float
    """When its last message was written."""


async def add(db: Queries, person: str, path: str, document: int | None) -> None:
    """Starts a watch from the present moment, unless the person has it already."""
    if not any(watch.path == path for watch in await of_person(db, person)):
        sql = "INSERT INTO watches (person, path, document, told) VALUES (?, ?, ?, ?)"
        await db.execute(sql, person, path, document, await last_entry(db))


async def of_person(db: Queries, person: str) -> list[Watch]:
    rows = await db.rows(f"{SELECT} WHERE person = ? ORDER BY w.id", person)
    return [Watch(*row) for row in rows]


async def due(db: Queries, changed_before: float, told_before: float) -> list[Watch]:
    """Returns the watches with a change that has waited long enough, and no recent message."""
    rows = await db.rows(
        f"{SELECT} WHERE told_at <= ? "
        "AND (SELECT at FROM changes c WHERE c.id > told ORDER BY c.id LIMIT 1) <= ?",
        told_before,
        changed_before,
    )
    return [Watch(*row) for row in rows]


async def last_entry(db: Queries) -> int:
    """Returns the id of the latest entry in the record of changes."""
    return int(await db.value("SELECT coalesce(max(id), 0) FROM changes"))


async def advance(db: Queries, watch: Watch, entry: int, has_told: bool) -> bool:
    """Notes that a watch is dealt with up to an entry. Returns False if it has ended meanwhile."""
    sql = "UPDATE watches SET told = ?, told_at = ?, path = ? WHERE id = ? RETURNING 1"
    told_at = time.time() if has_told else watch.told_at
    return bool(await db.execute(sql, entry, told_at, watch.path, watch.id))


async def end(db: Queries, watch: Watch) -> None:
    await db.execute("DELETE FROM watches WHERE id = ?", watch.id)


async def erase(db: Queries, person: str) -> None:
    """Ends all of a person's watches."""
    await db.execute("DELETE FROM watches WHERE person = ?", person)
