"""Answers that someone asked to keep. They lead later questions to the sources."""

import re
import sqlite3
import time
from dataclasses import dataclass, replace

from core.access import Scope
from core.library.library import Library
from core.memory import evidence, notes
from core.memory.answers import Answer, day_of
from core.memory.cache.same_question import digest, plain
from core.memory.history.exchanges import ANSWERS
from core.memory.keyword_ranking import best, stored_terms
from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class SavedAnswer:
    id: int
    message: str
    name: str
    """Of its file."""
    question: str
    answer: Answer
    scope: Scope
    seen: str
    written: str
    at: float


def why_not(answer: Answer) -> str:
    """Why an answer cannot be saved, or nothing."""
    if not answer.citations:
        return "it has no sources"
    if answer.trace.flawed:
        return "it is not a whole, checked answer"
    return "an attachment belongs to its thread alone" * ("attachment" in answer.trace.depends_on)


async def add(
    library: Library,
    message: str,
    scope: Scope,
    people: tuple[str, str],
    question: str,
    answer: Answer,
) -> SavedAnswer:
    """`people` are who saved it and who asked. It replaces one to the same question there."""
    seen = await library.catalog.documents_by_id(Scope(), list(answer.trace.documents_seen))
    # Earlier turns and notes are free text, which may tell of anything in their scope.
    if "history" not in answer.trace.depends_on and not any(c.note for c in answer.citations):
        scope = evidence.narrowed(library, scope, seen)
    now, slug = time.time(), "-".join(re.findall(r"[^\W_]+", question.lower()))[:50].strip("-")
    name = f"{day_of(now)}-{slug}-{digest(message)[:6]}.md"
    async with library.db.transaction() as tx:
        sql = "SELECT id, question FROM saved WHERE scope = ?"
        for row in await tx.rows(sql, evidence.dump_scope(scope)):
            if plain(row["question"]) == plain(question):
                await tx.execute("DELETE FROM saved WHERE id = ?", row["id"])
        rows = await tx.execute(
            "INSERT INTO saved VALUES (NULL, ?, ?, '', ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
            *(message, name, question, stored_terms(question[:2000], answer.text)),
            *(ANSWERS.dump_json(answer).decode(), evidence.places_of(seen), *people),
            *(scope.audience, evidence.dump_scope(scope), now),
        )
    return _as_saved(rows[0])


async def of_message(db: Queries, message: str) -> SavedAnswer | None:
    """Return the answer that the `save` command with this key saved."""
    row = await db.row("SELECT * FROM saved WHERE message = ?", message)
    return _as_saved(row) if row else None


async def every(db: Queries) -> list[SavedAnswer]:
    """Return all saved answers, whoever may see them and whether or not they still hold."""
    return [_as_saved(row) for row in await db.rows("SELECT * FROM saved")]


async def select(db: Queries, where: str = "", *values: object) -> list[SavedAnswer]:
    return [_as_saved(row) for row in await db.rows(f"SELECT * FROM saved {where}", *values)]


async def is_visible(db: Queries, scope: Scope, saved: SavedAnswer) -> bool:
    return scope.covers(saved.scope) and await evidence.are_visible(db, scope, saved.seen)


async def current(db: Queries, scope: Scope, saved: SavedAnswer) -> SavedAnswer | None:
    """With its sources where they stand now. None if it is withdrawn or outside the scope."""
    citations = saved.answer.citations
    if not await is_visible(db, scope, saved):
        return None
    if await db.row("SELECT 1 FROM disliked WHERE origin = ?", saved.message):
        return None
    cited_notes = {citation.note for citation in citations if citation.note}
    if cited_notes and cited_notes - {note.id for note in await notes.visible(db, scope)}:
        return None
    found = await evidence.locate_all(db, scope, evidence.evidence_of(citations))
    moved = evidence.moved(citations, found)
    return replace(saved, answer=replace(saved.answer, citations=moved)) if moved else None


async def about(db: Queries, scope: Scope, terms: set[str], limit: int) -> list[SavedAnswer]:
    sql = "SELECT id, terms FROM saved WHERE audience IN ('open', ?) ORDER BY id DESC"
    rows, found = await db.rows(sql, scope.audience), list[SavedAnswer]()
    for index in best(terms, [set(row["terms"].split()) for row in rows])[: limit * 4]:
        for saved in await select(db, "WHERE id = ?", rows[index]["id"]):
            if len(found) < limit and (standing := await current(db, scope, saved)):
                found.append(standing)
    return found


def _as_saved(row: sqlite3.Row) -> SavedAnswer:
    return SavedAnswer(
        **{
            name: row[name]
            for name in ("id", "message", "name", "question", "seen", "written", "at")
        },
        answer=ANSWERS.validate_json(row["answer"]),
        scope=evidence.load_scope(row["scope"]),
    )
