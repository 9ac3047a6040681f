"""The answer cache: stores answers, and checks all that must hold before one is repeated."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from core.access import Scope
from core.chat.normalized_text import wording
from core.library.catalog import Catalog
from core.library.documents import Hit
from core.library.library import Library
from core.memory import evidence
from core.memory.answers import Answer, Citation, Trace, day_of, sources
from core.memory.cache import declined, steering
from core.memory.cache.rested_on import are_unchanged, checksum, still_stands
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.memory.judge import Judge
from core.memory.keyword_ranking import asked_terms
from core.store.database import Queries

CITATIONS = TypeAdapter(tuple[Citation, ...])
TOP_HITS = 8
NEARBY = 8
"""How many passages on each side of a quote are recognised after an edit."""
NEVER = -1
CANDIDATES = """
    SELECT trace FROM answers WHERE wording = ? AND audience IN ('open', ?)
    ORDER BY paths = ? DESC, trace DESC LIMIT 8
"""
CACHED = """
    SELECT a.* FROM answers a JOIN traces t ON t.id = a.trace
    WHERE trace = ? AND a.audience IN ('open', ?) AND message NOT IN disliked
"""


@dataclass(frozen=True, slots=True)
class Repeat:
    """An earlier answer that is given again."""

    answer: Answer
    origin: str
    """The key of the question that it was written for."""
    tokens: int
    """What it cost then."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A cached answer against which code has found nothing."""

    first: Exchange
    repeat: Repeat
    changes: Sequence[steering.Change]
    """The notes and cards that may yet turn out to bear on it."""


def is_reusable(answer: Answer) -> bool:
    """Tell whether an answer is sound and would be the same for another asker or day."""
    trace = answer.trace
    return answer.route in ("sources", "wiki", "none") and not (trace.depends_on or trace.flawed)


def again(answer: Answer, origin: str, at: float, revision: int) -> Repeat:
    """Make a repeat of an answer that was written at the time `at`. Its trace shows no cost."""
    first = answer.trace
    trace = Trace(revision, documents_seen=first.documents_seen, small_talk=first.small_talk)
    if not answer.citations:
        return Repeat(replace(answer, trace=trace), origin, first.tokens.total)
    repeat = replace(answer, route="repeat", trace=trace, remembered_from=day_of(at))
    return Repeat(repeat, origin, first.tokens.total)


async def searchable_revision(db: Queries) -> int:
    """Return the folder's revision, or NEVER while search has yet to take in a change."""
    catalog = Catalog(db)
    revision = await catalog.revision()
    return NEVER if await catalog.has_unindexed_changes() else revision


async def store(db: Queries, exchange: Exchange, stamp: str, revision: int) -> None:
    """Cache an answer, if it is reusable and its sources did not change while it was written.

    `revision` is the `searchable_revision` from before the answer was begun.
    """
    answer = exchange.answer
    scope = exchange.scope
    if not (answer.is_memorable and is_reusable(answer)):
        return
    quoted = evidence.evidence_of(answer.citations)
    ids = answer.trace.documents_seen | {one.document for one in quoted}
    seen = await Catalog(db).documents_by_id(scope, list(ids))
    unchanged = {d.id for d in seen if d.revision <= answer.trace.revision}
    if len(seen) < len(ids) or any(one.document not in unchanged for one in quoted):
        return
    lines = set[int]()
    for content, ordinal in {(one.content, one.ordinal) for one in quoted}:
        nearby = range(ordinal - NEARBY, ordinal + NEARBY + 1)
        for passage in await Catalog(db).passages_of_content(content, nearby):
            lines |= _checksums(passage.headings, passage.text)
    await db.execute(
        "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        exchange.id,
        wording(exchange.question),
        scope.audience,
        _paths(scope),
        stamp,
        evidence.places_of(seen),
        json.dumps(sorted(lines)),
        CITATIONS.dump_json(answer.citations).decode(),
        revision,
    )
    await db.execute(
        "INSERT OR IGNORE INTO answer_keys SELECT value, ?, ? FROM json_each(?)",
        scope.audience,
        exchange.id,
        keys_of(asked_terms(exchange.question), (one.document for one in quoted)),
    )


def keys_of(terms: Iterable[str], documents: Iterable[int]) -> str:
    """Return, as JSON, the keys in `answer_keys` of some keywords and document ids."""
    return json.dumps([*terms, *{f"#{document}" for document in documents}])


async def recall(
    library: Library, scope: Scope, question: str, stamp: str, judge: Judge | None = None
) -> Repeat | None:
    """Return a cached answer to this question that still holds and that the scope may see.

    Without a `judge`, any new note or card ends it.
    """
    rows = await library.db.rows(CANDIDATES, wording(question), scope.audience, _paths(scope))
    for row in rows:
        if found := await candidate(library, scope, stamp, row["trace"]):
            if not found.changes:
                return found.repeat
            if repeat := await confirm(library, judge, scope, stamp, found):
                return repeat
    return None


async def candidate(
    library: Library, scope: Scope, stamp: str, exchange_id: int, hits: Sequence[Hit] = ()
) -> Candidate | None:
    """Return an exchange's cached answer, if it passes each check that code can make.

    `hits` are what search found for the question, if that is in other words.
    """
    row = await library.db.row(CACHED, exchange_id, scope.audience)
    first = await exchanges.get(library.db, exchange_id)
    if row is None or first is None:
        return None
    changes = await steering.changes_since(library.db, scope, first, row["stamp"], stamp)
    if changes is None or await _were_out_of_reach(library.db, hits, first):
        return None
    repeat = await _checked(library, scope, row, first)
    return Candidate(first, repeat, changes) if repeat else None


async def confirm(
    library: Library,
    judge: Judge | None,
    scope: Scope,
    stamp: str,
    found: Candidate,
    hits: Sequence[Hit] = (),
) -> Repeat | None:
    """Return a candidate's answer, unless a new note or card bears on it.

    Code checks it once more, since it may have been retracted or outdated while a model read it.
    """
    if not await steering.outlives(library.db, judge, found.first, found.changes):
        return None
    current = await candidate(library, scope, stamp, found.first.id, hits)
    return current.repeat if current and not current.changes else None


async def origins(db: Queries, scope: Scope, question: str) -> list[str]:
    """Return the keys of the questions whose cached answers this scope has for this wording."""
    rows = await db.rows(
        "SELECT message, seen FROM answers a JOIN traces t ON t.id = a.trace "
        "WHERE wording = ? AND a.audience IN ('open', ?)",
        wording(question),
        scope.audience,
    )
    same = [row["message"] for row in rows if await evidence.are_visible(db, scope, row["seen"])]
    return same + [row["origin"] for row in await declined.matches(db, scope, question)]


async def _were_out_of_reach(db: Queries, hits: Sequence[Hit], first: Exchange) -> bool:
    """Tell whether a hit is one that the first asker could not see, or has come since."""
    if not hits:
        return False
    if not all(first.scope.sees(*_place(hit)) for hit in hits[:TOP_HITS]):
        return True
    trace = first.answer.trace
    later = [hit for hit in hits[:TOP_HITS] if hit.document.revision > trace.revision]
    lines = await db.value("SELECT lines FROM answers WHERE trace = ?", first.id)
    return await _any_new(db, later, trace, set(json.loads(lines or "[]")))


async def _checked(
    library: Library, scope: Scope, row: sqlite3.Row, first: Exchange
) -> Repeat | None:
    """Return a cached answer as a repeat, unless its quotes are gone or search finds more now."""
    db = library.db
    revision = await searchable_revision(db)
    if revision == NEVER or not await evidence.are_visible(db, scope, row["seen"]):
        return None
    answer = first.answer
    stored = CITATIONS.validate_json(row["citations"])
    found = await evidence.locate_all(db, scope, evidence.evidence_of(stored))
    citations = evidence.moved(stored, found)
    # The text points at its sources by number, so they must still fall into the same groups.
    if citations is None or _numbers(citations) != _numbers(answer.citations):
        return None
    has_changed = revision != row["checked"]
    is_same_scope = row["paths"] == _paths(scope)
    if has_changed or not is_same_scope:
        hits = await _top_hits(library, scope, answer.trace)
        if not all(evidence.load_scope(row["paths"]).sees(*_place(hit)) for hit in hits):
            return None
        lines = set(json.loads(row["lines"]))
        if has_changed and await _any_new(db, [*hits, *found.values()], answer.trace, lines):
            return None
        if has_changed and not await _rests_on_same(library, scope, answer.trace, found, lines):
            return None
        citations = evidence.labelled(
            citations, await evidence.labels_of(library, scope, citations)
        )
        if is_same_scope:
            await _note_check(library, row["trace"], revision, citations)
    if await library.catalog.revision() != revision:
        return None
    return again(replace(answer, citations=citations), first.message, first.at, revision)


async def _rests_on_same(
    library: Library, scope: Scope, trace: Trace, found: evidence.Found, lines: set[int]
) -> bool:
    """Tell whether all the text that an answer rested on is still there, quoted or not."""
    if not await are_unchanged(library.catalog, scope, trace.covered, trace.revision):
        return False
    documents = {one.document: hit.document for one, hit in found.items()}
    rested_on = trace.rested_on
    if rested_on is None:
        # All that is known of an older answer is the lines around its quotes.
        rested_on = dict.fromkeys(documents, lines)
    return await still_stands(library.catalog, scope, rested_on, trace.revision, documents)


async def _note_check(
    library: Library, exchange_id: int, revision: int, citations: tuple[Citation, ...]
) -> None:
    """Note the revision in which an answer was found to hold, to spare the next check.

    While vectors are missing, the same search may yet find more, so it will be run again.
    """
    status = await library.search.status()
    await library.db.execute(
        "UPDATE answers SET checked = ?, citations = ? WHERE trace = ?",
        NEVER if 0 < status.vectors < status.passages else revision,
        CITATIONS.dump_json(citations).decode(),
        exchange_id,
    )


async def _top_hits(library: Library, scope: Scope, trace: Trace) -> list[Hit]:
    return [
        hit
        for search in trace.searches
        for hit in await library.search.find(scope, search.text, (), search.within, TOP_HITS)
    ]


async def _any_new(db: Queries, hits: Sequence[Hit], trace: Trace, lines: set[int]) -> bool:
    """Tell whether any hit is new since the answer was written.

    A hit is old if the model saw its document as it is, or if its text stood near a quote.
    """
    revisions = await Catalog(db).content_revisions({hit.document.content for hit in hits})
    read_since = {content for content, revision in revisions.items() if revision > trace.revision}
    return any(
        not _checksums(hit.passage.headings, hit.passage.text) <= lines
        for hit in hits
        if hit.document.id not in trace.documents_seen
        or hit.document.revision > trace.revision
        or hit.document.content in read_since
    )


def _checksums(headings: Sequence[str], text: str) -> set[int]:
    return set(map(checksum, (*headings, *text.splitlines())))


def _numbers(citations: tuple[Citation, ...]) -> list[list[str]]:
    return [[citation.quote for citation in group] for group in sources(citations)]


def _place(hit: Hit) -> tuple[str, str | None]:
    return hit.document.path, hit.document.kept_under


def _paths(scope: Scope) -> str:
    return evidence.dump_scope(scope.paths)
