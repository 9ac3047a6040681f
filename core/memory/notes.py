"""Facts that no document holds, given by a person and accepted by an approver."""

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
    id: int
    text: str
    person: str
    name: str
    scope: Scope
    status: str
    """`waiting`, `accepted` or `rejected`."""
    at: float
    terms: str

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
) -> Note:
    """One note to a message, however often that message comes. `asked` is what it answers."""
    await db.execute(
        "INSERT INTO notes (message, text, terms, person, name, trace, asker, audience, scope, at) "
        "SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE ?1 NOT IN (SELECT message FROM notes)",
        *(message, text, stored_terms(text), person, name, asked and asked.id),
        *(asked and asked.person, scope.audience, dump_scope(scope), time.time()),
    )
    return _as_note((await db.rows("SELECT * FROM notes WHERE message = ?", message))[0])


async def get(db: Queries, note: int) -> Note | None:
    return next(map(_as_note, await db.rows("SELECT * FROM notes WHERE id = ?", note)), None)


async def answering(db: Queries, trace: int) -> list[Note]:
    return [_as_note(row) for row in await db.rows("SELECT * FROM notes WHERE trace = ?", trace)]


async def decide(db: Queries, note: int, is_accepted: bool) -> Note | None:
    """None unless this is the first decision."""
    rows = await db.execute(
        "UPDATE notes SET status = ? WHERE id = ? AND status = 'waiting' RETURNING *",
        *("accepted" if is_accepted else "rejected", note),
    )
    return next(map(_as_note, rows), None)


async def visible(db: Queries, scope: Scope) -> list[Note]:
    """Those that were accepted, newest first."""
    sql = "SELECT * FROM notes WHERE status = ? AND audience IN ('open', ?) ORDER BY id DESC"
    return list(map(_as_note, covered(scope, await db.rows(sql, "accepted", scope.audience))))


async def for_question(db: Queries, scope: Scope, terms: set[str]) -> list[Note]:
    """While they are few, all of them: a correction may share no word with the question."""
    notes = await visible(db, scope)
    matching = [notes[i] for i in best(terms, [set(n.terms.split()) for n in notes], least=1)]
    return matching[:BRIEFED] if len(notes) > BRIEFED else list(dict.fromkeys(matching + notes))


async def remove(db: Queries, where: str, *values: object) -> list[int]:
    rows = await db.execute(f"DELETE FROM notes WHERE {where} RETURNING id, status", *values)
    for row in rows:
        if row["status"] == "accepted":
            await outdated_replies.lose_note(db, row["id"])
    return [row["id"] for row in rows]


def _as_note(row: sqlite3.Row) -> Note:
    said = (row["text"], row["person"], row["name"], load_scope(row["scope"]))
    return Note(row["id"], *said, row["status"], row["at"], row["terms"])
