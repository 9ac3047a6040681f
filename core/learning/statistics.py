"""Counts a period's questions. The counts cover every conversation, as they show nothing of any."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.learning.knowledge_gaps import is_unanswered
from core.memory.history.exchanges import Exchange, thumbs_down, votes_on
from core.store.database import Queries

HITS = ("repeat", "wiki")


@dataclass(frozen=True, slots=True)
class Statistics:
    """How many questions were asked, and how well, fast and cheaply they were answered."""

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
    votes = await votes_on(db, [exchange.id for exchange in exchanges])
    return Statistics(
        questions=len(exchanges),
        people=len({exchange.person for exchange in exchanges}),
        sessions=len({exchange.scope.session or exchange.message for exchange in exchanges}),
        routes=dict(routes),
        unanswered=len([exchange for exchange in exchanges if is_unanswered(exchange)]),
        hit_rate=round(sum(routes[route] for route in HITS) / max(len(exchanges), 1), 4),
        median_seconds=round(seconds[len(seconds) // 2], 3),
        slow_seconds=round(seconds[int(len(seconds) * 0.95)], 3),
        cost_usd=round(sum(trace.cost_usd for trace in traces), 6),
        failed_checks=len([trace for trace in traces if trace.failed_checks]),
        votes_up=len([vote for vote in votes if vote.is_up]),
        votes_down=len([vote for vote in votes if not vote.is_up]),
    )


async def disliked(db: Queries, since: float) -> Counter[int]:
    """Count the thumbs-down given since a time, by exchange id. The answer may be older."""
    return Counter(vote.trace for vote in await thumbs_down(db, since))
