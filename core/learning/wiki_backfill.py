"""Finds what the wiki lacks, and has it filed from the answers that were given."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from core.access import OPEN, Scope
from core.cards.reach import CROWD
from core.learning import visibility
from core.memory.answers import Citation
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.memory.wiki import claim_extraction, claims
from core.store.database import Database, Queries

FILED_PER_GAP = 3
LOOKED_AT = 50
Place = tuple[int, int]
"""A document, and the ordinal of one of its passages."""


async def unfiled(db: Queries, everyone: Scope, asked: Sequence[Exchange]) -> list[Exchange]:
    """Return the answers that cite only passages on which their readers have no claim.

    A direct message counts as open if a crowd was given each passage that it cites, or not at all.
    """
    # Claims are made of the folder's passages alone.
    asked = [replace(exchange, scope=exchange.scope.without_history) for exchange in asked]
    direct = await visibility.direct_only(db, everyone, asked)
    cited = {exchange.id: _places(exchange.answer.citations) for exchange in asked}
    askers = defaultdict(set)
    for exchange in asked:
        if exchange.id in direct or everyone.covers(exchange.scope):
            for place in cited[exchange.id]:
                askers[place].add(exchange.person)
    by_readers = defaultdict(list)
    for exchange in asked:
        readers = replace(exchange.scope, session="")
        places = cited[exchange.id]
        if exchange.id in direct and all(len(askers[p]) >= CROWD for p in places):
            by_readers[replace(readers, audience=OPEN)].append(exchange)
        elif not visibility.is_direct(exchange) and exchange.answer.route != "wiki":
            by_readers[readers].append(exchange)
    found = []
    for readers, group in by_readers.items():
        held = await claims.quoting(db, readers, {place[0] for e in group for place in cited[e.id]})
        filed = _places([citation for claim in held for citation in claim.citations])
        found += [e for e in group if cited[e.id] and filed.isdisjoint(cited[e.id])]
    return sorted(found, key=lambda exchange: exchange.id)


async def fill(db: Database, group: Sequence[Exchange]) -> bool:
    """Queue a topic's latest answers for the wiki, each once. Return False if none is trusted."""
    trusted = {}
    for exchange in group[-LOOKED_AT:]:
        if not exchange.answer.is_memorable:
            continue
        if trace := await outdated_replies.fileable(db, exchange):
            trusted[trace] = visibility.is_direct(exchange)
    sql = "INSERT OR IGNORE INTO fills VALUES (?) RETURNING trace"
    async with db.transaction() as tx:
        for trace in list(trusted)[-FILED_PER_GAP:]:
            if await exchanges.exists(tx, trace) and await tx.execute(sql, trace):
                await claim_extraction.queue(tx, trace, is_for_all=trusted[trace])
    return bool(trusted)


def _places(citations: Sequence[Citation]) -> set[Place]:
    quoted = (citation.evidence for citation in citations if citation.kind == "passage")
    return {(one.document, one.ordinal) for one in quoted if one}
