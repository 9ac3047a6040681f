"""Stored answers, and all that must hold before one is given again."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from core.access import Scope
from core.library.catalog import Catalog, as_passage
from core.library.documents import Hit
from core.library.library import Library
from core.memory import evidence
from core.memory.answers import Answer, Citation, Trace, day_of, sources
from core.memory.cache.same_question import wording
from core.memory.history.exchanges import ANSWERS, Exchange
from core.store.database import Queries

CITATIONS = TypeAdapter(tuple[Citation, ...])
TOP_HITS = 8
NEARBY = 8
"""How many passages on each side of a quote are recognised after an edit."""
NEVER = -1
CANDIDATES = """
    SELECT a.*, t.message, t.at, t.answer FROM answers a JOIN traces t ON t.id = a.trace
    WHERE wording = ? AND a.audience IN ('open', ?) AND stamp = ? AND message NOT IN disliked
    ORDER BY paths = ? DESC, trace DESC LIMIT 4
"""


@dataclass(frozen=True, slots=True)
class Repeat:
    answer: Answer
    origin: str
    """The key of the question that it was written for."""
    tokens: int
    """What it cost then."""


def is_reusable(answer: Answer) -> bool:
    trace = answer.trace
    return answer.route in ("sources", "wiki", "none") and not (trace.depends_on or trace.flawed)


def again(answer: Answer, origin: str, at: float, revision: int) -> Repeat:
    """The same answer at no cost."""
    first = answer.trace
    trace = Trace(revision, documents_seen=first.documents_seen, small_talk=first.small_talk)
    if not answer.citations:
        return Repeat(replace(answer, trace=trace), origin, first.tokens.total)
    repeat = Answer(answer.text, "repeat", answer.citations, trace, day_of(at))
    return Repeat(repeat, origin, first.tokens.total)


async def searchable_revision(db: Queries) -> int:
    """The folder's revision, or NEVER while search has yet to take in a recorded change."""
    revision = await Catalog(db).revision()
    return NEVER if await db.row("SELECT 1 FROM word_backlog LIMIT 1") else revision


async def store(db: Queries, exchange: Exchange, stamp: str, revision: int) -> None:
    """`revision` is the `searchable_revision` from before the answer was begun."""
    answer, scope = exchange.answer, exchange.scope
    if not (answer.citations and is_reusable(answer)):
        return
    quoted = evidence.evidence_of(answer.citations)
    ids = answer.trace.documents_seen | {one.document for one in quoted}
    seen = await Catalog(db).documents_by_id(scope, list(ids))
    unchanged = {d.id for d in seen if d.revision <= answer.trace.revision}
    if len(seen) < len(ids) or any(one.document not in unchanged for one in quoted):
        return
    lines = set[int]()
    for content, ordinal in {(one.content, one.ordinal) for one in quoted}:
        sql = "SELECT * FROM passages WHERE content = ? AND ordinal BETWEEN ? AND ?"
        for passage in map(
            as_passage, await db.rows(sql, content, ordinal - NEARBY, ordinal + NEARBY)
        ):
            lines |= _checksums(passage.headings, passage.text)
    await db.execute(
        "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(exchange.id, wording(exchange.question), scope.audience, _paths(scope), stamp),
        *(evidence.places_of(seen), json.dumps(sorted(lines))),
        *(CITATIONS.dump_json(answer.citations).decode(), revision),
    )


async def recall(library: Library, scope: Scope, question: str, stamp: str) -> Repeat | None:
    values = (wording(question), scope.audience, stamp, _paths(scope))
    for row in await library.db.rows(CANDIDATES, *values):
        if repeat := await _checked(library, scope, row):
            return repeat
    return None


async def origins(db: Queries, scope: Scope, question: str) -> list[str]:
    """Of the answers to this question that are stored for a scope."""
    rows = await db.rows(
        "SELECT message, seen FROM answers a JOIN traces t ON t.id = a.trace "
        "WHERE wording = ? AND a.audience IN ('open', ?)",
        *(wording(question), scope.audience),
    )
    return [row["message"] for row in rows if await evidence.are_visible(db, scope, row["seen"])]


async def _checked(library: Library, scope: Scope, row: sqlite3.Row) -> Repeat | None:
    db = library.db
    revision = await searchable_revision(db)
    if revision == NEVER or not await evidence.are_visible(db, scope, row["seen"]):
        return None
    answer, stored = ANSWERS.validate_json(row["answer"]), CITATIONS.validate_json(row["citations"])
    found = await evidence.locate_all(db, scope, evidence.evidence_of(stored))
    citations = evidence.moved(stored, found)
    # The text points at its sources by number, so they must still fall into the same groups.
    if citations is None or _numbers(citations) != _numbers(answer.citations):
        return None
    has_changed, is_same_scope = revision != row["checked"], row["paths"] == _paths(scope)
    if has_changed or not is_same_scope:
        hits = await _top_hits(library, scope, answer.trace)
        if not all(evidence.load_scope(row["paths"]).sees(*_place(hit)) for hit in hits):
            return None
        lines = set(json.loads(row["lines"]))
        if has_changed and await _any_new(db, [*hits, *found.values()], answer.trace, lines):
            return None
        citations = evidence.labelled(
            citations, await evidence.labels_of(library, scope, citations)
        )
        if is_same_scope:
            await _note_check(library, row["trace"], revision, citations)
    if await library.catalog.revision() != revision:
        return None
    return again(replace(answer, citations=citations), row["message"], row["at"], revision)


async def _note_check(
    library: Library, trace: int, revision: int, citations: tuple[Citation, ...]
) -> None:
    """While vectors are missing, the same search may yet find more, so it will be run again."""
    status = await library.search.status()
    await library.db.execute(
        "UPDATE answers SET checked = ?, citations = ? WHERE trace = ?",
        NEVER if 0 < status.vectors < status.passages else revision,
        *(CITATIONS.dump_json(citations).decode(), trace),
    )


async def _top_hits(library: Library, scope: Scope, trace: Trace) -> list[Hit]:
    return [
        hit
        for search in trace.searches
        for hit in await library.search.find(scope, search.text, (), search.within, TOP_HITS)
    ]


async def _any_new(db: Queries, hits: Sequence[Hit], trace: Trace, lines: set[int]) -> bool:
    """A hit is old if the model saw its document as it is, or if its text stood near a quote."""
    rows = await db.rows(
        "SELECT hash FROM contents WHERE hash IN (SELECT value FROM json_each(?)) AND revision > ?",
        *(json.dumps([hit.document.content for hit in hits]), trace.revision),
    )
    read_since = {row["hash"] for row in rows}
    return any(
        not _checksums(hit.passage.headings, hit.passage.text) <= lines
        for hit in hits
        if hit.document.id not in trace.documents_seen
        or hit.document.revision > trace.revision
        or hit.document.content in read_since
    )


def _checksums(headings: Sequence[str], text: str) -> set[int]:
    lines = (*headings, *text.splitlines())
    return {zlib.crc32("".join(line.split()).encode(errors="replace")) for line in lines}


def _numbers(citations: tuple[Citation, ...]) -> list[list[str]]:
    return [[citation.quote for citation in group] for group in sources(citations)]


def _place(hit: Hit) -> tuple[str, str | None]:
    return hit.document.path, hit.document.kept_under


def _paths(scope: Scope) -> str:
    return evidence.dump_scope(Scope(only=scope.only, hidden=scope.hidden))
