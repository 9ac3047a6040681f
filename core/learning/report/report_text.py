"""Writes a report in three lengths: the post, the full page, and the part for `guidelines.md`."""

import datetime
from collections.abc import Callable, Iterator, Sequence

from core.chat.rendering.quoting import quoted
from core.learning.formatting import count
from core.learning.knowledge_gaps import Gap
from core.learning.report import report_items
from core.learning.report.report import LISTED, Report
from core.learning.report.report_items import ReportItem
from core.learning.statistics import Statistics

Page = list[ReportItem]
IN_POST = 5
MOST_READ = 5
MISSING = "Asked, but in no document"
UNFILED = "Asked often, but not in the wiki"
ROWS: dict[str, Callable[[Statistics], str]] = {
    "Questions": lambda f: f"{f.questions:,}",
    "People": lambda f: f"{f.people:,}",
    "Answered from memory (hit rate)": lambda f: f"{f.hit_rate:.0%}",
    "… a cached answer (`repeat`)": lambda f: f"{f.routes.get('repeat', 0):,}",
    "… wiki claims (`wiki`)": lambda f: f"{f.routes.get('wiki', 0):,}",
    "Answered from documents (`sources`)": lambda f: f"{f.routes.get('sources', 0):,}",
    "Passages only, with no model (`quotes`)": lambda f: f"{f.routes.get('quotes', 0):,}",
    "Unanswered (`none`)": lambda f: f"{f.unanswered:,}",
    "Corrections and wishes that needed no source (`none`)": lambda f: (
        f"{f.routes.get('none', 0) - f.unanswered:,}"
    ),
    "Answers with a failed figure check": lambda f: f"{f.failed_checks:,}",
    "Thumbs up": lambda f: f"{f.votes_up:,}",
    "Thumbs down": lambda f: f"{f.votes_down:,}",
    "Time, median": lambda f: f"{f.median_seconds:.1f} s",
    "Time, 95th percentile": lambda f: f"{f.slow_seconds:.1f} s",
    "Cost of answers": lambda f: f"${f.cost_usd:,.2f}",
}


def text_of(page: Page) -> str:
    """Join a page's lines into Markdown."""
    return "\n".join(line.text for line in page) + "\n"


def title(report: Report) -> str:
    """Return a report's title as plain text."""
    period = report.found.period
    if period.last:
        return f"Review of the last {count(len(report.found.asked) or period.last, 'question')}"
    first = day(report, period.since)
    last = day(report, period.until)
    return f"Weekly review, {first.day} {first:%b} to {last.day} {last:%b %Y}"


def day(report: Report, at: float) -> datetime.date:
    """Return the date of a moment in the review's time zone."""
    return datetime.datetime.fromtimestamp(at, datetime.UTC).astimezone(report.options.zone).date()


def summary(report: Report) -> Page:
    """Write the short report that is posted in a channel."""
    if not report.found.asked:
        return [_quiet(report)]
    page = [
        *_plain(f"**{title(report)}**", ""),
        *_headlines(report),
        *_section("**What to do**", list(report_items.actions(report))),
        *_section(f"**{MISSING}**", _missing(report, IN_POST, report_items.topic)),
    ]
    if report.unfiled:
        page += [ReportItem(""), report_items.all_unfiled(report, f"**{UNFILED}**")]
    return page


def full(report: Report) -> Page:
    """Write the whole report, which is kept as a file and attached to the post."""
    if not report.found.asked:
        return [_quiet(report)]
    missing = _missing(report, LISTED, lambda gap: report_items.missing(report, gap))
    page = [
        *_plain(f"# {title(report)}", ""),
        *_headlines(report),
        *_section("## What to do", list(report_items.actions(report)) or _plain("Nothing.")),
        *_section(f"## {MISSING}", missing or _plain("Every question found a document.")),
        *_section(f"## {UNFILED}", _unfiled(report)),
        *_section("## Answers that went wrong", _faults(report)),
        *_section("## Cards that wait for an approver", [*map(report_items.card, report.waiting)]),
        *_section("## Rules in force", [*map(report_items.card, report.approved)]),
        *_section("## Figures", _table(report)),
        *_documents(report),
    ]
    if report.private:
        page += _plain("", _private(report))
    return page


def insights(report: Report) -> Page:
    """Write the review's part of the bot's section in `guidelines.md`."""
    return [
        *_section(f"### {title(report)}", [*_headlines(report)] or [_quiet(report)]),
        *_section(f"### {MISSING}", _missing(report, LISTED, report_items.topic)),
        *_section(f"### {UNFILED}", _unfiled(report)),
    ]


def _quiet(report: Report) -> ReportItem:
    if report.found.period.last:
        return ReportItem("Nobody has asked a question yet, so there is nothing to review.")
    return ReportItem(f"{title(report)}: a quiet week, with no questions.")


def _headlines(report: Report) -> Iterator[ReportItem]:
    now = report.found.figures
    then = report.found.earlier
    if not now.questions:
        return

    def since(value: Callable[[Statistics], float], unit: str = "", against: str = "") -> str:
        if not then.questions:
            return ""
        change = round(value(now)) - round(value(then))
        if not change:
            return f" (no change{against})"
        amount = count(abs(change), unit) if unit else f"{abs(change):,}"
        return f" ({'up' if change > 0 else 'down'} {amount}{against})"

    def answered(counts: Statistics) -> float:
        return 100 - 100 * counts.unanswered / counts.questions

    asked = f"**{count(now.questions, 'question')}**"
    if then.questions and not report.found.period.last:
        asked += since(lambda f: f.questions, against=" on the week before")
    judged = f"I checked {count(report.judged, 'answer')} against their quotes"
    judged += f" and found **{report.wrong} wrong**" if report.wrong else " and found no fault"
    yield from _plain(
        f"- {asked} from {count(now.people, 'person', 'people')}",
        f"- **{answered(now):.0f}% answered**{since(answered, 'point')}, {now.hit_rate:.0%} from "
        f"memory{since(lambda f: 100 * f.hit_rate, 'point')}",
        f"- 👍 {now.votes_up}{since(lambda f: f.votes_up)}, "
        f"👎 {now.votes_down}{since(lambda f: f.votes_down)}",
    )
    if report.judged:
        yield ReportItem(f"- {judged}")
    yield from _plain(
        f"- {now.median_seconds:.1f} s for a typical answer, ${now.cost_usd:,.2f} for all of them",
    )
    if stopped := report.found.stopped:
        what = "Counts only" if stopped.kind == "no_key" else "The review stopped early"
        yield ReportItem(
            f"- ⚠️ **{what}**, because {quoted(str(stopped))}. A later review goes on from here."
        )


def _missing(report: Report, most: int, line: Callable[[Gap], ReportItem]) -> Page:
    """List the topics in no document. The rest is one count, whether private or over `most`."""
    listed = report.missing[:most]
    others = report.found.figures.unanswered - sum(len(gap.exchanges) for gap in listed)
    page = [line(gap) for gap in listed]
    if others:
        what = count(others, "other question" if listed else "question")
        where = "on rarer or private topics" if len(report.missing) > most else "asked in private"
        page += _plain(f"- {what}, {where}")
    return page


def _unfiled(report: Report) -> Page:
    return [report_items.unfiled(report, gap) for gap in report.unfiled[:LISTED]]


def _faults(report: Report) -> Page:
    listed = [report_items.fault(report, fault) for fault in report.faults[:LISTED]]
    listed += _more(len(report.faults) - LISTED)
    if report.private_faults:
        listed += _plain(f"- {count(report.private_faults, 'answer')} given in private")
    if report.wrong:
        listed += _plain(
            "", "I have forgotten the answers that I found wrong, and what came from them."
        )
    return listed


def _table(report: Report) -> Page:
    now = report.found.figures
    then = report.found.earlier
    heads = "These | Those before" if report.found.period.last else "This week | The week before"
    rows = (
        f"| {name} | {cell(now)} | {cell(then) if then.questions else '–'} |"
        for name, cell in ROWS.items()
    )
    return _plain(f"| | {heads} |", "|---|--:|--:|", *rows)


def _documents(report: Report) -> Page:
    read = [report_items.document(d, count(n, "question")) for d, n in report.most_read[:MOST_READ]]
    unused = [
        report_items.document(d, count(n, "question")) for d, n in report.never_cited[:LISTED]
    ]
    why = _plain(
        "These looked like the answer and were not. They may be out of date or misnamed.", ""
    )
    unreadable = [report_items.document(d, d.problem or "") for d in report.unreadable[:LISTED]]
    unreadable += _more(len(report.unreadable) - LISTED)
    if report.hidden_unreadable:
        unreadable += _plain(f"- {count(report.hidden_unreadable, 'file')} not shown here")
    return [
        *_section("## Most read", read),
        *_section("## Read, but never cited", why + unused if unused else []),
        *_section("## Files that I cannot read", unreadable),
    ]


def _private(report: Report) -> str:
    return (
        f"*Of these questions, {report.private:,} appear only in the counts: they come from direct "
        "messages, private channels or restricted folders, had an attachment, or were deleted.*"
    )


def _section(heading: str, body: Sequence[ReportItem]) -> Page:
    return [*_plain("", heading, ""), *body] if body else []


def _more(left_out: int) -> Page:
    return _plain(f"- and {left_out:,} more") if left_out > 0 else []


def _plain(*texts: str) -> Page:
    return [ReportItem(text) for text in texts]
