"""Says which questions a review covers."""

import time
from dataclasses import dataclass

from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

DAY = 86400
WEEK = 7 * DAY


@dataclass(frozen=True, slots=True)
class Period:
    """A span of time, or the last so many questions in it."""

    since: float
    until: float
    last: int = 0
    """If set, only this many of its latest questions."""


def past_week() -> Period:
    now = time.time()
    return Period(now - WEEK, now)


def latest(questions: int) -> Period:
    """Return the period of the last so many questions, whenever they were asked."""
    return Period(0, time.time(), questions)


async def asked_in(db: Queries, period: Period) -> list[Exchange]:
    """Return a period's questions, oldest first. Greetings are no questions."""
    return await exchanges.asked_between(db, period.since, period.until, period.last)


def before(period: Period, asked: list[Exchange]) -> Period:
    """Return the period to compare with: as long again, or as many questions again."""
    if period.last:
        return Period(0, min((exchange.at for exchange in asked), default=0), period.last)
    return Period(2 * period.since - period.until, period.since)


def weeks_before(period: Period, weeks: int) -> list[Period]:
    """Return so many weeks before a period, oldest first."""
    starts = (period.since - back * WEEK for back in range(weeks, 0, -1))
    return [Period(start, start + WEEK) for start in starts]
