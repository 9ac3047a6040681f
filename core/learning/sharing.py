"""Which exchanges may be shown where. All others appear only as counts."""

import json
from collections.abc import Collection, Sequence

from core.access import Scope
from core.library.shelf import Shelf
from core.memory.answers import Answer
from core.memory.traces import Exchange
from core.store.database import Queries

FIRST_SEEN = """
    SELECT session, min(t.id) FROM traces t, json_each(answer, '$.trace.documents_seen') d
    WHERE session IN (SELECT value FROM json_each(?))
    AND d.value IN (SELECT value FROM json_each(?))
    GROUP BY session
"""


async def shown(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> list[Exchange]:
    covered = {one for one in {exchange.scope for exchange in exchanges} if scope.covers(one)}
    return await contained(db, scope, [e for e in exchanges if e.scope in covered])


async def contained(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Those whose question still stands, and that touched nothing which is now out of the scope.

    An attachment belongs to its session alone, and a follow-up may repeat any earlier answer.
    """
    kept = [e for e in exchanges if e.question and "attachment" not in e.answer.trace.depends_on]
    if not kept or (scope.only is None and not scope.hidden):
        return kept
    hidden = await hidden_documents(db, scope)
    sessions = list({e.scope.session for e in kept if "history" in e.answer.trace.depends_on})
    rows = await db.rows(FIRST_SEEN, json.dumps(sessions), json.dumps(list(hidden)))
    first_seen = dict(map(tuple, rows))
    return [
        exchange
        for exchange in kept
        if keeps_within(exchange.answer, scope, hidden)
        and exchange.id <= first_seen.get(exchange.scope.session, exchange.id)
    ]


async def hidden_documents(db: Queries, scope: Scope) -> set[int]:
    documents = await Shelf(db).documents(Scope()) if scope.hidden or scope.only is not None else []
    return {d.id for d in documents if not scope.sees(d.path, d.kept_under)}


def keeps_within(answer: Answer, scope: Scope, hidden: Collection[int]) -> bool:
    """A document that has been deleted since counts as where it then lay."""
    cited = [citation for citation in answer.citations if citation.evidence]
    seen = {*answer.trace.documents_seen, *(c.evidence.document for c in cited if c.evidence)}
    paths = [*answer.trace.files_read, *(citation.path for citation in cited if citation.path)]
    return not any(document in hidden for document in seen) and all(map(scope.sees, paths))


def is_direct(exchange: Exchange) -> bool:
    return exchange.scope.audience == exchange.person
