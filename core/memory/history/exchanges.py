"""Stores exchanges: who asked what and where, the answer, and people's votes on it.

Their table is `traces`, so a column or parameter named `trace` holds an exchange's id.
"""

import json
import sqlite3
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from pydantic import TypeAdapter

from core.access import Scope
from core.memory.answers import Answer
from core.store.database import Queries

ANSWERS = TypeAdapter(Answer)
SCOPES = TypeAdapter(Scope)
PAGE = 200
IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Exchange:
    """A question and its answer, as they are stored."""

    id: int
    at: float
    message: str
    """The key of the question. The reply stands in the outbox under `reply_key` of it."""
    scope: Scope
    person: str
    question: str
    """Empty once its message was deleted."""
    answer: Answer

    @property
    def is_direct(self) -> bool:
        """Whether it was asked in a direct message."""
        return self.scope.audience == self.person


@dataclass(frozen=True, slots=True)
class Vote:
    """A person's thumbs-up or thumbs-down on an answer."""

    trace: int
    """The id of the exchange."""
    person: str
    is_up: bool


@dataclass(frozen=True, slots=True)
class FirstSeen:
    """The first exchange of a session in which a document went to the model."""

    session: str
    document: int
    trace: int


async def add(
    db: Queries, message: str, scope: Scope, person: str, question: str, answer: Answer
) -> int:
    """Store a question with its answer, and return the exchange's id."""
    rows = await db.execute(
        "INSERT INTO traces (at, message, session, audience, scope, person, question, route, "
        "answer) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        time.time(),
        message,
        scope.session,
        scope.audience,
        SCOPES.dump_json(scope).decode(),
        person,
        question,
        answer.route,
        ANSWERS.dump_json(answer).decode(),
    )
    return int(rows[0]["id"])


async def of_message(db: Queries, message: str) -> Exchange | None:
    """Return the exchange of the question with this key."""
    return await _first(db, "WHERE message = ?", message)


async def get(db: Queries, exchange_id: int) -> Exchange | None:
    """Return the exchange with this id. Its `question` is empty if the message was deleted."""
    return await _first(db, "WHERE id = ?", exchange_id)


async def latest_in_session(db: Queries, session: str, limit: int) -> list[Exchange]:
    """Return a session's last exchanges, newest first. Questions with no session have none."""
    where = "WHERE session = ? AND session != '' ORDER BY id DESC LIMIT ?"
    return await _select(db, where, session, limit)


async def latest(db: Queries, scope: Scope) -> Exchange | None:
    """Return the newest exchange of the scope's session."""
    where = "WHERE session = ? ORDER BY id DESC LIMIT 1"
    return await _first(db, where, scope.session)


async def by_id(db: Queries, ids: Iterable[int | None]) -> list[Exchange]:
    """Return the exchanges with these ids, oldest first.

    They are read a page at a time, so that questions get their turn in between.
    """
    wanted = sorted({trace for trace in ids if trace})
    found = []
    for start in range(0, len(wanted), PAGE):
        page = json.dumps(wanted[start : start + PAGE])
        found += await _select(db, f"WHERE id {IN_LIST} ORDER BY id", page)
    return found


async def questions_of(db: Queries, ids: Iterable[int]) -> dict[int, str]:
    """Return the questions of these exchanges, which is far quicker than reading them whole."""
    sql = f"SELECT id, question FROM traces WHERE id {IN_LIST}"
    return {row["id"]: row["question"] for row in await db.rows(sql, json.dumps(list(ids)))}


async def page_after(db: Queries, after: int, person: str, limit: int) -> list[Exchange]:
    """Return the next exchanges after an id. An empty `person` means anyone."""
    where = "WHERE id > ? AND ? IN ('', person) ORDER BY id LIMIT ?"
    return await _select(db, where, after, person, limit)


async def asked_between(db: Queries, since: float, until: float, last: int = 0) -> list[Exchange]:
    """Return the exchanges of a time span without small talk, oldest first: all, or the `last`."""
    rows = await db.rows(
        "SELECT id FROM traces WHERE at >= ? AND at < ? "
        "AND json_extract(answer, '$.trace.is_late') IS NOT 1 "
        "AND NOT json_extract(answer, '$.trace.small_talk') ORDER BY at DESC LIMIT ?",
        since,
        until,
        last or -1,
    )
    return await by_id(db, [row["id"] for row in rows])


async def exists(db: Queries, exchange_id: int | None) -> bool:
    return await db.row("SELECT 1 FROM traces WHERE id = ?", exchange_id) is not None


async def last_id(db: Queries) -> int:
    """Return the id of the newest exchange, or 0 if there is none."""
    return int(await db.value("SELECT coalesce(max(id), 0) FROM traces"))


async def count_asked_by(db: Queries, person: str) -> int:
    return int(await db.value("SELECT count(*) FROM traces WHERE person = ?", person))


async def times_asked_by(db: Queries, person: str) -> dict[int, float]:
    """Return when each of a person's exchanges took place, by id."""
    rows = await db.rows("SELECT id, at FROM traces WHERE person = ?", person)
    return {row["id"]: row["at"] for row in rows}


async def with_question(db: Queries, ids: Iterable[int]) -> set[int]:
    """Return those of these ids whose question was not deleted, erased or dropped for its age."""
    return set(await sessions_of(db, ids))


async def sessions_of(db: Queries, ids: Iterable[int]) -> dict[int, str]:
    """Return the session of each of these exchanges that still has its question, oldest first."""
    sql = f"SELECT id, session FROM traces WHERE id {IN_LIST} AND question != '' ORDER BY id"
    return {row["id"]: row["session"] for row in await db.rows(sql, json.dumps(list(ids)))}


async def ids_in_sessions(db: Queries, sessions: Collection[str]) -> set[int]:
    sql = f"SELECT id FROM traces WHERE session {IN_LIST}"
    return {row["id"] for row in await db.rows(sql, json.dumps(list(sessions)))}


async def ids_with_failed_checks(db: Queries, after: int) -> set[int]:
    """Return the ids after this one of the answers in which a figure failed its check."""
    sql = (
        "SELECT id FROM traces WHERE id > ? AND json_array_length(answer, '$.trace.failed_checks')"
    )
    return {row["id"] for row in await db.rows(sql, after)}


async def first_seen(db: Queries, sessions: Collection[str]) -> list[FirstSeen]:
    """Return when each document first went to the model in each of these sessions."""
    rows = await db.rows(
        "SELECT session, d.value AS document, min(t.id) AS trace "
        "FROM traces t, json_each(answer, '$.trace.documents_seen') d "
        f"WHERE session {IN_LIST} GROUP BY session, d.value",
        json.dumps(list(sessions)),
    )
    return [FirstSeen(row["session"], row["document"], row["trace"]) for row in rows]


async def vote(db: Queries, exchange_id: int, person: str, is_up: bool) -> None:
    """Store a person's thumbs-up or thumbs-down on an answer."""
    await db.execute(
        "REPLACE INTO votes VALUES (?, ?, ?, ?)", exchange_id, person, is_up, time.time()
    )


async def remove_vote(db: Queries, exchange_id: int, person: str, is_up: bool) -> None:
    sql = "DELETE FROM votes WHERE trace = ? AND person = ? AND is_up = ?"
    await db.execute(sql, exchange_id, person, is_up)


async def votes_on(db: Queries, ids: Iterable[int]) -> list[Vote]:
    """Return all votes on the exchanges with these ids."""
    sql = f"SELECT * FROM votes WHERE trace {IN_LIST} ORDER BY trace, person, is_up"
    return [_as_vote(row) for row in await db.rows(sql, json.dumps(list(ids)))]


async def thumbs_down(db: Queries, since: float = 0) -> list[Vote]:
    """Return the thumbs-down that were given since a time. The answers may be older."""
    rows = await db.rows("SELECT * FROM votes WHERE NOT is_up AND at >= ?", since)
    return [_as_vote(row) for row in rows]


async def forget_question(db: Queries, message: str) -> None:
    """Blank a deleted question, and the searches that were made for it.

    The answer is kept, because its reply still stands and may yet be outdated.
    """
    await db.execute(
        "UPDATE traces SET question = '', "
        "answer = json_set(answer, '$.trace.searches', json('[]')) WHERE message = ?",
        message,
    )


async def blank_former_text(db: Queries, document: int, notice: str) -> list[Exchange]:
    """Put a notice in place of each answer that quotes a document's former text. Returns those."""
    quoting = await _select(
        db,
        "WHERE EXISTS (SELECT 1 FROM json_each(answer, '$.citations') "
        "WHERE json_extract(value, '$.document') = ?)",
        document,
    )
    await db.execute(
        "UPDATE traces SET answer = json_set(answer, '$.text', ?, '$.citations', json('[]'), "
        "'$.trace.repairs', json('[]'), '$.trace.failed_checks', json('[]')) "
        "WHERE id IN (SELECT value FROM json_each(?))",
        notice,
        json.dumps([exchange.id for exchange in quoting]),
    )
    return quoting


async def erase(db: Queries, person: str) -> None:
    """Delete a person's exchanges and votes."""
    await db.execute("DELETE FROM traces WHERE person = ?", person)
    await db.execute("DELETE FROM votes WHERE person = ?", person)


async def prune(db: Queries, before: float) -> None:
    """Delete the exchanges from before this time."""
    await db.execute("DELETE FROM traces WHERE at < ?", before)


async def _select(db: Queries, where: str, *values: object) -> list[Exchange]:
    return [_as_exchange(row) for row in await db.rows(f"SELECT * FROM traces {where}", *values)]


async def _first(db: Queries, where: str, *values: object) -> Exchange | None:
    found = await _select(db, where, *values)
    return found[0] if found else None


def _as_vote(row: sqlite3.Row) -> Vote:
    return Vote(row["trace"], row["person"], bool(row["is_up"]))


def _as_exchange(row: sqlite3.Row) -> Exchange:
    return Exchange(
        id=row["id"],
        at=row["at"],
        message=row["message"],
        scope=SCOPES.validate_json(row["scope"]),
        person=row["person"],
        question=row["question"],
        answer=ANSWERS.validate_json(row["answer"]),
    )
