"""Writes a review's files into the home, and takes out lines that may no longer be shown."""

import asyncio
import json
from collections import defaultdict

import structlog

from core.access import Scope
from core.cards import cards
from core.cards.cards import LONGEST_RULE
from core.chat import sessions
from core.chat.normalized_text import digest
from core.chat.rendering.quoting import quoted
from core.learning import visibility
from core.learning.proposals.card_post import only_where
from core.learning.report import report_text
from core.learning.report.report import Report
from core.learning.report.report_text import Page
from core.memory.guidelines import write_insights
from core.memory.history import exchanges
from core.store.database import Database, Queries
from core.store.home import Home, write_atomically
from core.store.state import get_state, set_state

REPORT = "eval-report.md"
CHART = "eval-chart.png"
INSIGHTS = "review.insights"
INTRODUCTION = (
    "The bot rewrites this section, and it is for people only: the model gets its rules from the "
    "database. Change them with `threadlore cards`."
)
PRIVATE = "*A rule for a private or restricted place*"
TAKEN_OUT = "- *(taken out: its source was deleted, has expired or is now restricted)*"

log = structlog.get_logger()


async def keep(db: Database, home: Home, report: Report, chart: bytes | None) -> None:
    """Write the report for the open scope, its chart, and the section in `guidelines.md`."""
    full = report_text.full(report)
    insights = report_text.insights(report)
    within = report.found.period
    last = f"-last-{within.last}" if within.last else ""
    for name in (f"eval-report-{report_text.day(report, within.until)}{last}.md", REPORT):
        await _store_sources(db, name, full)
        await asyncio.to_thread(
            write_atomically, home.outputs / name, report_text.text_of(full).encode()
        )
    if chart:
        await asyncio.to_thread(write_atomically, home.outputs / CHART, chart)
    else:
        (home.outputs / CHART).unlink(missing_ok=True)
    await _store_sources(db, INSIGHTS, insights)
    await set_state(db, INSIGHTS, report_text.text_of(insights))
    await show_insights(db, home)


async def show_insights(db: Queries, home: Home) -> None:
    """Rewrite the bot's section of `guidelines.md`. Call this after a card has changed.

    The section first appears with a rule or a review.
    """
    written = None
    try:
        # A card may change during the write, which would then undo that of its own caller.
        while (text := await _insights(db)) and text != written:
            await asyncio.to_thread(write_insights, home.guidelines, text)
            written = text
    except OSError as error:
        # The rule is in force all the same, and the service writes the section again every hour.
        log.error("guidelines_not_written", file=str(home.guidelines), cause=error.strerror)


async def _insights(db: Queries) -> str:
    findings = await get_state(db, INSIGHTS, "")
    if not (findings or await cards.any_ever_approved(db)):
        return ""
    rules = [
        f"- {PRIVATE if only_where(card) else quoted(card.text, LONGEST_RULE)} (card {card.id})"
        for card in await cards.approved(db)
    ]
    return "\n".join([INTRODUCTION, "", "### Rules in force", "", *(rules or ["None."]), findings])


async def take_out_lost(db: Database, home: Home, scope: Scope) -> None:
    """Remove from kept reports each line whose question or document may no longer be shown."""
    rows = await db.rows("SELECT * FROM report_lines")
    if not rows:
        return
    cited = await exchanges.by_id(db, (id for row in rows for id in json.loads(row["traces"])))
    standing = {exchange.id for exchange in await visibility.contained(db, scope, cited)}
    named = {id for row in rows for id in json.loads(row["documents"])}
    hidden = await visibility.hidden_among(db, scope, named)
    quoted_turns = {id for row in rows for id in json.loads(row["turns"])}
    said = {turn.id for turn in await sessions.turns_by_id(db, quoted_turns)}
    lost = defaultdict(set)
    for row in rows:
        traces = json.loads(row["traces"])
        documents = json.loads(row["documents"])
        is_said = said.issuperset(json.loads(row["turns"]))
        if not (is_said and standing.issuperset(traces) and hidden.isdisjoint(documents)):
            lost[row["file"]].add(row["line"])
    for name, digests in lost.items():
        await _take_out(db, home, name, digests)


async def _take_out(db: Database, home: Home, name: str, digests: set[str]) -> None:
    def without(text: str) -> str:
        return "\n".join(
            TAKEN_OUT if digest(line) in digests else line for line in text.split("\n")
        )

    if name == INSIGHTS:
        await set_state(db, INSIGHTS, without(await get_state(db, INSIGHTS, "")))
    elif (file := home.outputs / name).exists():
        text = without(file.read_text("utf-8", "surrogateescape"))
        await asyncio.to_thread(write_atomically, file, text.encode("utf-8", "surrogateescape"))
    if name == REPORT:
        (home.outputs / CHART).unlink(missing_ok=True)
    sql = "DELETE FROM report_lines WHERE file = ? AND line IN (SELECT value FROM json_each(?))"
    await db.execute(sql, name, json.dumps(list(digests)))


async def _store_sources(db: Database, name: str, page: Page) -> None:
    """Store which exchanges and documents each line of a page rests on."""
    async with db.transaction() as tx:
        await tx.execute("DELETE FROM report_lines WHERE file = ?", name)
        await tx.execute_many(
            "REPLACE INTO report_lines VALUES (?, ?, ?, ?, ?)",
            (
                (
                    name,
                    digest(line.text),
                    *map(json.dumps, (line.traces, line.documents, line.turns)),
                )
                for line in page
                if line.traces or line.documents
            ),
        )
