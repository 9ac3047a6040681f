"""Counts questions, outcomes and cost by channel, person and day. It reads none of their text."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from core.chat import sessions
from core.chat.events import channel_of
from core.chat.platform_ids import PLATFORM_IDS
from core.llm import costs
from core.memory.answers import FROM_MEMORY, Outcome, day_of
from core.memory.history import asked
from core.memory.history.asked import Asked
from core.store.database import Queries

DIRECT = "direct"
"""Stands for the channel in every direct conversation of a platform, as in `slack:direct`."""
UNNAMED = "unnamed"
"""The channel and the person of calls that name neither, such as those of someone erased."""


@dataclass(slots=True)
class Tally:
    """Some questions, and what people's messages cost in the same place or time."""

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    from_memory: int = 0
    usd: float = 0

    @property
    def questions(self) -> int:
        return self.outcomes.total()

    def add(self, other: "Tally") -> None:
        self.outcomes += other.outcomes
        self.from_memory += other.from_memory
        self.usd += other.usd


@dataclass(slots=True)
class UsageReport:
    """The use of the bot on some days. `total` and `background` add up to the ledger's sum."""

    asked: list[Asked]
    total: Tally = field(default_factory=Tally)
    channels: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    people: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    days: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    background: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The dollars that no message brought about, by purpose."""
    background_days: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The same dollars by day."""

    def tallies(self, channel: str, person: str, day: str) -> tuple[Tally, ...]:
        """Return each tally in which something counts."""
        return self.total, self.channels[channel], self.people[person], self.days[day]


async def usage_between(db: Queries, first: datetime.date, last: datetime.date) -> UsageReport:
    """Count the use from one of the machine's days to another, both included.

    Cost comes from the ledger, so it outlasts the questions that retention or `erase` deletes.
    """
    since = datetime.datetime.combine(first, datetime.time.min).timestamp()
    until = datetime.datetime.combine(last, datetime.time.max).timestamp()
    report = UsageReport(await asked.between(db, since, until))
    direct = await sessions.direct_channels(db)

    def where(message: str) -> str:
        channel = channel_of(message)
        return _counted_as(channel) if channel in direct else channel or UNNAMED

    for one in report.asked:
        for tally in report.tallies(where(one.message), one.person, day_of(one.at).isoformat()):
            tally.outcomes[one.outcome] += 1
            tally.from_memory += one.route in FROM_MEMORY
    for cost in await costs.between(db, first, last):
        if cost.is_background:
            report.background[cost.purpose] += cost.usd
            report.background_days[cost.day] += cost.usd
        else:
            for tally in report.tallies(where(cost.question), cost.person or UNNAMED, cost.day):
                tally.usd += cost.usd
    return report


async def keep_as_direct(db: Queries, channels: Iterable[str]) -> None:
    """Keep the cost of these direct conversations among the direct messages, once they are gone."""
    for channel in channels:
        await costs.move(db, channel, to=_counted_as(channel))


def _counted_as(direct_channel: str) -> str:
    platform = direct_channel.partition(":")[0]
    return f"{platform}:{DIRECT}" if platform in PLATFORM_IDS else direct_channel
