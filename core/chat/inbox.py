"""Events that were accepted, kept until they have been handled."""

import time
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from core.chat.events import Deletion, Edit, Event, Message, Reaction, message_key
from core.store.database import Database, Queries

EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
EDIT, DELETION = ":edit:", ":deletion"
"""They follow the key of the message that was changed."""


@dataclass(frozen=True, slots=True)
class QueuedEvent:
    key: str
    event: Event
    attempts: int
    """How often work on it has begun."""


async def accept(db: Database, event: Event) -> str | None:
    """Store an event. Returns its lane, or None if it was seen before."""
    now = time.time()
    match event:
        case Message():
            return await _insert(db, event.key, event, event.address.session, event.sent_at)
        case Edit(message=message):
            key = f"{message.key}{EDIT}{event.edited_at}"
            return await _insert(db, key, event, message.address.session, event.edited_at)
        case Reaction():
            about = message_key(event.platform, event.channel, event.message)
            return await _insert(db, f"{about}:{event.id}", event, f"signs:{about}", now)
        case Deletion():
            about = message_key(event.platform, event.channel, event.message)
            # Right behind its message, so that no later question is answered with it.
            async with db.transaction() as tx:
                known = await tx.row("SELECT lane, happened_at FROM inbox WHERE key = ?", about)
                return await _insert(tx, about + DELETION, event, *(known or (about, now)))


async def lanes(db: Queries, platform: str) -> list[str]:
    """Those with events waiting, the longest wait first."""
    sql = (
        "SELECT lane FROM inbox WHERE event IS NOT NULL AND platform = ? "
        "GROUP BY lane ORDER BY min(id)"
    )
    return [row["lane"] for row in await db.rows(sql, platform)]


async def waiting(db: Queries, lane: str, limit: int = 1) -> list[QueuedEvent]:
    """In the order in which they happened, since a missed message is stored late."""
    rows = await db.rows(
        "SELECT * FROM inbox WHERE event IS NOT NULL AND lane = ? ORDER BY happened_at, id LIMIT ?",
        *(lane, limit),
    )
    return [QueuedEvent(r["key"], EVENTS.validate_json(r["event"]), r["attempts"]) for r in rows]


async def waiting_messages(db: Queries) -> list[Message]:
    """Every message that has not been handled yet, on any platform."""
    rows = await db.rows("SELECT event FROM inbox WHERE event IS NOT NULL")
    events = (EVENTS.validate_json(row["event"]) for row in rows)
    return [event for event in events if isinstance(event, Message)]


async def latest_version(db: Queries, event: Event) -> Event | None:
    """A message as it reads now. None if it was deleted, or for an edit that was overtaken.

    It is decided here and not on arrival, because a change can arrive before its message.
    """
    if not isinstance(event, Message | Edit):
        return event
    key = event.key if isinstance(event, Message) else event.message.key
    change = await db.row(
        "SELECT * FROM inbox WHERE key = ?1 OR (key > ?2 AND key < ?2 || char(1114111)) "
        "ORDER BY key = ?1 DESC, happened_at DESC LIMIT 1",
        *(key + DELETION, key + EDIT),
    )
    if change is None:
        return event
    if change["key"] == key + DELETION:
        return None
    if isinstance(event, Edit):
        return event if event.edited_at >= change["happened_at"] else None
    latest = change["event"] and EVENTS.validate_json(change["event"])
    return latest.message if isinstance(latest, Edit) else event


async def count_attempt(db: Queries, key: str) -> Event | None:
    """Count an attempt before it is made, so that a crash counts. Returns what there is to do."""
    sql = "UPDATE inbox SET attempts = attempts + 1 WHERE key = ? RETURNING event"
    stored = next((row["event"] for row in await db.execute(sql, key)), None)
    return await latest_version(db, EVENTS.validate_json(stored)) if stored else None


async def uncount_attempt(db: Queries, key: str) -> None:
    """Take back an attempt that failed through no fault of the event."""
    await db.execute("UPDATE inbox SET attempts = attempts - 1 WHERE key = ?", key)


async def finish(db: Queries, key: str) -> None:
    """Call this in the transaction that stores the reply, and there is exactly one."""
    await db.execute("UPDATE inbox SET event = NULL WHERE key = ?", key)


async def is_finished(db: Queries, key: str) -> bool:
    return await db.row("SELECT 1 FROM inbox WHERE key = ? AND event IS NOT NULL", key) is None


async def depth(db: Queries) -> int:
    return int(await db.value("SELECT count(*) FROM inbox WHERE event IS NOT NULL"))


async def erase(db: Queries, person: str) -> None:
    signs = "DELETE FROM inbox WHERE event IS NULL AND lane LIKE 'signs:%' AND instr(key, ?)"
    await db.execute(signs, f":{person.partition(':')[2]}:")  # A reaction's key can name them.
    await db.execute(
        "UPDATE inbox SET event = NULL WHERE event IS NOT NULL "
        "AND ? IN (json_extract(event, '$.author'), json_extract(event, '$.message.author'))",
        person,
    )


async def prune(db: Queries, before: float) -> None:
    await db.execute("DELETE FROM inbox WHERE event IS NULL AND received_at < ?", before)


async def _insert(db: Queries, key: str, event: Event, lane: str, at: float) -> str | None:
    inserted = await db.execute(
        "INSERT OR IGNORE INTO inbox (key, platform, lane, happened_at, received_at, event) "
        "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        *(key, key.partition(":")[0], lane, at, time.time(), EVENTS.dump_json(event).decode()),
    )
    return lane if inserted else None
