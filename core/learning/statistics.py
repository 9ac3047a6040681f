"""Counts a period's questions. The counts cover every conversation, as they show nothing of any."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from core.learning import gap_check
from core.learning.mining import feedback
from core.memory.answers import FROM_MEMORY
from core.memory.history.exchanges import Exchange, thumbs_down, votes_on
from core.store.database import Queries

HITS = FROM_MEMORY


@dataclass(frozen=True, slots=True)
class Statistics:
    """How many questions were asked, and how well, fast and cheaply they were answered."""

    questions: int
    people: int
    sessions: int
    routes: dict[str, int]
    unanswered: int
    hit_rate: float
    """The share that was answered from memory, with no call of the answering model."""
    median_seconds: float
    slow_seconds: float
    """The 95th percentile."""
    cost_usd: float
    failed_checks: int
    """Answers with a figure that did not stand in its quote, repaired or not."""
    votes_up: int
    votes_down: int
    outcomes: dict[str, int] = field(default_factory=dict)
    complaints: int = 0
    """Answers that were followed by a complaint or a wish."""
    tokens_saved: int = 0
    """What memory saved, net of what it cost. It may be negative."""

    @property
    def answered_rate(self) -> float:
        """The share that got a whole answer, of the messages that asked for something."""
        asking = self.questions - self.outcomes.get("chat", 0)
        return self.outcomes.get("answered", 0) / max(asking, 1)


async def statistics_of(
    db: Queries, exchanges: Sequence[Exchange], tokens_saved: int = 0
) -> Statistics:
    outcomes = Counter[str]((await gap_check.outcomes(db, exchanges)).values())
    routes = Counter(str(exchange.answer.route) for exchange in exchanges)
    traces = [exchange.answer.trace for exchange in exchanges]
    seconds = sorted(trace.seconds for trace in traces) or [0.0]
    votes = await votes_on(db, [exchange.id for exchange in exchanges])
    return Statistics(
        questions=len(exchanges),
        people=len({exchange.person for exchange in exchanges}),
        sessions=len({exchange.scope.session or exchange.message for exchange in exchanges}),
        routes=dict(routes),
        unanswered=outcomes["not_found"],
        hit_rate=round(sum(routes[route] for route in HITS) / max(len(exchanges), 1), 4),
        median_seconds=round(seconds[len(seconds) // 2], 3),
        slow_seconds=round(seconds[int(len(seconds) * 0.95)], 3),
        cost_usd=round(sum(trace.cost_usd for trace in traces), 6),
        failed_checks=len([trace for trace in traces if trace.failed_checks]),
        votes_up=len([vote for vote in votes if vote.is_up]),
        votes_down=len([vote for vote in votes if not vote.is_up]),
        outcomes=dict(outcomes),
        complaints=len(await feedback.said_about(db, exchanges, feedback.COMPLAINTS)),
        tokens_saved=tokens_saved,
    )


async def disliked(db: Queries, since: float) -> Counter[int]:
    """Count the thumbs-down given since a time, by exchange id. The answer may be older."""
    return Counter(vote.trace for vote in await thumbs_down(db, since))
