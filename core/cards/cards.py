"""Cards as they are stored: one rule each, its evidence and its audit trail."""

import sqlite3
import time
from dataclasses import dataclass
from typing import Literal

from core.access import OPEN
from core.cards.reach import Reach, dump_reach, load_reach
from core.memory.cache.same_question import wording
from core.store.database import Queries

Status = Literal["candidate", "confirmed", "rejected", "retired"]
Relation = Literal["", "opposite", "supersedes"]
LONGEST_RULE = 400
BY_HAND = "proposal"
CARDS = f"""
    SELECT * FROM (
        SELECT c.*, count(o.card) AS observations, count(DISTINCT o.person) AS people,
            max(c.changed_at, coalesce(max(o.at), 0)) AS seen_at,
            total(o.signal = '{BY_HAND}') > 0 AS is_by_hand
        FROM cards c LEFT JOIN observations o ON o.card = c.id GROUP BY c.id
    )
"""


@dataclass(frozen=True, slots=True)
class Card:
    id: int
    text: str
    status: Status
    observations: int
    """A session counts once."""
    people: int
    """How many different people those came from."""
    seen_at: float
    """When it was last observed, or got its status."""
    is_by_hand: bool
    is_posted: bool
    other: int | None
    relation: Relation
    """To the other card."""
    reach: Reach


@dataclass(frozen=True, slots=True)
class Observation:
    session: str | None
    person: str | None
    trace: int | None
    signal: str


@dataclass(frozen=True, slots=True)
class Actor:
    """A person's decision, or else a cause."""

    person: str = ""
    name: str = ""
    cause: str = ""


@dataclass(frozen=True, slots=True)
class StatusChange:
    id: int
    at: float
    status: Status
    why: Actor


async def select(db: Queries, where: str = "ORDER BY id", *values: object) -> list[Card]:
    return [_as_card(row) for row in await db.rows(f"{CARDS} {where}", *values)]


async def get(db: Queries, card: int | None) -> Card | None:
    return next(iter(await select(db, "WHERE id = ?", card)), None)


async def worded(db: Queries, text: str) -> list[Card]:
    """Places that do not hear each other can each have a card in the same words."""
    return await select(db, "WHERE wording = ? ORDER BY id", wording(text))


async def confirmed(db: Queries) -> list[Card]:
    return await select(db, "WHERE status = 'confirmed' ORDER BY id")


async def waiting(db: Queries) -> list[Card]:
    """The candidates, in the order in which they deserve an approver's time."""
    order = "is_by_hand DESC, people DESC, observations DESC, id"
    return await select(db, f"WHERE status = 'candidate' ORDER BY {order}")


async def proposed_by(db: Queries, person: str) -> int:
    """How many of their proposals still wait."""
    sql = (
        "SELECT count(*) FROM observations JOIN cards ON id = card "
        "WHERE person = ? AND signal = ? AND status = 'candidate'"
    )
    return int(await db.value(sql, person, BY_HAND))


async def add(
    db: Queries,
    text: str,
    reach: Reach,
    why: Actor,
    other: int | None = None,
    relation: Relation = "",
) -> int:
    rows = await db.execute(
        "INSERT INTO cards (text, wording, other, relation, created_at, changed_at, reach) "
        "VALUES (?, ?, (SELECT id FROM cards WHERE id = ?), ?, ?5, ?5, ?) RETURNING id",
        *(text, wording(text), other, relation, time.time(), dump_reach(reach)),
    )
    await set_status(db, rows[0]["id"], "candidate", why)
    return int(rows[0]["id"])


async def set_status(db: Queries, card: int, status: Status, why: Actor) -> None:
    now = time.time()
    sql = "UPDATE cards SET status = ?, changed_at = ?, is_posted = 0 WHERE id = ?"
    await db.execute(sql, status, now, card)
    await db.execute(
        "INSERT INTO card_changes VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        *(card, now, status, why.cause, why.person, why.name),
    )


async def set_reach(db: Queries, card: int, reach: Reach) -> None:
    await db.execute("UPDATE cards SET reach = ? WHERE id = ?", dump_reach(reach), card)


async def mark_posted(db: Queries, card: int) -> None:
    await db.execute("UPDATE cards SET is_posted = 1 WHERE id = ?", card)


async def status_changes(db: Queries, card: int) -> list[StatusChange]:
    rows = await db.rows("SELECT * FROM card_changes WHERE card = ? ORDER BY id", card)
    return [
        StatusChange(r["id"], r["at"], r["status"], Actor(r["person"], r["name"], r["cause"]))
        for r in rows
    ]


async def observe(db: Queries, card: int, seen: Observation) -> None:
    await db.execute(
        "INSERT INTO observations VALUES (?, ?, ?, (SELECT id FROM traces WHERE id = ?), ?, ?) "
        "ON CONFLICT DO UPDATE SET at = excluded.at, trace = coalesce(excluded.trace, trace)",
        *(card, seen.session, seen.person, seen.trace, seen.signal, time.time()),
    )


async def evidence(db: Queries, card: int) -> list[Observation]:
    """Newest first."""
    sql = "SELECT session, person, trace, signal FROM observations WHERE card = ? ORDER BY at DESC"
    return [Observation(*row) for row in await db.rows(sql, card)]


async def erase(db: Queries, person: str) -> list[int]:
    """Returns the cards that they had a part in. Their decisions stay, under nobody's name."""
    sql = "UPDATE card_changes SET person = '', name = '' WHERE person = ? RETURNING card"
    rows = await db.execute(sql, person)
    rows += await db.execute("DELETE FROM observations WHERE person = ? RETURNING card", person)
    return sorted({row["card"] for row in rows})


async def remove(db: Queries, card: int) -> None:
    await db.execute("DELETE FROM cards WHERE id = ?", card)


async def prune(db: Queries, before: float) -> None:
    await db.execute("UPDATE observations SET session = NULL, person = NULL WHERE at < ?", before)
    await db.execute(
        "DELETE FROM cards WHERE status = 'retired' AND changed_at < ? "
        "AND json_extract(reach, '$.audience') != ?",
        *(before, OPEN),
    )


def _as_card(row: sqlite3.Row) -> Card:
    return Card(
        id=row["id"],
        text=row["text"],
        status=row["status"],
        observations=row["observations"],
        people=row["people"],
        seen_at=row["seen_at"],
        is_by_hand=bool(row["is_by_hand"]),
        is_posted=bool(row["is_posted"]),
        other=row["other"],
        relation=row["relation"] if row["other"] else "",
        reach=load_reach(row["reach"]),
    )
