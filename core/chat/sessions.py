"""One thread is one session: who the bot is talking to there, and what has been said."""

import sqlite3
import time
from dataclasses import dataclass

from core.chat.events import Address
from core.chat.turns import Turn
from core.store.database import Queries

RECENT_TURNS = 80


@dataclass(frozen=True, slots=True)
class Session:
    address: Address
    is_direct: bool = False
    asker: str | None = None
    """Who may follow up without a mention. Nobody, once someone else has spoken or said `mute`."""


async def get(db: Queries, address: Address) -> Session | None:
    row = await db.row("SELECT * FROM sessions WHERE id = ?", address.session)
    return Session(address, bool(row["is_direct"]), row["asker"]) if row else None


async def save(db: Queries, session: Session) -> None:
    address = session.address
    await db.execute(
        "REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(address.session, address.platform, address.channel, address.thread),
        *(session.is_direct, session.asker, time.time()),
    )


async def recent(db: Queries, platform: str, limit: int) -> list[Address]:
    sql = "SELECT * FROM sessions WHERE platform = ? ORDER BY active_at DESC LIMIT ?"
    return [
        Address(platform, r["channel"], r["thread"]) for r in await db.rows(sql, platform, limit)
    ]


async def add_turn(db: Queries, session: str, turn: Turn) -> None:
    await db.execute(
        "INSERT INTO turns (session, role, text, speaker, name, message, said_at, addressed, "
        "trace) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET text = excluded.text, addressed = excluded.addressed",
        *(session, turn.role, turn.text, turn.speaker, turn.name, turn.message),
        *(turn.said_at or time.time(), turn.addressed, turn.trace),
    )


async def turns(db: Queries, session: str, limit: int = RECENT_TURNS) -> list[Turn]:
    """The latest turns, after the first one, which holds the subject."""
    rows = await db.rows(
        "SELECT * FROM turns WHERE id IN (SELECT min(id) FROM turns WHERE session = ?1) "
        "OR id IN (SELECT id FROM turns WHERE session = ?1 ORDER BY id DESC LIMIT ?2) ORDER BY id",
        *(session, limit),
    )
    return [as_turn(row) for row in rows]


async def holds(db: Queries, message: str) -> bool:
    return await db.row("SELECT 1 FROM turns WHERE message = ?", message) is not None


async def rewrite(db: Queries, message: str, text: str) -> None:
    await db.execute("UPDATE turns SET text = ? WHERE message = ?", text, message)


async def remove(db: Queries, message: str) -> None:
    await db.execute("DELETE FROM turns WHERE message = ?", message)


async def clear(db: Queries, session: str) -> None:
    await db.execute("DELETE FROM turns WHERE session = ?", session)


async def erase(db: Queries, person: str) -> int:
    """What a person said and what they were answered. Returns the number of turns."""
    await db.execute("DELETE FROM sessions WHERE is_direct AND asker = ?", person)
    await db.execute("UPDATE sessions SET asker = NULL WHERE asker = ?", person)
    return len(await db.execute("DELETE FROM turns WHERE speaker = ? RETURNING id", person))


async def prune(db: Queries, before: float) -> None:
    await db.execute("DELETE FROM turns WHERE said_at < ?", before)
    await db.execute("DELETE FROM sessions WHERE active_at < ?", before)


def as_turn(row: sqlite3.Row) -> Turn:
    return Turn(
        role=row["role"],
        text=row["text"],
        speaker=row["speaker"],
        name=row["name"],
        message=row["message"],
        said_at=row["said_at"],
        addressed=bool(row["addressed"]),
        trace=row["trace"],
        id=row["id"],
    )
