"""Stores sessions: who the bot is talking to in each thread, and what has been said there."""

import json
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass

from core.chat.events import Address
from core.chat.turns import Turn
from core.store.database import Queries

RECENT_TURNS = 80


@dataclass(frozen=True, slots=True)
class Session:
    """One thread or direct conversation."""

    address: Address
    is_direct: bool = False
    asker: str | None = None
    """Who may follow up without a mention. Nobody, once someone else has spoken or said `mute`."""


async def get(db: Queries, address: Address) -> Session | None:
    row = await db.row("SELECT * FROM sessions WHERE id = ?", address.session)
    return Session(address, bool(row["is_direct"]), row["asker"]) if row else None


async def save(db: Queries, session: Session) -> None:
    """Store a session, and note that it was active just now."""
    address = session.address
    await db.execute(
        "REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)",
        address.session,
        address.platform,
        address.channel,
        address.thread,
        session.is_direct,
        session.asker,
        time.time(),
    )


async def recent(db: Queries, platform: str, limit: int) -> list[Address]:
    """Return the addresses of a platform's sessions, the most recently active first."""
    sql = "SELECT * FROM sessions WHERE platform = ? ORDER BY active_at DESC LIMIT ?"
    return [
        Address(platform, r["channel"], r["thread"]) for r in await db.rows(sql, platform, limit)
    ]


async def direct_channels(db: Queries) -> set[str]:
    """Return the channels, each with its platform, that are known to be direct conversations."""
    sql = "SELECT DISTINCT platform || ':' || channel FROM sessions WHERE is_direct"
    return {row[0] for row in await db.rows(sql)}


async def names(db: Queries) -> dict[str, str]:
    """Return the name under which each person last spoke."""
    rows = await db.rows(
        "SELECT speaker, name, max(id) FROM turns WHERE role = 'user' AND name != '' "
        "GROUP BY speaker"
    )
    return {row["speaker"]: row["name"] for row in rows}


async def add_turn(db: Queries, session: str, turn: Turn) -> None:
    """Append a turn to a session, or update the turn that its message already has."""
    await db.execute(
        "INSERT INTO turns (session, role, text, speaker, name, message, said_at, addressed, "
        "trace) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET text = excluded.text, addressed = excluded.addressed",
        session,
        turn.role,
        turn.text,
        turn.speaker,
        turn.name,
        turn.message,
        turn.said_at or time.time(),
        turn.addressed,
        turn.trace,
    )


async def turns(db: Queries, session: str, limit: int = RECENT_TURNS) -> list[Turn]:
    """Return a session's latest turns, preceded by its first one, which holds the subject."""
    rows = await db.rows(
        "SELECT * FROM turns WHERE id IN (SELECT min(id) FROM turns WHERE session = ?1) "
        "OR id IN (SELECT id FROM turns WHERE session = ?1 ORDER BY id DESC LIMIT ?2) ORDER BY id",
        session,
        limit,
    )
    return [as_turn(row) for row in rows]


async def turns_after(db: Queries, after: int, speaker: str, limit: int) -> list[tuple[str, Turn]]:
    """Return the next turns after an id, each with its session. An empty `speaker` means anyone."""
    sql = "SELECT * FROM turns WHERE id > ? AND ? IN ('', speaker) ORDER BY id LIMIT ?"
    return [(row["session"], as_turn(row)) for row in await db.rows(sql, after, speaker, limit)]


async def last_turn_id(db: Queries) -> int:
    """Return the id of the newest turn of any session, or 0 if there is none."""
    return int(await db.value("SELECT coalesce(max(id), 0) FROM turns"))


async def turns_by_id(db: Queries, ids: Iterable[int]) -> list[Turn]:
    """Return those of these turns that still exist, oldest first."""
    sql = "SELECT * FROM turns WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [as_turn(row) for row in await db.rows(sql, json.dumps(list(ids)))]


async def spoken_in(db: Queries, after: int) -> set[str]:
    """Return the sessions in which someone has spoken after this turn id."""
    sql = "SELECT DISTINCT session FROM turns WHERE role = 'user' AND id > ?"
    return {row["session"] for row in await db.rows(sql, after)}


async def holds(db: Queries, message: str) -> bool:
    """Tell whether a message is a turn of any session."""
    return await db.row("SELECT 1 FROM turns WHERE message = ?", message) is not None


async def was_addressed(db: Queries, message: str) -> bool:
    """Tell whether a message is a turn that was meant for the bot."""
    return await db.row("SELECT 1 FROM turns WHERE message = ? AND addressed", message) is not None


async def rewrite(db: Queries, message: str, text: str) -> None:
    """Replace the text of a message's turn, after the message was edited."""
    await db.execute("UPDATE turns SET text = ? WHERE message = ?", text, message)


async def remove(db: Queries, message: str) -> None:
    """Delete a message's turn, and those of its material."""
    sql = "DELETE FROM turns WHERE message = ?1 OR (message > ?1 || '#' AND message < ?1 || '$')"
    await db.execute(sql, message)


async def remove_quotes(db: Queries, message: str) -> None:
    """Delete the turns in which other messages of its channel quote a message."""
    channel, _, original = message.rpartition(":")
    sql = "DELETE FROM turns WHERE message > ?1 || ':' AND message < ?1 || ';' AND message LIKE ?2"
    await db.execute(sql, channel, f"%#%@{original}")


def material_key(message: str, number: int, original: str = "") -> str:
    """Name one of the things that a message quotes or carries, so that it goes with the message.

    With the id of the `original` that it comes from, it goes with that message too.
    """
    return f"{message}#{number}@{original}" if original else f"{message}#{number}"


def original_of(key: str) -> str:
    """Return the key of the message behind a turn: its own, or that of the one that it quotes.

    It is empty for a quote from another channel.
    """
    message, is_material, rest = key.partition("#")
    original = rest.partition("@")[2]
    if not is_material:
        return message
    return f"{message.rpartition(':')[0]}:{original}" if original else ""


async def clear(db: Queries, session: str) -> None:
    """Delete all turns of a session."""
    await db.execute("DELETE FROM turns WHERE session = ?", session)


async def erase(db: Queries, person: str) -> int:
    """Delete what a person said and what they were answered. Return the number of turns."""
    await db.execute("DELETE FROM sessions WHERE is_direct AND asker = ?", person)
    await db.execute("UPDATE sessions SET asker = NULL WHERE asker = ?", person)
    return len(await db.execute("DELETE FROM turns WHERE speaker = ? RETURNING id", person))


async def prune(db: Queries, before: float) -> None:
    """Delete the turns and the idle sessions from before this time."""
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
