"""The inbox, which keeps each accepted event until it has been handled."""

import time
import uuid
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from core.chat.events import (
    ChannelChange,
    Choice,
    DashboardRequest,
    Deletion,
    Edit,
    Event,
    Message,
    Reaction,
    Referral,
    message_key,
)
from core.store.database import Database, Queries

EVENTS: TypeAdapter[Event] = TypeAdapter(
    Annotated[Event, Field(discriminator="kind")], config={"defer_build": True}
)
EDIT, DELETION = ":edit:", ":deletion"
"""The key of an edit or a deletion is the key of its message, followed by one of these."""
DASHBOARD = "dashboard:"
"""With a person after it, this is the lane of their dashboard."""


@dataclass(frozen=True, slots=True)
class QueuedEvent:
    """An event that waits in the inbox."""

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
        case ChannelChange():
            # Handling it twice does no harm, so its key need not turn a redelivery away.
            about = message_key(event.platform, event.channel, "channel")
            return await _insert(db, f"{about}:{uuid.uuid4().hex}", event, about, now)
        case DashboardRequest():
            key = f"{event.platform}:{DASHBOARD}{event.id}"
            return await _insert(db, key, event, DASHBOARD + event.person, now)
        case Choice():
            # Its key turns a second click away too.
            about = message_key(event.platform, event.channel, event.message)
            key = f"{about}:{event.person}:{event.number}"
            return await _insert(db, key, event, f"signs:{about}", now)
        case Referral(message=message):
            key = f"{message.key}:referral"
            return await _insert(db, key, event, key, now)
        case Deletion():
            about = message_key(event.platform, event.channel, event.message)
            # It goes right behind its message, so that no later question is answered with that.
            async with db.transaction() as tx:
                known = await tx.row("SELECT lane, happened_at FROM inbox WHERE key = ?", about)
                lane, happened_at = known or (about, now)
                return await _insert(tx, about + DELETION, event, lane, happened_at)


async def lanes(db: Queries, platform: str) -> list[str]:
    """List a platform's lanes that have events waiting, the longest wait first."""
    sql = (
        "SELECT lane FROM inbox WHERE event IS NOT NULL AND platform = ? "
        "GROUP BY lane ORDER BY min(id)"
    )
    return [row["lane"] for row in await db.rows(sql, platform)]


async def waiting(db: Queries, lane: str, limit: int = 1) -> list[QueuedEvent]:
    """Return the events that wait in a lane, in the order in which they happened.

    That is not always the order of arrival, since a missed message is stored late.
    """
    # The key breaks a tie, because a platform's ids are finer than its times.
    rows = await db.rows(
        "SELECT * FROM inbox WHERE event IS NOT NULL AND lane = ? "
        "ORDER BY happened_at, key LIMIT ?",
        lane,
        limit,
    )
    return [QueuedEvent(r["key"], EVENTS.validate_json(r["event"]), r["attempts"]) for r in rows]


async def waiting_messages(db: Queries) -> list[Message]:
    """Return every message that has not been handled yet, on any platform."""
    rows = await db.rows("SELECT event FROM inbox WHERE event IS NOT NULL")
    events = (EVENTS.validate_json(row["event"]) for row in rows)
    return [event for event in events if isinstance(event, Message)]


async def latest_version(db: Queries, event: Event) -> Event | None:
    """Return an event with the later edits and deletions of its message applied.

    That is None for a message that was deleted, and for an edit that a later one replaced. It is
    decided here and not on arrival, because a change can arrive before its message.
    """
    if not isinstance(event, Message | Edit):
        return event
    key = event.key if isinstance(event, Message) else event.message.key
    change = await db.row(
        "SELECT * FROM inbox WHERE key = ?1 OR (key > ?2 AND key < ?2 || char(1114111)) "
        "ORDER BY key = ?1 DESC, happened_at DESC LIMIT 1",
        key + DELETION,
        key + EDIT,
    )
    if change is None:
        return event
    if change["key"] == key + DELETION:
        return None
    if isinstance(event, Edit):
        return event if event.edited_at >= change["happened_at"] else None
    if not change["event"]:
        return event
    latest = EVENTS.validate_json(change["event"])
    return latest.message if isinstance(latest, Edit) else event


async def count_attempt(db: Queries, key: str) -> Event | None:
    """Count an attempt at an event, and return its latest version if it still needs handling.

    The attempt is counted before it is made, so that a crash counts too.
    """
    sql = "UPDATE inbox SET attempts = attempts + 1 WHERE key = ? RETURNING event"
    rows = await db.execute(sql, key)
    if not rows or not rows[0]["event"]:
        return None
    return await latest_version(db, EVENTS.validate_json(rows[0]["event"]))


async def uncount_attempt(db: Queries, key: str) -> None:
    """Take back an attempt that failed through no fault of the event."""
    await db.execute("UPDATE inbox SET attempts = attempts - 1 WHERE key = ?", key)


async def finish(db: Queries, key: str) -> None:
    """Record that an event has been handled. Its key stays, to turn a redelivery away.

    Call this in the transaction that stores the reply, so that there is exactly one reply.
    """
    await db.execute("UPDATE inbox SET event = NULL WHERE key = ?", key)


async def is_finished(db: Queries, key: str) -> bool:
    return await db.row("SELECT 1 FROM inbox WHERE key = ? AND event IS NOT NULL", key) is None


async def depth(db: Queries) -> int:
    """Count the events that wait."""
    return int(await db.value("SELECT count(*) FROM inbox WHERE event IS NOT NULL"))


async def oldest_arrival(db: Queries) -> float | None:
    """Return when the event arrived that has waited longest, or None if none waits."""
    arrival: float | None = await db.value(
        "SELECT min(received_at) FROM inbox WHERE event IS NOT NULL"
    )
    return arrival


async def erase(db: Queries, person: str) -> None:
    """Drop a person's waiting messages and edits, and the keys of their handled reactions."""
    await db.execute("DELETE FROM inbox WHERE lane = ?", DASHBOARD + person)
    # A reaction's key can name the person.
    reactions = "DELETE FROM inbox WHERE event IS NULL AND lane LIKE 'signs:%' AND instr(key, ?)"
    await db.execute(reactions, f":{person.partition(':')[2]}:")
    await db.execute(
        "UPDATE inbox SET event = NULL WHERE event IS NOT NULL "
        "AND ? IN (json_extract(event, '$.author'), json_extract(event, '$.message.author'))",
        person,
    )


async def prune(db: Queries, before: float) -> None:
    """Delete the keys of handled events that arrived before a time."""
    await db.execute("DELETE FROM inbox WHERE event IS NULL AND received_at < ?", before)


async def _insert(db: Queries, key: str, event: Event, lane: str, at: float) -> str | None:
    platform = key.partition(":")[0]
    inserted = await db.execute(
        "INSERT OR IGNORE INTO inbox (key, platform, lane, happened_at, received_at, event) "
        "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        key,
        platform,
        lane,
        at,
        time.time(),
        EVENTS.dump_json(event).decode(),
    )
    return lane if inserted else None
