"""Stores notes: facts that no document holds, given by a person and approved by an approver."""

import sqlite3
import time
from dataclasses import dataclass

from core.access import Scope
from core.memory.answers import Citation, day_of
from core.memory.evidence import covered, dump_scope, load_scope
from core.memory.history import outdated_replies
from core.memory.history.exchanges import Exchange
from core.memory.keyword_ranking import best, stored_terms
from core.store.database import Queries

LONGEST = 2000
BRIEFED = 8


@dataclass(frozen=True, slots=True)
class Note:
    """A fact that a person gave. It steers answers only once it is approved."""

    id: int
    text: str
    person: str
    name: str
    scope: Scope
    status: str
    """`waiting`, `rejected`, or `accepted` once it is approved."""
    at: float
    terms: str
    link: str = ""
    """The web address of the message that it was worded from, if it was."""
    approved_at: float = 0

    @property
    def citation(self) -> Citation:
        locator = f"Note {self.id} from {self.name}"
        return Citation("note", None, None, locator, self.text, day_of(self.at), note=self.id)


async def propose(
    db: Queries,
    message: str,
    scope: Scope,
    person: str,
    name: str,
    text: str,
    asked: Exchange | None = None,
    link: str = "",
) -> Note:
    """Store a note that waits for approval. `asked` is the question that it answers.

    A message gives one note, however often it is delivered.
    """
    await db.execute(
        "INSERT INTO notes "
        "(message, text, terms, person, name, trace, asker, audience, scope, at, link) "
        "SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE ?1 NOT IN (SELECT message FROM notes)",
        message,
        text,
        stored_terms(text),
        person,
        name,
        asked.id if asked else None,
        asked.person if asked else None,
        scope.audience,
        # These are a person's own words, which an approver reads: they rest on no history.
        dump_scope(scope.without_history),
        time.time(),
        link,
    )
    return _as_note((await db.rows("SELECT * FROM notes WHERE message = ?", message))[0])


async def get(db: Queries, note: int) -> Note | None:
    row = await db.row("SELECT * FROM notes WHERE id = ?", note)
    return _as_note(row) if row else None


async def of_message(db: Queries, message: str) -> Note | None:
    """Return the note that was made of the message with this key."""
    row = await db.row("SELECT * FROM notes WHERE message = ?", message)
    return _as_note(row) if row else None


async def message_of(db: Queries, note: int) -> str:
    """Return the key of the message or the quote that a note was made of."""
    return await db.value("SELECT message FROM notes WHERE id = ?", note) or ""


async def last_approval(db: Queries) -> float:
    """Return when a note was last approved, or 0 if that is not known of any."""
    return float(await db.value("SELECT coalesce(max(approved_at), 0) FROM notes"))


async def answering(db: Queries, exchange_id: int) -> list[Note]:
    """Return the notes that were given in answer to the exchange with this id."""
    return [
        _as_note(row) for row in await db.rows("SELECT * FROM notes WHERE trace = ?", exchange_id)
    ]


async def decide(db: Queries, note: int, is_approved: bool) -> Note | None:
    """Approve or reject a note. Return None if it was already decided."""
    rows = await db.execute(
        "UPDATE notes SET status = ?, approved_at = ? "
        "WHERE id = ? AND status = 'waiting' RETURNING *",
        "accepted" if is_approved else "rejected",
        time.time() if is_approved else 0,
        note,
    )
    return _as_note(rows[0]) if rows else None


async def waiting(db: Queries) -> list[Note]:
    """Return the notes that wait for an approver, oldest first."""
    rows = await db.rows("SELECT * FROM notes WHERE status = 'waiting' ORDER BY id")
    return [_as_note(row) for row in rows]


async def visible(db: Queries, scope: Scope) -> list[Note]:
    """Return the approved notes that a scope may see, newest first."""
    sql = "SELECT * FROM notes WHERE status = ? AND audience IN ('open', ?) ORDER BY id DESC"
    rows = await db.rows(sql, "accepted", scope.audience)
    return [_as_note(row) for row in covered(scope, rows)]


async def for_question(db: Queries, scope: Scope, terms: set[str]) -> list[Note]:
    """Return the notes for a question's briefing, the best match first.

    While they are few, all of them come: a correction may share no word with the question.
    """
    notes = await visible(db, scope)
    matching = [notes[i] for i in best(terms, [set(n.terms.split()) for n in notes], least=1)]
    if len(notes) > BRIEFED:
        return matching[:BRIEFED]
    return list(dict.fromkeys(matching + notes))


async def remove(db: Queries, note: int) -> list[int]:
    """Delete one note. Like each of the functions below, return the ids that were deleted."""
    return await _remove(db, "id = ?", note)


async def remove_unapproved_of_message(db: Queries, message: str) -> list[int]:
    """Delete the waiting or rejected notes of a message, or of what it quotes."""
    where = "(message = ?1 OR (message > ?1 || '#' AND message < ?1 || '$'))"
    return await _remove(db, f"{where} AND status != 'accepted'", message)


async def remove_unapproved_before(db: Queries, before: float) -> list[int]:
    return await _remove(db, "at < ? AND status != 'accepted'", before)


async def remove_of_person(db: Queries, person: str) -> list[int]:
    """Delete the notes that a person gave, and those that answer their questions."""
    return await _remove(db, "? IN (person, asker)", person)


async def _remove(db: Queries, where: str, *values: object) -> list[int]:
    rows = await db.execute(f"DELETE FROM notes WHERE {where} RETURNING id, status", *values)
    for row in rows:
        if row["status"] == "accepted":
            await outdated_replies.lose_note(db, row["id"])
    return [row["id"] for row in rows]


def _as_note(row: sqlite3.Row) -> Note:
    return Note(
        id=row["id"],
        text=row["text"],
        person=row["person"],
        name=row["name"],
        scope=load_scope(row["scope"]),
        status=row["status"],
        at=row["at"],
        terms=row["terms"],
        link=row["link"],
        approved_at=row["approved_at"],
    )
