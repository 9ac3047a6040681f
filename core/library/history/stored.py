"""Looks up stored messages and channels for the layers above."""

import json
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass

from core.access import Scope
from core.library.history.grouping import answered_by, messages_of
from core.library.history.messages import ChannelMessage, IndexedChannel, as_channel, as_message
from core.store.database import Queries

PAGE = 500


@dataclass(frozen=True, slots=True)
class ChannelCount:
    """How much of a channel's history is indexed."""

    id: str
    name: str
    messages: int


async def channels_seen(db: Queries, scope: Scope) -> list[IndexedChannel]:
    """Returns the indexed channels whose history a scope sees."""
    if not scope.history:
        return []
    channels = map(as_channel, await db.rows("SELECT * FROM history_channels ORDER BY name, id"))
    return [channel for channel in channels if scope.sees(channel.path)]


async def counts(db: Queries, scope: Scope) -> list[ChannelCount]:
    """Counts the messages of each channel whose history a scope sees."""
    sql = "SELECT count(*) FROM history_messages WHERE channel = ?"
    return [
        ChannelCount(channel.id, channel.name, await db.value(sql, channel.id))
        for channel in await channels_seen(db, scope)
    ]


async def revisions(db: Queries, numbers: Collection[int]) -> dict[int, int]:
    """Returns the revision in which each message got its text. Those gone are left out."""
    if not numbers:
        return {}
    rows = await db.rows(
        "SELECT number, revision FROM history_messages "
        "WHERE number IN (SELECT value FROM json_each(?))",
        json.dumps(list(numbers)),
    )
    return {row["number"]: row["revision"] for row in rows}


async def with_what_they_answer(db: Queries, numbers: Collection[int]) -> set[int]:
    """Returns the numbers of these messages, and of those whose words are indexed with them."""
    found = set(numbers)
    for number in numbers:
        if message := await db.row("SELECT * FROM history_messages WHERE number = ?", number):
            said = await messages_of(db, message["channel"], message["document"])
            earlier = [one for one in said if one["number"] < number]
            found.update(one["number"] for one in answered_by(message, earlier))
    return found


async def latest_documents(
    db: Queries, channel: IndexedChannel, skip: int, count: int
) -> list[str]:
    """Returns the paths of some of a channel's documents, the one last spoken in first."""
    rows = await db.rows(
        "SELECT document FROM history_messages WHERE channel = ? "
        "GROUP BY document ORDER BY max(number) DESC LIMIT ? OFFSET ?",
        channel.id,
        count,
        skip,
    )
    return [f"{channel.path}/{row['document']}" for row in rows]


async def every_message(db: Queries, person: str = "") -> AsyncIterator[ChannelMessage]:
    """Yields everyone's messages or one person's, oldest first, whoever may see them."""
    sql = (
        "SELECT * FROM history_messages WHERE number > ? AND ? IN ('', author) "
        f"ORDER BY number LIMIT {PAGE}"
    )
    last = -1
    while rows := await db.rows(sql, last, person):
        for row in rows:
            yield as_message(row)
        last = rows[-1]["number"]
