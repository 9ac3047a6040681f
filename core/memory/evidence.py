"""Checks, whenever memory is read, that what it rests on still stands and may be seen."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from core.access import EVERYTHING, HISTORY, Scope, is_under
from core.library.catalog import Catalog
from core.library.documents import Document, Evidence, Hit
from core.library.library import Library
from core.memory.answers import Citation
from core.memory.history.exchanges import SCOPES
from core.store.database import Queries

Found = Mapping[Evidence, Hit]


async def locate_all(db: Queries, scope: Scope, evidence: Iterable[Evidence]) -> Found:
    """Find where each piece of evidence stands now. What is lost or out of scope is left out."""
    catalog = Catalog(db)
    wanted = list(dict.fromkeys(evidence))
    found = await catalog.locate_unmoved(scope, wanted)
    for one in wanted:
        if one in found:
            continue
        if hit := await catalog.locate(scope, one):
            found[one] = hit
    return found


def evidence_of(citations: Iterable[Citation]) -> list[Evidence]:
    """Return the evidence of those citations that have any: passages and sheet queries."""
    return [citation.evidence for citation in citations if citation.evidence]


def moved(citations: Sequence[Citation], found: Found) -> tuple[Citation, ...] | None:
    """Return the citations with their present paths and pages, or None if one's text is gone."""
    if any(one not in found for one in evidence_of(citations)):
        return None
    return tuple(_moved(c, c.evidence, found[c.evidence]) if c.evidence else c for c in citations)


def _moved(citation: Citation, evidence: Evidence, hit: Hit) -> Citation:
    document = hit.document
    passage = hit.passage
    evidence = Evidence(document.id, document.content, passage.ordinal, evidence.quote)
    citation = replace(citation, path=document.path, evidence=evidence)
    if citation.kind == "message":
        return replace(citation, locator=passage.locator, channel=document.title)
    citation = replace(citation, date=document.date, date_is_stated=document.date_is_stated)
    if citation.kind in ("query", "picture"):
        return citation
    return replace(citation, page=passage.page, locator=passage.locator)


async def labels_of(
    library: Library, scope: Scope, citations: Iterable[Citation]
) -> dict[str, str]:
    """Return the present label of each cited document, by path.

    A document can become an earlier version, or be archived, without changing.
    """
    ids = list({one.document for one in evidence_of(citations)})
    documents = await library.catalog.documents_by_id(scope, ids) if ids else []
    return {document.path: await library.search.label(scope, document) for document in documents}


def labelled(citations: Iterable[Citation], labels: Mapping[str, str]) -> tuple[Citation, ...]:
    """Return the citations with the labels that `labels_of` found."""
    return tuple(replace(c, label=labels.get(c.path or "", c.label)) for c in citations)


def places_of(documents: Iterable[Document]) -> str:
    """Write down as JSON where these documents lie, for `are_visible` to check later."""
    return json.dumps([(d.id, d.path, d.kept_under) for d in documents])


async def are_visible(db: Queries, scope: Scope, places: str) -> bool:
    """Tell whether a scope sees all documents that were noted with `places_of`.

    One that is gone counts as where it then lay.
    """
    if scope.only is None and not scope.hidden and HISTORY not in places:
        return True
    locations = {id: (path, kept_under) for id, path, kept_under in json.loads(places)}
    for document in await Catalog(db).documents_by_id(EVERYTHING, list(locations)):
        locations[document.id] = (document.path, document.kept_under)
    return all(scope.sees(*place) for place in locations.values())


def open_scope(library: Library) -> Scope:
    """Return what everyone may see: the folder with every restricted path hidden."""
    return library.restrictions.open_scope


def narrowed(library: Library, scope: Scope, documents: Collection[Document]) -> Scope:
    """Return the scope less each restricted path and history that holds none of these documents."""
    places = [place for d in documents for place in (d.path, d.kept_under) if place]
    unused = [t for t in library.restrictions.paths if not any(is_under(p, t) for p in places)]
    history = tuple(top for top in scope.history if any(is_under(p, top) for p in places))
    return replace(scope, hidden=tuple(sorted({*scope.hidden, *unused})), history=history)


def covered(scope: Scope, rows: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
    """Return those of memory's rows whose column `scope` this scope covers."""
    texts = {text for text in {row["scope"] for row in rows} if scope.covers(load_scope(text))}
    return [row for row in rows if row["scope"] in texts]


def dump_scope(scope: Scope) -> str:
    """Return a scope as JSON, without its session."""
    # Stored scopes are compared as text, so one that uses neither is written as it always was.
    unused = {name for name in ("lifted", "history") if not getattr(scope, name)}
    return SCOPES.dump_json(replace(scope, session=""), exclude=unused).decode()


@lru_cache(256)
def load_scope(text: str) -> Scope:
    return SCOPES.validate_json(text)
