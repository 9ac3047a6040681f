"""Decides which document a message joins: that of its thread, or a run of top-level messages."""

import sqlite3
from collections.abc import Sequence

from core.store.database import Queries

MOST_MESSAGES = 30
MOST_CHARACTERS = 12_000
"""A document that has this many takes no further message. Its thread goes on in another."""
SILENCE_MS = 3_600_000
"""A longer silence ends a run."""
THREAD = "thread-"
RUN = "run-"

NEIGHBOURS = """
    SELECT * FROM (
        SELECT number, document FROM history_messages
        WHERE channel = ?1 AND thread = ?2 AND number < ?3 ORDER BY number DESC LIMIT 1
    ) UNION ALL SELECT * FROM (
        SELECT number, document FROM history_messages
        WHERE channel = ?1 AND thread = ?2 AND number > ?3 ORDER BY number LIMIT 1
    )
"""
MESSAGES = "SELECT * FROM history_messages WHERE channel = ? AND document = ? ORDER BY number"
HAS_ROOM = f"""
    SELECT count(*) < {MOST_MESSAGES} AND total(length(text)) < {MOST_CHARACTERS}
    FROM history_messages WHERE channel = ? AND document = ?
"""


async def document_for(db: Queries, channel: str, thread: str, number: int) -> str:
    """Names the document of a new message: that of the one before or after it, or a new one.

    No other message moves, in whichever order they arrive, so each change touches one document.
    """
    for neighbour in await db.rows(NEIGHBOURS, channel, thread, number):
        is_near = thread or abs(neighbour["number"] - number) <= SILENCE_MS
        if is_near and await db.value(HAS_ROOM, channel, neighbour["document"]):
            return str(neighbour["document"])
    return f"{THREAD if thread else RUN}{number}"


async def messages_of(db: Queries, channel: str, document: str) -> list[sqlite3.Row]:
    """Returns the messages of a document, oldest first."""
    return await db.rows(MESSAGES, channel, document)


def answered_by(message: sqlite3.Row, earlier: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
    """Picks what a message may answer from those before it: the last, and a thread's first."""
    if message["thread"] and len(earlier) > 1:
        return [earlier[0], earlier[-1]]
    return list(earlier[-1:])


def is_thread(path: str) -> bool:
    """Tells a thread's path from a run's."""
    return path.rpartition("/")[2].startswith(THREAD)
