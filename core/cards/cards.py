"""Stores cards: one rule each, its evidence and its audit trail."""

import sqlite3
import time
from dataclasses import dataclass
from typing import Literal

from core.access import OPEN
from core.cards.reach import Reach, dump_reach, load_reach
from core.chat.normalized_text import wording
from core.store.database import Queries

Status = Literal["candidate", "confirmed", "rejected", "retired"]
"""As it is stored and given in JSON. `confirmed` is the status of an approved card."""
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
    """The numbered record of a rule, with its status and a count of its evidence."""

    id: int
    text: str
    status: Status
    observations: int
    """How often the rule was observed. A session counts once."""
    people: int
    """How many different people those came from."""
    seen_at: float
    """When it was last observed, or got its status."""
    is_by_hand: bool
    is_posted: bool
    other: int | None
    relation: Relation
    """Its relation to the card `other`."""
    reach: Reach


@dataclass(frozen=True, slots=True)
class Observation:
    """One occasion on which a rule was proposed or mined. Retention blanks who and where."""

    session: str | None
    person: str | None
    trace: int | None
    signal: str


@dataclass(frozen=True, slots=True)
class Actor:
    """Who changed a card's status: a person, or else the bot for the stated `cause`."""

    person: str = ""
    name: str = ""
    cause: str = ""


@dataclass(frozen=True, slots=True)
class StatusChange:
    """One entry in a card's audit trail."""

    id: int
    at: float
    status: Status
    why: Actor
    is_expiry: bool = False
    """The card was retired only because it had waited too long."""


async def every(db: Queries) -> list[Card]:
    """Return all cards, oldest first."""
    return await _select(db, "ORDER BY id")


async def get(db: Queries, card: int | None) -> Card | None:
    found = await _select(db, "WHERE id = ?", card)
    return found[0] if found else None


async def related_to(db: Queries, card: Card) -> list[Card]:
    """Return the cards that this one opposes or supersedes, and those that do so to it."""
    return await _select(db, "WHERE id = ? OR other = ? ORDER BY id", card.other, card.id)


async def any_ever_approved(db: Queries) -> bool:
    """Tell whether any card is approved or once was."""
    return await db.row("SELECT 1 FROM card_changes WHERE status = 'confirmed'") is not None


async def worded(db: Queries, text: str) -> list[Card]:
    """Return the cards in these words. Places that do not hear each other can each have one."""
    return await _select(db, "WHERE wording = ? ORDER BY id", wording(text))


async def approved(db: Queries) -> list[Card]:
    """Return the approved cards, oldest first."""
    return await _select(db, "WHERE status = 'confirmed' ORDER BY id")


async def waiting(db: Queries) -> list[Card]:
    """Return the candidates, in the order in which they deserve an approver's time."""
    order = "is_by_hand DESC, people DESC, observations DESC, id"
    return await _select(db, f"WHERE status = 'candidate' ORDER BY {order}")


async def proposed_by(db: Queries, person: str) -> int:
    """Count a person's proposals that still wait."""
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
    """Store a new candidate, and return its id."""
    rows = await db.execute(
        "INSERT INTO cards (text, wording, other, relation, created_at, changed_at, reach) "
        "VALUES (?, ?, (SELECT id FROM cards WHERE id = ?), ?, ?5, ?5, ?) RETURNING id",
        text,
        wording(text),
        other,
        relation,
        time.time(),
        dump_reach(reach),
    )
    await set_status(db, rows[0]["id"], "candidate", why)
    return int(rows[0]["id"])


async def set_status(
    db: Queries, card: int, status: Status, why: Actor, is_expiry: bool = False
) -> None:
    """Store a status and add it to the audit trail. `lifecycle.move` checks that it may."""
    now = time.time()
    sql = "UPDATE cards SET status = ?, changed_at = ?, is_posted = 0 WHERE id = ?"
    await db.execute(sql, status, now, card)
    await db.execute(
        "INSERT INTO card_changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        card,
        now,
        status,
        why.cause,
        why.person,
        why.name,
        is_expiry,
    )


async def set_reach(db: Queries, card: int, reach: Reach) -> None:
    await db.execute("UPDATE cards SET reach = ? WHERE id = ?", dump_reach(reach), card)


async def mark_posted(db: Queries, card: int) -> None:
    """Note that a card has been posted since it got its status."""
    await db.execute("UPDATE cards SET is_posted = 1 WHERE id = ?", card)


async def status_changes(db: Queries, card: int) -> list[StatusChange]:
    """Return a card's audit trail, oldest first."""
    rows = await db.rows("SELECT * FROM card_changes WHERE card = ? ORDER BY id", card)
    return [
        StatusChange(
            id=row["id"],
            at=row["at"],
            status=row["status"],
            why=Actor(row["person"], row["name"], row["cause"]),
            is_expiry=bool(row["is_expiry"]),
        )
        for row in rows
    ]


async def last_change(db: Queries, card: int) -> StatusChange:
    """Return how an existing card got its present status."""
    return (await status_changes(db, card))[-1]


async def observe(db: Queries, card: int, seen: Observation) -> None:
    """Add to a card's evidence. A session that already counts for it only gets a newer date."""
    sql = (
        "INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET at = excluded.at, trace = coalesce(excluded.trace, trace)"
    )
    try:
        await db.execute(sql, card, seen.session, seen.person, seen.trace, seen.signal, time.time())
    except sqlite3.IntegrityError:
        # The exchange has been deleted meanwhile. The observation counts without it.
        await db.execute(sql, card, seen.session, seen.person, None, seen.signal, time.time())


async def evidence(db: Queries, card: int) -> list[Observation]:
    """Return a card's observations, newest first."""
    sql = "SELECT session, person, trace, signal FROM observations WHERE card = ? ORDER BY at DESC"
    return [Observation(*row) for row in await db.rows(sql, card)]


async def erase(db: Queries, person: str) -> list[int]:
    """Delete a person's observations, and return the cards that they had a part in.

    Their decisions stay, under nobody's name.
    """
    sql = "UPDATE card_changes SET person = '', name = '' WHERE person = ? RETURNING card"
    rows = await db.execute(sql, person)
    rows += await db.execute("DELETE FROM observations WHERE person = ? RETURNING card", person)
    return sorted({row["card"] for row in rows})


async def remove(db: Queries, card: int) -> None:
    await db.execute("DELETE FROM cards WHERE id = ?", card)


async def prune(db: Queries, before: float) -> None:
    """Make old observations anonymous, and delete private cards that were retired long ago."""
    await db.execute("UPDATE observations SET session = NULL, person = NULL WHERE at < ?", before)
    await db.execute(
        "DELETE FROM cards WHERE status = 'retired' AND changed_at < ? "
        "AND json_extract(reach, '$.audience') != ?",
        before,
        OPEN,
    )


async def _select(db: Queries, where: str, *values: object) -> list[Card]:
    return [_as_card(row) for row in await db.rows(f"{CARDS} {where}", *values)]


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
