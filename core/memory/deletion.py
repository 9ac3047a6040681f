"""Takes things out of memory for good. Each function is one part of its caller's transaction."""

import json
import time
from collections.abc import Awaitable, Callable, Sequence

from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.memory import notes
from core.memory.cache import first_question
from core.memory.history import outdated_replies
from core.memory.history.exchanges import Exchange
from core.memory.wiki import claim_extraction, claims
from core.store.database import Database, Queries, Transaction


async def own(db: Queries, exchange: Exchange) -> None:
    """Delete what came from an answer: its cached and saved copy, and the claims filed from it."""
    await origin(db, await outdated_replies.origin_of(db, exchange))
    await origin(db, exchange.message)


async def answer(db: Queries, exchange: Exchange) -> None:
    """Delete what came from an answer, and the claims that led to it."""
    await own(db, exchange)
    await some_claims(db, [c.claim for c in exchange.answer.citations if c.claim])


async def some_claims(db: Queries, ids: Sequence[int]) -> None:
    """Delete claims, with the cached answers that they were learned from or were cited by.

    No review files them again from an earlier answer.
    """
    if not ids:
        return
    await db.execute(
        "DELETE FROM answers WHERE trace IN (SELECT t.id FROM json_each(?1) j "
        "JOIN claims c ON c.id = j.value JOIN traces t ON t.message = c.origin) OR EXISTS ("
        "SELECT 1 FROM json_each(citations) c "
        "WHERE json_extract(c.value, '$.claim') IN (SELECT value FROM json_each(?1)))",
        json.dumps(ids),
    )
    await db.execute(
        "UPDATE replies SET is_dropped = 1 WHERE origin IN ("
        "SELECT origin FROM json_each(?1) j JOIN claims c ON c.id = j.value) OR trace IN ("
        "SELECT reply FROM quotes WHERE (document, ordinal) IN ("
        "SELECT document, ordinal FROM json_each(?1) j JOIN quotes ON claim = j.value))",
        json.dumps(ids),
    )
    await claims.remove(db, ids)


async def origin(db: Queries, message: str) -> None:
    """Delete all that came from the answer that was written for the question with this key."""
    await _drop_answers(db, "message = ?", message)
    await db.execute("DELETE FROM claims WHERE origin = ?", message)
    await db.execute("DELETE FROM saved WHERE message = ?", message)


async def message(db: Queries, key: str) -> None:
    """Delete what came from a deleted message. An approved note is the team's, and stays."""
    await origin(db, key)
    await first_question.withdraw_message(db, key)
    await _show_removed(db, await notes.remove_unapproved_of_message(db, key))


async def person(db: Queries, person: str) -> None:
    """Delete the cached answers, claims, saved answers and notes that came from a person."""
    await _drop_answers(db, "person = ?", person)
    await first_question.withdraw_person(db, person)
    await db.execute("DELETE FROM claims WHERE person = ?", person)
    await db.execute("DELETE FROM saved WHERE ? IN (person, asker)", person)
    await _show_removed(db, await notes.remove_of_person(db, person))


async def older(db: Queries, before: float) -> None:
    """Delete what has passed the retention period. Call this before old exchanges go.

    Open claims, saved answers and approved notes outlive them.
    """
    disliked = "SELECT origin FROM disliked JOIN traces ON message = origin WHERE at < ?1"
    await db.execute(
        f"DELETE FROM claims WHERE (at < ?1 AND audience != 'open') OR origin IN ({disliked}) "
        "OR id IN (SELECT claim FROM quotes WHERE is_lost)",
        before,
    )
    await db.execute(f"DELETE FROM saved WHERE message IN ({disliked})", before)
    await db.execute("DELETE FROM removals WHERE at < ?", before)
    await _show_removed(db, await notes.remove_unapproved_before(db, before))


async def note(db: Queries, note_id: int) -> None:
    """Delete one note, and edit the posts that offered it."""
    await _show_removed(db, await notes.remove(db, note_id))


async def once(db: Database, message: str, remove: Callable[[Transaction], Awaitable[str]]) -> str:
    """Run a command's removal in a transaction, and return its reply.

    A command that comes again after a crash gets its first reply, and removes nothing more.
    """
    async with db.transaction() as tx:
        if reply := await tx.value("SELECT reply FROM removals WHERE message = ?", message):
            return str(reply)
        reply = await remove(tx)
        await tx.execute("INSERT INTO removals VALUES (?, ?, ?)", message, reply, time.time())
        return reply


async def _show_removed(db: Queries, note_ids: Sequence[int]) -> None:
    """Edit the posts that offered these notes, so that they no longer show their text."""
    for note_id in note_ids:
        for queued in await outbox.about(db, PostKind.NOTE, note_id):
            await outbox.edit(db, queued, Post(f"Note {note_id} was removed."))


async def _drop_answers(db: Queries, where: str, value: str) -> None:
    """Take the matching exchanges out of the cache, and keep them from being filed as claims."""
    traces = f"SELECT id FROM traces WHERE {where}"
    await db.execute(f"DELETE FROM answers WHERE trace IN ({traces})", value)
    await db.execute(f"UPDATE replies SET is_dropped = 1 WHERE trace IN ({traces})", value)
    await claim_extraction.cancel(db, [row["id"] for row in await db.rows(traces, value)])
