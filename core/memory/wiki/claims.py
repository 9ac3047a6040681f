"""Stores and finds the wiki's claims.

A concept is no more than the claims under its name that a scope may see. Every read checks that a
claim's quotes still stand.
"""

import json
import re
import sqlite3
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from core.access import OPEN, Scope
from core.chat.normalized_text import plain
from core.library.documents import Evidence
from core.library.library import Library
from core.memory import evidence
from core.memory.answers import Citation
from core.memory.history import quote_tracking
from core.memory.history.exchanges import Exchange
from core.memory.keyword_ranking import best, most_listed
from core.store.database import Queries

PER_TERM = 100
"""How many claims one word brings up, so that a common word costs no more than a rare one."""
CANDIDATES = 40
PAGE = 100
POSTINGS = f"""
    SELECT (SELECT json_group_array(claim) FROM (
        SELECT claim FROM claim_terms WHERE term = t.value AND audience = a.value
        ORDER BY claim DESC LIMIT {PER_TERM}
    )) FROM json_each(?) t, json_each(?) a
"""
CLAIMS = """
    SELECT c.*,
        (SELECT json_group_array(json_array(document, content, ordinal, quote))
            FROM quotes WHERE claim = c.id) AS quotes,
        (SELECT json_group_array(other) FROM disagreements WHERE claim = c.id) AS disagrees
    FROM claims c WHERE origin NOT IN disliked AND id NOT IN (SELECT claim FROM corrections)
"""
AMONG = "id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Claim:
    """One fact in the wiki, with its quotes where they stand now."""

    id: int
    title: str
    """The title of its concept."""
    text: str
    citations: tuple[Citation, ...]
    links: tuple[str, ...]
    """Related concepts."""
    disagrees: tuple[int, ...]
    """The ids of the claims that cannot be true together with this one."""
    at: float
    terms: frozenset[str] = frozenset()
    """The keywords by which it is found."""
    origin: str = ""
    """The key of the question whose answer it was filed from."""

    @property
    def concept(self) -> str:
        return concept_of(self.title)


@dataclass(frozen=True, slots=True)
class NewClaim:
    """A claim that has passed its check and is ready to be stored."""

    title: str
    text: str
    evidence: tuple[Evidence, ...]
    terms: str
    links: tuple[str, ...] = ()


def concept_of(title: str) -> str:
    """Return a title in the form in which concepts are compared."""
    return plain(re.sub(r"[_-]", " ", title))


async def add(db: Queries, scope: Scope, exchange: Exchange, claim: NewClaim) -> int:
    """Store a claim and return its id. `scope` is all that the claim's writer could see."""
    rows = await db.execute(
        "INSERT INTO claims VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        concept_of(claim.title),
        claim.title,
        claim.text,
        json.dumps(claim.links),
        claim.terms,
        scope.audience,
        evidence.dump_scope(scope),
        exchange.message,
        exchange.person,
        exchange.answer.trace.tokens.total,
        time.time(),
    )
    added = int(rows[0]["id"])
    await quote_tracking.add(db, claim.evidence, claim=added)
    sql = "INSERT INTO claim_terms SELECT value, ?, ? FROM json_each(?)"
    await db.execute(sql, scope.audience, added, json.dumps(claim.terms.split()))
    return added


async def disagree(db: Queries, claim: int, other: int) -> None:
    """Note that two claims contradict each other."""
    await db.execute(
        "INSERT OR IGNORE INTO disagreements SELECT a.id, b.id FROM claims a, claims b "
        "WHERE a.id IN (?1, ?2) AND b.id IN (?1, ?2) AND a.id != b.id",
        claim,
        other,
    )


async def about(
    db: Queries, scope: Scope, terms: set[str], limit: int, least: int = 2
) -> list[Claim]:
    """Return the best claims for these terms, then those that disagree with them."""
    audiences = json.dumps(list({OPEN, scope.audience}))
    postings = await db.rows(POSTINGS, json.dumps(list(terms)), audiences)
    candidates = most_listed((json.loads(row[0]) for row in postings), PER_TERM, CANDIDATES)
    if not candidates:
        return []
    rows = await _rows(db, scope, f"{AMONG} ORDER BY id DESC", json.dumps(candidates))
    ranked = best(terms, [set(row["terms"].split()) for row in rows], least)
    claims: list[Claim] = []
    while ranked and len(claims) < limit:
        room = limit - len(claims)
        claims += await _standing(db, scope, [rows[index] for index in ranked[:room]])
        del ranked[:room]
    others = {other for claim in claims for other in claim.disagrees} - {c.id for c in claims}
    if others:
        rows = await _rows(db, scope, AMONG, json.dumps(sorted(others)[-limit:]))
        claims += await _standing(db, scope, rows)
    return claims


async def under(db: Queries, scope: Scope, titles: Iterable[str]) -> list[Claim]:
    """Return the claims of the concepts with these titles."""
    where = "concept IN (SELECT value FROM json_each(?)) ORDER BY id"
    rows = await _rows(db, scope, where, json.dumps([concept_of(title) for title in titles]))
    return await _standing(db, scope, rows)


async def by_id(db: Queries, scope: Scope, ids: Collection[int]) -> list[Claim]:
    return await _standing(db, scope, await _rows(db, scope, AMONG, json.dumps(list(ids))))


async def quoting(db: Queries, scope: Scope, documents: Collection[int]) -> list[Claim]:
    """Return the claims that quote any of these documents."""
    sql = "SELECT DISTINCT claim FROM quotes WHERE document IN (SELECT value FROM json_each(?))"
    ids = [row["claim"] for row in await db.rows(f"{sql} AND claim", json.dumps([*documents]))]
    pages = [await by_id(db, scope, ids[at : at + PAGE]) for at in range(0, len(ids), PAGE)]
    return [claim for page in pages for claim in page]


async def every(db: Queries, scope: Scope) -> list[Claim]:
    """Return all claims in a scope, read a page at a time so that questions get their turn."""
    claims = []
    after = 0
    while rows := await db.rows(f"{CLAIMS} AND id > ? ORDER BY id LIMIT {PAGE}", after):
        claims += await _standing(db, scope, evidence.covered(scope, rows))
        after = rows[-1]["id"]
    return claims


async def labelled(library: Library, scope: Scope, claims: Sequence[Claim]) -> list[Claim]:
    """Return the claims with each source marked that is a draft, archived or an earlier version."""
    labels = await evidence.labels_of(library, scope, (c for one in claims for c in one.citations))
    if not any(labels.values()):
        return list(claims)
    return [replace(one, citations=evidence.labelled(one.citations, labels)) for one in claims]


async def scope_of(db: Queries, claim: int) -> Scope:
    """Return the scope that every reader of a claim covers."""
    stored = await db.value("SELECT scope FROM claims WHERE id = ?", claim)
    return evidence.load_scope(stored) if stored else Scope()


async def remove(db: Queries, ids: Iterable[int]) -> None:
    await db.execute(f"DELETE FROM claims WHERE {AMONG}", json.dumps(list(ids)))


async def _rows(db: Queries, scope: Scope, where: str, *values: object) -> list[sqlite3.Row]:
    return evidence.covered(scope, await db.rows(f"{CLAIMS} AND {where}", *values))


async def _standing(db: Queries, scope: Scope, rows: Sequence[sqlite3.Row]) -> list[Claim]:
    """Convert rows to claims, leaving out those with a quote that is gone or out of scope."""
    quoted = [[Evidence(*quote) for quote in json.loads(row["quotes"])] for row in rows]
    found = await evidence.locate_all(db, scope, (one for each in quoted for one in each))
    claims = []
    for row, each in zip(rows, quoted, strict=True):
        cited = [
            Citation("passage", None, None, "", one.quote, evidence=one, claim=row["id"])
            for one in each
        ]
        if citations := evidence.moved(cited, found):
            claims.append(_claim(row, citations))
    return claims


def _claim(row: sqlite3.Row, citations: tuple[Citation, ...]) -> Claim:
    return Claim(
        row["id"],
        row["title"],
        row["text"],
        citations,
        links=tuple(json.loads(row["links"])),
        disagrees=tuple(json.loads(row["disagrees"])),
        at=row["at"],
        terms=frozenset(row["terms"].split()),
        origin=row["origin"],
    )
