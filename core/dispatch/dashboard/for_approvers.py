"""Writes the sections on how the bot is doing, which only approvers get. They grant no path."""

import datetime
import time
from collections import defaultdict

from core.access import OPEN
from core.chat.dashboard import Item, Section
from core.chat.events import channel_of
from core.chat.platform_ids import platform_of
from core.chat.rendering.quoting import quoted
from core.dispatch.dashboard.lists import LISTED, LONGEST_PATH, bullets, rest
from core.dispatch.dashboard.reader import Reader
from core.dispatch.jobs.late_answers import late_key
from core.learning import gap_check, knowledge_gaps, topics
from core.learning.formatting import count
from core.learning.report.usage import DIRECT, Tally, UsageReport, usage_between
from core.library.library import Library
from core.memory.answers import LACKING, day_of
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

DAYS = 7
CHANNELS = 8
"""How many of the busiest channels are looked up, to be listed by name."""
MOST_UNANSWERED = 300
IN_PRIVATE = "Direct messages"
ELSEWHERE = "Elsewhere"
ABOUT_ELSEWHERE = "“Elsewhere” is private and quieter channels, and all other ways of asking."


async def last_week(db: Queries) -> UsageReport:
    today = day_of(time.time())
    return await usage_between(db, today - datetime.timedelta(days=DAYS - 1), today)


async def use_and_spend(reader: Reader, week: UsageReport) -> Section:
    """Give the week's questions and cost by channel. A channel that is not open has no name."""
    total, background = week.total, sum(week.background.values())
    summary = f"**{count(total.questions, 'question')}**"
    if total.questions:
        summary += f", {total.outcomes['answered']:,} fully answered"
    items = [Item(f"{summary} · **{_dollars(total.usd + background)}** spent")]
    rows = await _by_channel(reader, week)
    lines = [
        f"- {name}: {count(tally.questions, 'question')} · {_dollars(tally.usd)}"
        for name, tally in rows.items()
    ]
    if background:
        lines.append(f"- Background work: {_dollars(background)}")
    if lines:
        items.append(Item("\n".join(lines)))
    if ELSEWHERE in rows:
        where_rest = "My operator sees each with `threadlore usage`."
        items.append(Item(f"{ABOUT_ELSEWHERE} {where_rest}", is_small=True))
    return Section(f"The last {DAYS} days", tuple(items))


async def _by_channel(reader: Reader, week: UsageReport) -> dict[str, Tally]:
    """Return the tallies by the Markdown that names them, the open channels first."""
    platform = reader.platform.name
    said_openly = {channel_of(one.message) for one in week.asked if one.audience == OPEN}
    busiest = sorted(week.channels, key=lambda one: (-week.channels[one].questions, one))
    names = {}
    for one in [c for c in busiest if c in said_openly and platform_of(c) == platform][:CHANNELS]:
        if channel := await reader.open_channel(one):
            names[one] = quoted(f"#{channel.name}" if channel.name else one, 80)
    names[f"{platform}:{DIRECT}"] = IN_PRIVATE
    rows: dict[str, Tally] = defaultdict(Tally)
    for one in dict.fromkeys([*names, *busiest]):
        if one in week.channels:
            rows[names.get(one, ELSEWHERE)].add(week.channels[one])
    return rows


def _dollars(usd: float) -> str:
    return "under $0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


async def gaps(db: Queries, reader: Reader, week: UsageReport) -> Section:
    """List what was asked and not answered. What the reader may not read is only counted."""
    unanswered = await _unanswered(db, week)
    shown = await reader.may_read(db, unanswered)
    names = await topics.names(db)
    lines = []
    for group in knowledge_gaps.grouped(shown, names):
        topic = names.get(group[0].id)
        times = f" (asked {len(group):,} times)" if len(group) > 1 else ""
        example = f"“{quoted(group[0].question, 120)}”{times}"
        lines.append(f"**{quoted(topic)}**: {example}" if topic else example)
    items = bullets(lines, "The weekly report has them all.")
    if unseen := len(unanswered) - len(shown):
        others = count(unseen, "further question" if lines else "question")
        items.append(Item(f"Not shown: {others} from private or other places.", is_small=True))
    return Section("What I could not answer", tuple(items))


async def _unanswered(db: Queries, week: UsageReport) -> list[Exchange]:
    """Return the week's last questions without a whole answer, unless one has come since."""
    settled = await gap_check.settled(db)
    ids = sorted(one.id for one in week.asked if one.outcome in LACKING and one.id not in settled)
    lacking = await exchanges.by_id(db, ids[-MOST_UNANSWERED:])
    outcomes = await gap_check.outcomes(db, lacking)
    return [
        exchange
        for exchange in lacking
        if exchange.question
        and outcomes[exchange.id] in LACKING
        and not await exchanges.of_message(db, late_key(exchange.message))
    ]


async def unreadable(library: Library, reader: Reader) -> Section:
    failed = (await library.folder_status(reader.asker.scope)).failed
    lines = [
        f"- {quoted(path, LONGEST_PATH)}: {quoted(cause, 120)}"
        for path, cause in list(failed.items())[:LISTED]
    ]
    items = [Item("\n".join(lines))] if lines else []
    items += rest(len(failed) - LISTED, "My operator sees them all with `threadlore status`.")
    return Section("Files that I cannot read", tuple(items))
