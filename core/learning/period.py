"""Which questions a review covers."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass

from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

DAY = 86400
WEEK = 7 * DAY
PAGE = 200
ASKED = "NOT json_extract(answer, '$.trace.small_talk')"


@dataclass(frozen=True, slots=True)
class Period:
    since: float
    until: float
    last: int = 0
    """If set, only this many of its latest questions."""


def past_week() -> Period:
    now = time.time()
    return Period(now - WEEK, now)


def latest(questions: int) -> Period:
    return Period(0, time.time(), questions)


async def asked_in(db: Queries, period: Period) -> list[Exchange]:
    """Oldest first. Greetings are no questions."""
    sql = f"SELECT id FROM traces WHERE at >= ? AND at < ? AND {ASKED} ORDER BY at DESC LIMIT ?"
    rows = await db.rows(sql, period.since, period.until, period.last or -1)
    return await by_id(db, (row["id"] for row in rows))


def before(period: Period, asked: list[Exchange]) -> Period:
    """As long again, or as many questions again."""
    if period.last:
        return Period(0, min((exchange.at for exchange in asked), default=0), period.last)
    return Period(2 * period.since - period.until, period.since)


async def by_id(db: Queries, ids: Iterable[int | None]) -> list[Exchange]:
    """A page at a time, so that questions get their turn in between."""
    wanted, found = sorted(set(filter(None, ids))), []
    where = "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    for start in range(0, len(wanted), PAGE):
        found += await exchanges.exchanges(db, where, json.dumps(wanted[start : start + PAGE]))
    return found


async def standing(db: Queries, ids: Iterable[int]) -> set[int]:
    """Those whose question has not been deleted, erased or dropped for its age."""
    sql = "SELECT id FROM traces WHERE id IN (SELECT value FROM json_each(?)) AND question != ''"
    return {row["id"] for row in await db.rows(sql, json.dumps(list(ids)))}
