"""Records how far each conversation of an indexed channel has been read from its platform."""

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

from core.chat.events import Address
from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class Bookmark:
    """Where the reading of a conversation goes on."""

    began: float
    cursor: str | None = None
    asker: str | None = None
    """In a thread, who could follow up without a mention at this point."""


async def add_channel(db: Queries, channel: str) -> None:
    """Have a channel read from the beginning, whatever was read of it before."""
    await remove_channel(db, channel)
    sql = "INSERT INTO history_reads (channel, thread, latest) VALUES (?, '', ?)"
    await db.execute(sql, channel, math.inf)


async def remove_channel(db: Queries, channel: str) -> None:
    await db.execute("DELETE FROM history_reads WHERE channel = ?", channel)


async def note_threads(db: Queries, channel: str, threads: Mapping[str, float]) -> None:
    """Record threads, each with the time of its latest message."""
    await db.execute(
        "INSERT INTO history_reads (channel, thread, latest) "
        "SELECT ?, key, value FROM json_each(?) WHERE true "
        "ON CONFLICT DO UPDATE SET latest = max(latest, excluded.latest)",
        channel,
        json.dumps(threads),
    )


async def prune(db: Queries, channel: str, before: float) -> None:
    """Forget a channel's threads in which nothing was said since a time."""
    sql = "DELETE FROM history_reads WHERE channel = ? AND thread != '' AND latest < ?"
    await db.execute(sql, channel, before)


async def next_due(
    db: Queries, channels: Collection[str], since: float
) -> tuple[Address, Bookmark | None] | None:
    """Pick a conversation that was not read since a time, or return None if all were.

    Top levels and threads with unread messages come before threads that can only have been edited.
    Among these the newest come first, whichever channel they are in.
    """
    row = await db.row(
        "SELECT * FROM history_reads "
        "WHERE channel IN (SELECT value FROM json_each(?)) AND read_at < ? "
        "ORDER BY thread = '' OR latest > read_at DESC, latest DESC LIMIT 1",
        json.dumps(list(channels)),
        since,
    )
    if row is None:
        return None
    platform, _, channel = row["channel"].partition(":")
    bookmark = Bookmark(**json.loads(row["progress"])) if row["progress"] else None
    return Address(platform, channel, row["thread"] or None), bookmark


async def advance(db: Queries, address: Address, bookmark: Bookmark, reached: float) -> None:
    """Record that a page was read, which `reached` back to a time. With no cursor it was the last.

    A reading counts from when it began, so one that a restart interrupted is followed by another.
    """
    is_finished = bookmark.cursor is None
    await db.execute(
        "UPDATE history_reads SET progress = ?, read_at = coalesce(?, read_at), "
        "latest = iif(thread = '', ?, latest) WHERE channel = ? AND thread = ?",
        None if is_finished else json.dumps(asdict(bookmark)),
        bookmark.began if is_finished else None,
        math.inf if is_finished else reached,
        address.channel_id,
        address.thread or "",
    )
