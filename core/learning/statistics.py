"""What code can count. These figures cover every conversation, since they show nothing of any."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.learning.gaps import is_unanswered
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

HITS = ("repeat", "wiki")


@dataclass(frozen=True, slots=True)
class Statistics:
    questions: int
    people: int
    sessions: int
    routes: dict[str, int]
    unanswered: int
    hit_rate: float
    """The share that memory answered, by the routes `repeat` and `wiki`."""
    median_seconds: float
    slow_seconds: float
    """The 95th percentile."""
    cost_usd: float
    failed_checks: int
    """Answers with a figure that did not stand in its quote, repaired or not."""
    votes_up: int
    votes_down: int


async def statistics_of(db: Queries, exchanges: Sequence[Exchange]) -> Statistics:
    routes = Counter(str(exchange.answer.route) for exchange in exchanges)
    traces = [exchange.answer.trace for exchange in exchanges]
    seconds = sorted(trace.seconds for trace in traces) or [0.0]
    sql = (
        "SELECT total(is_up), total(NOT is_up) FROM votes "
        "WHERE trace IN (SELECT value FROM json_each(?))"
    )
    up, down = (await db.rows(sql, json.dumps([exchange.id for exchange in exchanges])))[0]
    return Statistics(
        questions=len(exchanges),
        people=len({exchange.person for exchange in exchanges}),
        sessions=len({exchange.scope.session or exchange.message for exchange in exchanges}),
        routes=dict(routes),
        unanswered=sum(map(is_unanswered, exchanges)),
        hit_rate=round(sum(routes[route] for route in HITS) / max(len(exchanges), 1), 4),
        median_seconds=round(seconds[len(seconds) // 2], 3),
        slow_seconds=round(seconds[int(len(seconds) * 0.95)], 3),
        cost_usd=round(sum(trace.cost_usd for trace in traces), 6),
        failed_checks=sum(bool(trace.failed_checks) for trace in traces),
        votes_up=int(up),
        votes_down=int(down),
    )


async def disliked(db: Queries, since: float) -> Counter[int]:
    """The thumbs-down given since then, by trace. The answer may be older."""
    rows = await db.rows("SELECT trace FROM votes WHERE NOT is_up AND at >= ?", since)
    return Counter(row["trace"] for row in rows)
