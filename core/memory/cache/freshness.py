"""Checks a cached answer against the folder as it is now."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from core.access import Scope
from core.library.catalog import Catalog
from core.library.documents import Evidence, Hit
from core.library.history import stored
from core.library.library import Library
from core.library.message_numbers import number_of
from core.memory import evidence
from core.memory.answers import Answer, Citation, Trace, sources
from core.memory.cache.rested_on import are_unchanged, checksum, still_stands
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

CITATIONS = TypeAdapter(tuple[Citation, ...])
TOP_HITS = 8
NEARBY = 8
"""How many passages on each side of a quote are recognised after an edit."""
NEVER = -1


async def searchable_revision(db: Queries) -> int:
    """Return the folder's revision, or NEVER while search has yet to take in a change."""
    catalog = Catalog(db)
    revision = await catalog.revision()
    return NEVER if await catalog.has_unindexed_changes() else revision


async def lines_near(db: Queries, quoted: Iterable[Evidence]) -> set[int]:
    """Return the checksums of the lines around some quotes."""
    lines = set[int]()
    for content, ordinal in {(one.content, one.ordinal) for one in quoted}:
        nearby = range(ordinal - NEARBY, ordinal + NEARBY + 1)
        for passage in await Catalog(db).passages_of_content(content, nearby):
            lines |= _checksums(passage.headings, passage.text)
    return lines


async def were_out_of_reach(db: Queries, hits: Sequence[Hit], first: Exchange) -> bool:
    """Tell whether a hit is one that the first asker could not see, or has come since."""
    if not hits:
        return False
    if not all(first.scope.sees(*_place(hit)) for hit in hits[:TOP_HITS]):
        return True
    trace = first.answer.trace
    later = [hit for hit in hits[:TOP_HITS] if hit.document.revision > trace.revision]
    lines = await db.value("SELECT lines FROM answers WHERE trace = ?", first.id)
    return await _any_new(db, later, trace, set(json.loads(lines or "[]")))


async def checked(
    library: Library, scope: Scope, row: sqlite3.Row, first: Exchange
) -> tuple[Answer, int] | None:
    """Return a cached answer with its quotes where they stand now, and the folder's revision.

    The result is None if its quotes are gone, or search finds more now.
    """
    db = library.db
    revision = searchable = await searchable_revision(db)
    if searchable == NEVER:
        # In a busy channel some message nearly always waits for the index.
        revision = await library.catalog.revision()
        if await library.catalog.has_unindexed_files():
            return None
    if not await evidence.are_visible(db, scope, row["seen"]):
        return None
    answer = first.answer
    last_found = CITATIONS.validate_json(row["citations"])
    found = await evidence.locate_all(db, scope, evidence.evidence_of(last_found))
    citations = evidence.moved(last_found, found)
    # The text points at its sources by number, so they must still fall into the same groups.
    if citations is None or _numbers(citations) != _numbers(answer.citations):
        return None
    has_changed = revision != row["checked"]
    is_same_scope = row["paths"] == paths_of(scope)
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
            await _note_check(library, row["trace"], searchable, citations)
    if await library.catalog.revision() != revision:
        cites_message = any(citation.kind == "message" for citation in citations)
        if cites_message or await library.catalog.files_revision() > revision:
            return None
    return replace(answer, citations=citations), revision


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
    if await _any_new_message(db, [hit for hit in hits if hit.document.is_history], trace):
        return True
    hits = [hit for hit in hits if not hit.document.is_history]
    revisions = await Catalog(db).content_revisions({hit.document.content for hit in hits})
    read_since = {content for content, revision in revisions.items() if revision > trace.revision}
    return any(
        not _checksums(hit.passage.headings, hit.passage.text) <= lines
        for hit in hits
        if hit.document.id not in trace.documents_seen
        or hit.document.revision > trace.revision
        or hit.document.content in read_since
    )


async def _any_new_message(db: Queries, hits: Sequence[Hit], trace: Trace) -> bool:
    """Go by each message's own age, since its document changes with all that is said near it."""
    if any(hit.document.id not in trace.documents_seen for hit in hits):
        return True
    revisions = await stored.revisions(db, [number_of(hit.passage.ordinal) for hit in hits])
    return any(revision > trace.revision for revision in revisions.values())


def _checksums(headings: Sequence[str], text: str) -> set[int]:
    return set(map(checksum, (*headings, *text.splitlines())))


def _numbers(citations: tuple[Citation, ...]) -> list[list[str]]:
    return [[citation.quote for citation in group] for group in sources(citations)]


def _place(hit: Hit) -> tuple[str, str | None]:
    return hit.document.path, hit.document.kept_under


def paths_of(scope: Scope) -> str:
    return evidence.dump_scope(scope.paths)
