"""Decides which exchanges may be shown where. All others appear only as counts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from core.access import EVERYTHING, OPEN, Scope
from core.library.catalog import Catalog
from core.memory.answers import Answer
from core.memory.history.exchanges import Exchange, first_seen
from core.store.database import Queries


async def shown(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Return the exchanges that everyone in a scope may be shown."""
    covers = cache(scope.covers)
    covered = [e for e in exchanges if covers(replace(e.scope, session=""))]
    return await contained(db, scope, covered)


async def direct_only(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> set[int]:
    """Return the ids of the direct messages that only their privacy keeps out of the scope."""
    opened = [replace(e, scope=replace(e.scope, audience=OPEN)) for e in exchanges if is_direct(e)]
    return {exchange.id for exchange in await shown(db, scope, opened)}


async def contained(db: Queries, scope: Scope, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Return the exchanges that have their question and touched nothing now out of the scope.

    An attachment belongs to its session alone, and a follow-up may repeat any earlier answer.
    """
    kept = [e for e in exchanges if e.question and "attachment" not in e.answer.trace.depends_on]
    # Who may know of a change depends on who saw the document at the time.
    kept = [e for e in kept if not any(c.kind == "change" for c in e.answer.citations)]
    has_history = scope.history or any(exchange.scope.history for exchange in kept)
    if not kept or (scope.only is None and not scope.hidden and not has_history):
        return kept
    sessions = list({e.scope.session for e in kept if "history" in e.answer.trace.depends_on})
    earlier = await first_seen(db, sessions)
    seen = {one.document for one in earlier}
    for exchange in kept:
        seen |= _documents(exchange.answer)
    hidden = await hidden_among(db, scope, seen)
    first_hidden: dict[str, int] = {}
    for one in earlier:
        if one.document in hidden:
            first_hidden[one.session] = min(one.trace, first_hidden.get(one.session, one.trace))
    # A document that has been deleted since counts as where it then lay.
    paths = {path for exchange in kept for path in _paths(exchange.answer)}
    hidden_paths = {path for path in paths if not scope.sees(path)}
    return [
        exchange
        for exchange in kept
        if hidden.isdisjoint(_documents(exchange.answer))
        and hidden_paths.isdisjoint(_paths(exchange.answer))
        and exchange.id <= first_hidden.get(exchange.scope.session, exchange.id)
    ]


async def hidden_among(db: Queries, scope: Scope, documents: Collection[int]) -> set[int]:
    """Return those of these document ids that still exist and that the scope does not see."""
    found = await Catalog(db).documents_by_id(EVERYTHING, list(documents))
    return {d.id for d in found if not scope.sees(d.path, d.kept_under)}


def _documents(answer: Answer) -> set[int]:
    return answer.trace.documents_seen | {
        c.evidence.document for c in answer.citations if c.evidence
    }


def _paths(answer: Answer) -> list[str]:
    return [*answer.trace.files_read, *(c.path for c in answer.citations if c.evidence and c.path)]


def is_direct(exchange: Exchange) -> bool:
    """Tell whether a question was asked in a direct message."""
    return exchange.is_direct
