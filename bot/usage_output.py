"""`threadlore usage`: facts for JSON, and tables made of them."""

import asyncio
import contextlib
import datetime
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, get_args

from bot.errors import UserError
from bot.platforms import make_platforms
from bot.setup import Setup
from core.chat import sessions
from core.chat.events import Address
from core.chat.platform import Platform, PlatformError, Refused
from core.chat.platform_ids import PLATFORM_IDS, is_id, platform_of
from core.chat.rendering.quoting import clipped
from core.chat.rendering.tables import aligned
from core.learning.period import DAY
from core.learning.report.usage import DIRECT, UNNAMED, Tally, usage_between
from core.memory.answers import Outcome, day_of
from core.store.database import open_database

Facts = dict[str, Any]
LOOKUP_SECONDS = 10
LONGEST_NAME = 40
LISTS = {"channel": "channels", "person": "people", "day": "days"}
OWN_COLUMNS = {"answered": "Answered", "partial": "Partial", "not_found": "Not found"}
PURPOSES = {
    "summary": "summaries and descriptions",
    "wiki": "the wiki",
    "late": "late answers",
    "judge": "the review's checks",
    "miner": "finding rules",
    "trial": "previews of cards",
}


async def gather(setup: Setup, first: datetime.date, last: datetime.date) -> Facts:
    """Count the use from one day to another, with the names that can be found."""
    async with open_database(setup.home.database) as db:
        report = await usage_between(db, first, last)
        people = await sessions.names(db)
    channels = await _channel_names(setup, report.channels)
    background = sum(report.background.values())
    return {
        "since": first,
        "until": last,
        "questions_kept_since": day_of(time.time() - setup.settings.chat.retention_days * DAY),
        **_counts(report.total),
        "background_usd": _usd(background),
        "total_usd": _usd(report.total.usd + background),
        "background": {purpose: _usd(usd) for purpose, usd in sorted(report.background.items())},
        "channels": _ranked("channel", report.channels, channels),
        "people": _ranked("person", report.people, people),
        "days": [
            {
                "day": day,
                **_counts(report.days[day]),
                "background_usd": _usd(report.background_days[day]),
            }
            for day in sorted({*report.days, *report.background_days})
        ],
    }


def _counts(tally: Tally) -> Facts:
    return {
        "questions": tally.questions,
        "outcomes": {outcome: tally.outcomes[outcome] for outcome in get_args(Outcome)},
        "from_memory": tally.from_memory,
        "cost_usd": _usd(tally.usd),
    }


def _usd(dollars: float) -> float:
    return round(dollars, 9)


def _ranked(kind: str, tallies: Mapping[str, Tally], names: Mapping[str, str]) -> list[Facts]:
    order = sorted(tallies, key=lambda key: (-tallies[key].usd, -tallies[key].questions, key))
    return [{kind: key, "name": names.get(key), **_counts(tallies[key])} for key in order]


async def _channel_names(setup: Setup, channels: Collection[str]) -> dict[str, str]:
    """Ask the platforms for the names, which the home does not keep. Any may stay unknown."""
    names: dict[str, str] = {}
    if wanted := list(filter(is_id, channels)):
        with contextlib.suppress(UserError, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                platforms = make_platforms(setup.environment).values()
                await asyncio.gather(*(_look_up(one, wanted, names) for one in platforms))
    return names


async def _look_up(platform: Platform, channels: Sequence[str], names: dict[str, str]) -> None:
    try:
        with contextlib.suppress(PlatformError):
            for channel in (one for one in channels if platform_of(one) == platform.name):
                address = Address(platform.name, channel.partition(":")[2])
                with contextlib.suppress(Refused):
                    if name := (await platform.channel(address)).name:
                        names[channel] = f"#{name}"
    finally:
        await platform.close()


def describe(facts: Facts, tables: Sequence[str]) -> str:
    """Write the totals, and a table for each of `channel`, `person` and `day` that is asked for."""
    parts = ["\n".join(_totals(facts))]
    parts += [_table(kind, facts[LISTS[kind]]) for kind in tables if facts[LISTS[kind]]]
    return "\n\n".join(parts)


def _totals(facts: Facts) -> Iterator[str]:
    yield f"From {facts['since']} to {facts['until']}"
    yield f"Questions: {facts['questions']:,}, answered from memory: {facts['from_memory']:,}"
    if facts["since"] <= facts["questions_kept_since"]:
        yield (
            f"  Those up to {facts['questions_kept_since']} have passed chat.retention_days, "
            "so only their cost is counted."
        )
    yield f"Spend: ${facts['total_usd']:.4f}"
    yield f"  on what people asked: ${facts['cost_usd']:.4f}"
    yield f"  in the background: ${facts['background_usd']:.4f}"
    for purpose, usd in facts["background"].items():
        yield f"    {PURPOSES.get(purpose, purpose)}: ${usd:.4f}"


def _table(kind: str, rows: Sequence[Facts]) -> str:
    costs = {"cost_usd": "Cost"} | ({"background_usd": "Background"} if kind == "day" else {})
    cells = [[kind.title(), "Questions", *OWN_COLUMNS.values(), "Other", *costs.values()]]
    for row in rows:
        own = [row["outcomes"][outcome] for outcome in OWN_COLUMNS]
        counts = [f"{n:,}" for n in (row["questions"], *own, row["questions"] - sum(own))]
        label = _label(row[kind], row.get("name"))
        cells.append([label, *counts, *(f"${row[cost]:.4f}" for cost in costs)])
    return "\n".join(aligned(cells, [False] + [True] * (len(cells[0]) - 1)))


def _label(key: str, name: str | None) -> str:
    if key == UNNAMED:
        return "(erased or unnamed)"
    if key == f"{platform_of(key)}:{DIRECT}" and platform_of(key) in PLATFORM_IDS:
        return f"Direct messages on {platform_of(key).title()}"
    return f"{clipped(name, LONGEST_NAME)} ({key})" if name and is_id(key) else key
