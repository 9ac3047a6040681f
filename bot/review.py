"""Runs the review for `threadlore eval`, beside a running service or without one."""

import asyncio
import sys
from dataclasses import asdict, replace
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn

from bot.config.settings import Settings
from bot.errors import UserError
from bot.service import locks, review_schedule
from bot.service.index_sync import sync_index
from core.dispatch.desk import Desk
from core.dispatch.jobs import weekly_report
from core.learning import period
from core.learning.knowledge_gaps import Gap
from core.learning.report import report_files
from core.learning.report.report import Report
from core.store import jobs
from core.store.database import Database
from core.store.home import Home

POST_SECONDS = 60


async def evaluate(desk: Desk, settings: Settings, last: int | None) -> Report:
    """Run a review, and return its report for the whole folder. The saved one is narrower."""
    await sync_index(desk.library, desk.home)
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
    progress = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    steps: dict[str, TaskID] = {}

    def on_step(step: str, done: int, total: int) -> None:
        if step not in steps:
            steps[step] = progress.add_task(step, total=total)
            progress.start()
        progress.update(steps[step], completed=done)

    scope = desk.gate.operator_scope
    review = replace(
        weekly_report.review_of(desk, settings.review, settings.confirm_at), on_step=on_step
    )
    try:
        async with review_schedule.one_review(desk.home):
            within = period.latest(last) if last else period.past_week()
            found = await weekly_report.run(review, desk.home, desk.platforms, within, [scope])
    finally:
        if steps:
            progress.stop()
    if found.filled:
        # If another process holds the lock, the filing is left to it.
        with locks.try_lock(desk.home, locks.INDEX) as held:
            if held:
                await locks.unless_served(desk.home, desk.memory.maintain_once)
    if found.asked:
        print(f"Kept as {desk.home.outputs / report_files.REPORT}.", file=sys.stderr)
    return await weekly_report.report_in(review, desk.platforms, scope, found)


async def post(db: Database, home: Home, report: Report) -> str:
    """Have the service post a report, and say what became of it."""
    job = await review_schedule.queue(db, report.found.period)
    for _ in range(int(POST_SECONDS / review_schedule.POLL_SECONDS)):
        if not await jobs.is_waiting(db, job):
            if await weekly_report.was_posted(db, report.found.period):
                return "The service is posting it."
            raise UserError(
                "The service could post in no report channel. `threadlore doctor --live` says why."
            )
        if not locks.is_served(home):
            return "No service is running. It will be posted when `threadlore run` next starts."
        await asyncio.sleep(review_schedule.POLL_SECONDS)
    return "The service is busy or a platform is down. It will be posted as soon as it can be."


def as_json(home: Home, report: Report) -> dict[str, Any]:
    """Build what `threadlore eval --json` prints."""

    def topic(gap: Gap) -> dict[str, object]:
        return {"topic": gap.name, "questions": len(gap.exchanges), "people": gap.people}

    found = report.found
    return {
        **asdict(found.figures),
        "before": asdict(found.earlier),
        "judged": report.judged,
        "wrong": report.wrong,
        "in_no_document": [*map(topic, report.missing)],
        "cannot_do": [*map(topic, report.cannot)],
        "most_asked": [*map(topic, report.most_asked)],
        "contradictions": [
            [{"path": c.path, "page": c.page, "quote": c.quote} for c in (one.first, one.second)]
            for one in report.contradictions
        ],
        "raised_again": [effect.card.id for effect in report.effects if effect.raised_again],
        "trend": [{"until": week.until, **asdict(figures)} for week, figures in found.trend],
        "not_in_wiki": [*map(topic, report.unfiled)],
        "unreadable": [document.path for document in report.unreadable],
        "candidates": [card.id for card in report.waiting],
        "dormant": [card.id for card in report.dormant],
        "stopped": found.stopped and str(found.stopped),
        "report": str(home.outputs / report_files.REPORT),
    }
