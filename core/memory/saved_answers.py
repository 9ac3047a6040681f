"""Stores the answers that someone asked to keep. They lead later questions to the sources."""

import re
import sqlite3
import time
from dataclasses import dataclass, replace

from core.access import EVERYTHING, Scope
from core.chat.normalized_text import digest, plain
from core.library.library import Library
from core.memory import evidence, notes
from core.memory.answers import Answer, day_of
from core.memory.history.exchanges import ANSWERS
from core.memory.keyword_ranking import best, stored_terms
from core.store.database import Queries

LEADS = 2
"""The most saved answers that the model is given with a question."""


@dataclass(frozen=True, slots=True)
class SavedAnswer:
    """An answer that someone asked to keep with `save`."""

    id: int
    message: str
    name: str
    """The name of its file."""
    question: str
    answer: Answer
    scope: Scope
    seen: str
    """Where each document lay that went to the model, from `evidence.places_of`."""
    written: str
    """A hash of what its file shows, and where."""
    at: float


def why_not(answer: Answer) -> str:
    """Say why an answer cannot be saved, or return an empty string if it can."""
    if not answer.citations:
        return "it has no sources"
    if answer.outcome not in ("answered", "partial"):
        return "it does not answer the question"
    if answer.trace.flawed:
        return "it is not a whole, checked answer"
    if "attachment" in answer.trace.depends_on:
        return "an attachment belongs to its thread alone"
    if any(citation.kind == "change" for citation in answer.citations):
        return "what changed lately is soon out of date"
    return ""


async def add(
    library: Library,
    message: str,
    scope: Scope,
    people: tuple[str, str],
    question: str,
    answer: Answer,
) -> SavedAnswer:
    """Save an answer, in place of any to the same question in the same scope.

    `people` are who saved it and who asked.
    """
    seen = await library.catalog.documents_by_id(EVERYTHING, list(answer.trace.documents_seen))
    # Earlier turns and notes are free text, which may tell of anything in their scope.
    if "history" not in answer.trace.depends_on and not any(c.note for c in answer.citations):
        scope = evidence.narrowed(library, scope, seen)
    now = time.time()
    slug = "-".join(re.findall(r"[^\W_]+", question.lower()))[:50].strip("-")
    name = f"{day_of(now)}-{slug}-{digest(message)[:6]}.md"
    async with library.db.transaction() as tx:
        sql = "SELECT id, question FROM saved WHERE scope = ?"
        for row in await tx.rows(sql, evidence.dump_scope(scope)):
            if plain(row["question"]) == plain(question):
                await tx.execute("DELETE FROM saved WHERE id = ?", row["id"])
        rows = await tx.execute(
            "INSERT INTO saved VALUES (NULL, ?, ?, '', ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
            message,
            name,
            question,
            stored_terms(question[:2000], answer.text),
            ANSWERS.dump_json(answer).decode(),
            evidence.places_of(seen),
            *people,
            scope.audience,
            evidence.dump_scope(scope),
            now,
        )
    return _as_saved(rows[0])


async def of_message(db: Queries, message: str) -> SavedAnswer | None:
    """Return the answer that the `save` command with this key saved."""
    row = await db.row("SELECT * FROM saved WHERE message = ?", message)
    return _as_saved(row) if row else None


async def every(db: Queries) -> list[SavedAnswer]:
    """Return all saved answers, whoever may see them and whether or not they still hold."""
    return [_as_saved(row) for row in await db.rows("SELECT * FROM saved")]


async def is_visible(db: Queries, scope: Scope, saved: SavedAnswer) -> bool:
    """Tell whether a scope may see a saved answer and every document behind it."""
    return scope.covers(saved.scope) and await evidence.are_visible(db, scope, saved.seen)


async def current(db: Queries, scope: Scope, saved: SavedAnswer) -> SavedAnswer | None:
    """Return a saved answer with its sources where they stand now.

    The result is None if it is withdrawn or outside the scope.
    """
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
    """Return the saved answers that best match these terms and still hold."""
    sql = "SELECT id, terms FROM saved WHERE audience IN ('open', ?) ORDER BY id DESC"
    rows = await db.rows(sql, scope.audience)
    found: list[SavedAnswer] = []
    for index in best(terms, [set(row["terms"].split()) for row in rows])[: limit * 4]:
        if len(found) == limit:
            break
        row = await db.row("SELECT * FROM saved WHERE id = ?", rows[index]["id"])
        if row is None:
            continue
        if standing := await current(db, scope, _as_saved(row)):
            found.append(standing)
    return found


def _as_saved(row: sqlite3.Row) -> SavedAnswer:
    return SavedAnswer(
        id=row["id"],
        message=row["message"],
        name=row["name"],
        question=row["question"],
        seen=row["seen"],
        written=row["written"],
        at=row["at"],
        answer=ANSWERS.validate_json(row["answer"]),
        scope=evidence.load_scope(row["scope"]),
    )
