"""Stores which questions went unanswered on a platform, and may yet get a late answer."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass

from core.memory.answers import LACKING
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

DAY = 86400
OPEN_DAYS = 14
MOST_TRIES = 3
"""How often the answering model may try one question again."""


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    """An unanswered question, with the hashes of the texts that were found not to settle it."""

    exchange: Exchange
    seen: frozenset[str]


async def add(db: Queries, message: str) -> None:
    """Keep the question with this key open, if its answer found nothing or only a part.

    One that the bot met with silence has no session, and is left out.
    """
    exchange = await exchanges.of_message(db, message)
    if exchange and exchange.scope.session and exchange.answer.outcome in LACKING:
        await db.execute("INSERT OR IGNORE INTO open_questions (trace) VALUES (?)", exchange.id)


async def due(db: Queries, basis: str, limit: int) -> list[OpenQuestion]:
    """List the open questions not yet checked on this basis, the longest waiting first."""
    now = time.time()
    rows = await db.rows(
        "SELECT trace, seen FROM open_questions JOIN traces ON id = trace "
        "WHERE is_open AND basis != ? AND due_at <= ? AND tries < ? AND at > ? AND question != '' "
        "ORDER BY due_at, trace LIMIT ?",
        basis,
        now,
        MOST_TRIES,
        now - OPEN_DAYS * DAY,
        limit,
    )
    found = {e.id: e for e in await exchanges.by_id(db, [row["trace"] for row in rows])}
    return [
        OpenQuestion(found[row["trace"]], frozenset(json.loads(row["seen"])))
        for row in rows
        if row["trace"] in found
    ]


async def mark_checked(db: Queries, exchange_id: int, basis: str, seen: Collection[str]) -> None:
    """Record that nothing settles a question on this basis, these texts included."""
    sql = "UPDATE open_questions SET basis = ?, seen = ?, due_at = ? WHERE trace = ?"
    await db.execute(sql, basis, json.dumps(sorted(seen)), time.time(), exchange_id)


async def postpone(db: Queries, exchange_id: int, seconds: float) -> None:
    sql = "UPDATE open_questions SET due_at = ? WHERE trace = ?"
    await db.execute(sql, time.time() + seconds, exchange_id)


async def count_try(db: Queries, exchange_id: int) -> None:
    sql = "UPDATE open_questions SET tries = tries + 1, tried_at = ? WHERE trace = ?"
    await db.execute(sql, time.time(), exchange_id)


async def tried_today(db: Queries) -> int:
    """Count the questions that the answering model has tried again in the last 24 hours."""
    sql = "SELECT count(*) FROM open_questions WHERE tried_at > ?"
    return int(await db.value(sql, time.time() - DAY))


async def close(db: Queries, exchange_id: int) -> bool:
    """Close a question. Returns False if it was closed already, or its message was deleted."""
    rows = await db.execute(
        "UPDATE open_questions SET is_open = 0 WHERE trace = ?1 AND is_open "
        "AND EXISTS (SELECT 1 FROM traces WHERE id = ?1 AND question != '') RETURNING 1",
        exchange_id,
    )
    return bool(rows)


async def close_session(db: Queries, session: str) -> None:
    asked_there = "SELECT id FROM traces WHERE session = ?"
    await db.execute(
        f"UPDATE open_questions SET is_open = 0 WHERE trace IN ({asked_there})", session
    )
