"""Which exchanges may be shown where. All others appear only as counts."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse

from core.access import OPEN, Scope
from core.library.catalog import Catalog
from core.memory.answers import Answer
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

CROWD = 3
"""How many people must raise something before their direct messages can help to name it."""
PARTICULAR = re.compile(r"(?<=\w )[A-Z]\w+|\S*[\d@]\S*")
"""A name or number, which could tell who asked."""
FIRST_SEEN = """
    SELECT session, d.value AS document, min(t.id) AS trace
    FROM traces t, json_each(answer, '$.trace.documents_seen') d
    WHERE session IN (SELECT value FROM json_each(?)) GROUP BY 1, 2 ORDER BY 3 DESC
"""


async def shown(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> list[Exchange]:
    @cache
    def covers(audience: str, only: tuple[str, ...] | None, hidden: tuple[str, ...]) -> bool:
        return scope.covers(Scope("", audience, only, hidden))

    covered = [e for e in exchanges if covers(e.scope.audience, e.scope.only, e.scope.hidden)]
    return await contained(db, scope, covered)


async def direct_only(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> set[int]:
    """The direct messages that nothing but their privacy keeps out of the scope."""
    opened = [replace(e, scope=replace(e.scope, audience=OPEN)) for e in exchanges if is_direct(e)]
    return {exchange.id for exchange in await shown(db, scope, opened)}


async def contained(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Those whose question still stands, and that touched nothing which is now out of the scope.

    An attachment belongs to its session alone, and a follow-up may repeat any earlier answer.
    """
    kept = [e for e in exchanges if e.question and "attachment" not in e.answer.trace.depends_on]
    if not kept or (scope.only is None and not scope.hidden):
        return kept
    sessions = list({e.scope.session for e in kept if "history" in e.answer.trace.depends_on})
    rows = await db.rows(FIRST_SEEN, json.dumps(sessions))
    seen = {row["document"] for row in rows}.union(*(_documents(e.answer) for e in kept))
    hidden = await hidden_among(db, scope, seen)
    first_hidden = {row["session"]: row["trace"] for row in rows if row["document"] in hidden}
    # A document that has been deleted since counts as where it then lay.
    places = set(filterfalse(scope.sees, {path for e in kept for path in _paths(e.answer)}))
    return [
        exchange
        for exchange in kept
        if hidden.isdisjoint(_documents(exchange.answer))
        and places.isdisjoint(_paths(exchange.answer))
        and exchange.id <= first_hidden.get(exchange.scope.session, exchange.id)
    ]


async def hidden_among(db: Queries, scope: Scope, documents: Collection[int]) -> set[int]:
    found = await Catalog(db).documents_by_id(Scope(), list(documents))
    return {d.id for d in found if not scope.sees(d.path, d.kept_under)}


def _documents(answer: Answer) -> set[int]:
    return answer.trace.documents_seen | {
        c.evidence.document for c in answer.citations if c.evidence
    }


def _paths(answer: Answer) -> list[str]:
    return [*answer.trace.files_read, *(c.path for c in answer.citations if c.evidence and c.path)]


def is_direct(exchange: Exchange) -> bool:
    return exchange.scope.audience == exchange.person
