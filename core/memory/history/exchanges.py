"""What each question left behind: who asked it where, the answer, and people's votes on it."""

import sqlite3
import time
from dataclasses import dataclass

from pydantic import TypeAdapter

from core.access import Scope
from core.memory.answers import Answer
from core.store.database import Queries

ANSWERS = TypeAdapter(Answer)
SCOPES = TypeAdapter(Scope)


@dataclass(frozen=True, slots=True)
class Exchange:
    """One row of the traces."""

    id: int
    at: float
    message: str
    """The key of the question. The reply stands in the outbox under `reply_key` of it."""
    scope: Scope
    person: str
    question: str
    """Empty once its message was deleted."""
    answer: Answer


async def add(
    db: Queries, message: str, scope: Scope, person: str, question: str, answer: Answer
) -> int:
    rows = await db.execute(
        "INSERT INTO traces (at, message, session, audience, scope, person, question, route, "
        "answer) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        *(time.time(), message, scope.session, scope.audience, SCOPES.dump_json(scope).decode()),
        *(person, question, answer.route, ANSWERS.dump_json(answer).decode()),
    )
    return int(rows[0]["id"])


async def of_message(db: Queries, message: str) -> Exchange | None:
    return next(iter(await exchanges(db, "WHERE message = ?", message)), None)


async def get(db: Queries, trace: int) -> Exchange | None:
    """Return the exchange with this id. Its `question` is empty if the message was deleted."""
    return next(iter(await exchanges(db, "WHERE id = ?", trace)), None)


async def latest_in_session(db: Queries, session: str, limit: int) -> list[Exchange]:
    """Return a session's last exchanges, newest first. Questions with no session have none."""
    where = "WHERE session = ? AND session != '' ORDER BY id DESC LIMIT ?"
    return await exchanges(db, where, session, limit)


async def latest(db: Queries, scope: Scope) -> Exchange | None:
    where = "WHERE session = ? ORDER BY id DESC LIMIT 1"
    return next(iter(await exchanges(db, where, scope.session)), None)


async def vote(db: Queries, trace: int, person: str, is_up: bool) -> None:
    await db.execute("REPLACE INTO votes VALUES (?, ?, ?, ?)", trace, person, is_up, time.time())


async def remove_vote(db: Queries, trace: int, person: str, is_up: bool) -> None:
    sql = "DELETE FROM votes WHERE trace = ? AND person = ? AND is_up = ?"
    await db.execute(sql, trace, person, is_up)


async def forget_question(db: Queries, message: str) -> None:
    """The answer is kept, because its reply still stands and may yet be outdated."""
    await db.execute(
        "UPDATE traces SET question = '', "
        "answer = json_set(answer, '$.trace.searches', json('[]')) WHERE message = ?",
        message,
    )


async def erase(db: Queries, person: str) -> None:
    await db.execute("DELETE FROM traces WHERE person = ?", person)
    await db.execute("DELETE FROM votes WHERE person = ?", person)


async def prune(db: Queries, before: float) -> None:
    await db.execute("DELETE FROM traces WHERE at < ?", before)


async def exchanges(db: Queries, where: str, *values: object) -> list[Exchange]:
    return [_as_exchange(row) for row in await db.rows(f"SELECT * FROM traces {where}", *values)]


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
