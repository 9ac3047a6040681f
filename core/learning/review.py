"""Runs a review: reads complaints, judges answers, mines rules, finds gaps and previews cards.

All that it learns is stored as it goes, so it can stop and go on anywhere.
"""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import structlog

from core.access import Scope
from core.agent.agent import Agent
from core.cards import cards, lifecycle
from core.learning import gap_check, judge, knowledge_gaps, topics, wiki_backfill
from core.learning import period as periods
from core.learning.mining import duplicate_rules, feedback, miner, signals
from core.learning.mining.signals import Window
from core.learning.options import ReviewOptions
from core.learning.period import Period
from core.learning.proposals import previews
from core.learning.statistics import Statistics, disliked, statistics_of
from core.learning.structured_calls import time_limit
from core.library.library import Library
from core.llm.claude import Claude
from core.llm.errors import ClaudeError, ClaudeUnavailable, OverBudget
from core.memory import savings
from core.memory.answers import LACKING, Outcome
from core.memory.evidence import open_scope
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.memory.memory import Memory

T = TypeVar("T")
OnStep = Callable[[str, int, int], None]
"""Is told what is being done, how many of it are done, and of how many."""
TREND_WEEKS = 6

log = structlog.get_logger()


@dataclass(slots=True)
class Findings:
    """What a review found in every conversation. A report takes what its readers may see."""

    period: Period
    asked: list[Exchange]
    figures: Statistics
    earlier: Statistics
    disliked: Counter[int] = field(default_factory=Counter)
    corrected: set[int] = field(default_factory=set)
    complained_of: list[Exchange] = field(default_factory=list)
    """Disliked or corrected. Some were answered before the period."""
    unanswered: list[Exchange] = field(default_factory=list)
    """The gaps: questions that no document or note can wholly answer today."""
    settled: int = 0
    """How many more got no whole answer, but a document or note has one today."""
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    """The outcome of each question, by exchange id."""
    trend: list[tuple[Period, Statistics]] = field(default_factory=list)
    """The weeks with questions, oldest first and this one last."""
    unfiled: list[Exchange] = field(default_factory=list)
    filled: set[int] = field(default_factory=set)
    """Those of the unfiled whose topic is being filed now."""
    stopped: ClaudeError | None = None
    """Why the model's part was not finished."""
    not_previewed: dict[int, str] = field(default_factory=dict)
    """Why a card has no preview, by its id."""


@dataclass(frozen=True, slots=True)
class Review:
    """The steps of a review, with what they need."""

    library: Library
    claude: Claude
    agent: Agent
    memory: Memory
    options: ReviewOptions
    confirm_at: int
    on_step: OnStep = lambda step, done, total: None

    async def run(self, period: Period, readers: Sequence[Scope]) -> Findings:
        """Review a period. Only one review may run at a time.

        `readers` are the scopes in which cards will be shown.
        """
        db = self.library.db
        started = time.monotonic()
        found = await self._findings(period, self._learn)
        async with db.transaction() as tx:
            await lifecycle.approve_observed(tx, self.confirm_at)
            await lifecycle.retire_stale(tx, self.options.candidate_days)
        await self._preview(found, readers)
        log.info(
            "reviewed",
            questions=len(found.asked),
            stopped=found.stopped.kind if found.stopped else None,
            seconds=round(time.monotonic() - started, 3),
        )
        return found

    async def read(self, period: Period) -> Findings:
        """Do only the part of a review that notices complaints and finds gaps."""

        async def work(found: Findings) -> None:
            await self._read_messages(found)
            await self._find_gaps(found)

        return await self._findings(period, work)

    async def _findings(
        self, period: Period, work: Callable[[Findings], Awaitable[None]]
    ) -> Findings:
        """Do the model's part of the work as far as it goes, and then count."""
        db = self.library.db
        asked = await periods.asked_in(db, period)
        nothing = await statistics_of(db, [])
        found = Findings(period, asked, nothing, nothing)
        try:
            if asked:
                await self._note_complaints(found)
                with time_limit(self.options.call_seconds):
                    await work(found)
        except (OverBudget, ClaudeUnavailable) as error:
            found.stopped = error
        if asked:
            await self._note_complaints(found)
        await self._count(found)
        return found

    async def _note_complaints(self, found: Findings) -> None:
        db = self.library.db
        votes = await disliked(db, found.period.since)
        within = {e.id for e in found.asked} if found.period.last else set(votes)
        found.disliked = Counter({id: n for id, n in votes.items() if id in within})
        found.corrected = await signals.corrected(db, found.asked)
        found.complained_of = await exchanges.by_id(db, {*found.disliked, *found.corrected})

    async def _count(self, found: Findings) -> None:
        """Count the period and those before it, by what is stored of each answer."""
        db = self.library.db
        found.outcomes = await gap_check.outcomes(db, found.asked)
        lacking = [e for e in found.asked if found.outcomes[e.id] in LACKING]
        settled = await gap_check.settled(db)
        found.unanswered = [exchange for exchange in lacking if exchange.id not in settled]
        found.settled = len(lacking) - len(found.unanswered)
        found.figures = await self._statistics(found.period, found.asked)
        before = periods.before(found.period, found.asked)
        found.earlier = await self._statistics(before, await periods.asked_in(db, before))
        if found.asked and not found.period.last:
            for week in periods.weeks_before(found.period, TREND_WEEKS - 1):
                if asked := await periods.asked_in(db, week):
                    found.trend.append((week, await self._statistics(week, asked)))
            found.trend.append((found.period, found.figures))

    async def _statistics(self, period: Period, asked: Sequence[Exchange]) -> Statistics:
        db = self.library.db
        since = asked[0].at if period.last and asked else period.since
        return await statistics_of(db, asked, await savings.net_tokens(db, since, period.until))

    async def _learn(self, found: Findings) -> None:
        """Do the model's part, most valuable first, since the cap may end it at any call."""
        db = self.library.db
        claude = self.claude
        found.unfiled = await wiki_backfill.unfiled(db, open_scope(self.library), found.asked)
        if not claude.available:
            raise ClaudeUnavailable("no_key")
        position = await signals.position(db)
        await self._judge("Judging complaints", found.complained_of)
        await self._read_messages(found)
        unread = await signals.unread(db)
        if found.period.last:
            unread = _only_about(found.asked, unread)
        owed = [window.exchange for windows in unread for window in windows if window.is_complaint]
        await self._judge("Judging earlier complaints", owed)
        tried = await duplicate_rules.place_all(self.library, claude)
        for windows in self._each("Mining sessions", unread):
            await miner.mine(self.library, claude, windows)
            tried = await duplicate_rules.place_all(self.library, claude, tried)
        if not found.period.last:
            await signals.advance(db, position)
        await self._find_gaps(found)
        apart = {e.id for e in found.complained_of} | await feedback.followed_up(db, found.asked)
        await self._judge("Judging a sample", judge.sample(found.asked, apart, self.options.sample))
        for group in knowledge_gaps.grouped(found.unfiled, await topics.names(db)):
            if len(group) >= self.options.often and await wiki_backfill.fill(db, group):
                found.filled |= {exchange.id for exchange in group}

    async def _read_messages(self, found: Findings) -> None:
        """Have what people said read, each follow-up beside the verdict on its answer."""
        db = self.library.db
        unread = await signals.unread_messages(db)
        if found.period.last:
            within = {exchange.id for exchange in found.asked}
            unread = [said for said in unread if said.exchange.id in within]
        for batch in self._each("Reading messages", _batches(unread, feedback.BATCH)):
            await self._judge_all([said.exchange for said in batch if said.is_follow_up])
            await feedback.read(db, self.claude, batch)

    async def _find_gaps(self, found: Findings) -> None:
        """Check the unanswered questions against today's documents, and name every topic."""
        db = self.library.db
        cases = await gap_check.due(self.library, found.asked)
        for batch in self._each("Checking gaps", _batches(cases, gap_check.BATCH)):
            await gap_check.check(db, self.claude, batch)
        outcomes = await gap_check.outcomes(db, found.asked)
        await topics.name_all(db, self.claude, [e for e in found.asked if outcomes[e.id] != "chat"])

    async def _judge(self, step: str, asked: Sequence[Exchange]) -> None:
        for exchange in self._each(step, asked):
            await self._judge_all([exchange])

    async def _judge_all(self, asked: Sequence[Exchange]) -> None:
        for exchange in filter(judge.can_judge, asked):
            await judge.judge(self.library.db, self.claude, self.memory, exchange)

    async def _preview(self, found: Findings, readers: Sequence[Scope]) -> None:
        """Make a preview for each new candidate, or note why it gets none."""
        db = self.library.db
        await previews.withdraw_lost(db)
        chosen = []
        for card in await cards.waiting(db):
            if card.is_posted:
                continue
            if exchange := await previews.choose(db, card, readers):
                chosen.append((card, exchange))
        for index, (card, exchange) in enumerate(self._each("Making previews", chosen)):
            if await previews.stored(db, card.id):
                continue
            if index >= self.options.previews:
                why = f"one review makes at most {self.options.previews}"
            elif found.stopped or not found.asked:
                why = str(found.stopped or "a quiet week costs no model call")
            elif await previews.make(db, self.agent, self.memory, card, exchange):
                continue
            elif await self.claude.ledger.left("learning"):
                why = "Claude gave no answer"
            else:
                why = "today's learning budget is spent"
            found.not_previewed[card.id] = why

    def _each(self, step: str, items: Sequence[T]) -> Iterator[T]:
        """Yield the items, and report the progress through them."""
        for done, item in enumerate(items):
            self.on_step(step, done, len(items))
            yield item
        if items:
            self.on_step(step, len(items), len(items))


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _only_about(asked: Sequence[Exchange], sessions: list[list[Window]]) -> list[list[Window]]:
    """Keep the windows of these exchanges, and the sessions that have any."""
    ids = {exchange.id for exchange in asked}
    kept = []
    for windows in sessions:
        if within := [window for window in windows if window.exchange.id in ids]:
            kept.append(within)
    return kept
