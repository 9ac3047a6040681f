"""Runs a review: counts, judges answers, mines rules, names gaps and previews new cards.

All that it learns is stored as it goes, so it can stop and go on anywhere.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import structlog

from core.access import Scope
from core.agent.agent import Agent
from core.cards import cards, lifecycle
from core.learning import judge, knowledge_gaps, topics, wiki_backfill
from core.learning import period as periods
from core.learning.mining import duplicate_rules, miner, signals
from core.learning.mining.signals import Window
from core.learning.options import ReviewOptions
from core.learning.period import Period
from core.learning.proposals import previews
from core.learning.statistics import Statistics, disliked, statistics_of
from core.library.library import Library
from core.llm.claude import Claude
from core.llm.errors import ClaudeError, ClaudeUnavailable, OverBudget
from core.memory.evidence import open_scope
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.memory.memory import Memory

T = TypeVar("T")
OnStep = Callable[[str, int, int], None]
"""Is told what is being done, how many of it are done, and of how many."""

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
        found = await self._count(period)
        try:
            if found.asked:
                await self._learn(found)
        except (OverBudget, ClaudeUnavailable) as error:
            found.stopped = error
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

    async def _count(self, period: Period) -> Findings:
        """Do the part that needs no model."""
        db = self.library.db
        asked = await periods.asked_in(db, period)
        earlier = await statistics_of(db, await periods.asked_in(db, periods.before(period, asked)))
        found = Findings(period, asked, await statistics_of(db, asked), earlier)
        if asked:
            votes = await disliked(db, period.since)
            within = {e.id for e in asked} if period.last else set(votes)
            found.disliked = Counter({id: n for id, n in votes.items() if id in within})
            found.corrected = await signals.corrected(db, asked)
            found.complained_of = await exchanges.by_id(db, {*found.disliked, *found.corrected})
            found.unanswered = list(filter(knowledge_gaps.is_unanswered, asked))
        return found

    async def _learn(self, found: Findings) -> None:
        """Do the model's part, most valuable first, since the cap may end it at any call."""
        db = self.library.db
        claude = self.claude
        found.unfiled = await wiki_backfill.unfiled(db, open_scope(self.library), found.asked)
        if not claude.available:
            raise ClaudeUnavailable("no_key")
        position = await signals.position(db)
        unread = await signals.unread(db)
        if found.period.last:
            unread = _only_about(found.asked, unread)
        owed = [window.exchange for windows in unread for window in windows if window.is_complaint]
        complained_of = {e.id: e for e in (*found.complained_of, *owed) if judge.can_judge(e)}
        for exchange in self._each("Judging complaints", list(complained_of.values())):
            await judge.judge(db, claude, self.memory, exchange)
        tried = await duplicate_rules.place_all(self.library, claude)
        for windows in self._each("Mining sessions", unread):
            await miner.mine(self.library, claude, windows)
            tried = await duplicate_rules.place_all(self.library, claude, tried)
        if not found.period.last:
            await signals.advance(db, position)
        to_name = list(found.unanswered)
        if len(found.unfiled) >= self.options.often:
            to_name += found.unfiled
        await topics.name_all(db, claude, to_name)
        sample = judge.sample(found.asked, complained_of, self.options.sample)
        for exchange in self._each("Judging a sample", sample):
            await judge.judge(db, claude, self.memory, exchange)
        for group in knowledge_gaps.grouped(found.unfiled, await topics.names(db)):
            if len(group) >= self.options.often and await wiki_backfill.fill(db, group):
                found.filled |= {exchange.id for exchange in group}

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


def _only_about(asked: Sequence[Exchange], sessions: list[list[Window]]) -> list[list[Window]]:
    """Keep the windows of these exchanges, and the sessions that have any."""
    ids = {exchange.id for exchange in asked}
    kept = []
    for windows in sessions:
        if within := [window for window in windows if window.exchange.id in ids]:
            kept.append(within)
    return kept
