"""Writes a report in three lengths: the post, the full page, and the part for `guidelines.md`."""

import datetime
from collections.abc import Callable, Sequence

from core.learning.formatting import count
from core.learning.knowledge_gaps import Gap
from core.learning.report import report_items
from core.learning.report.report import LISTED, Report
from core.learning.report.report_figures import headlines, table
from core.learning.report.report_items import ReportItem

Page = list[ReportItem]
IN_POST = 5
MOST_READ = 5
MISSING = "Asked, but in no document"
CANNOT = "Asked, but beyond what I can do"
MOST_ASKED = "Asked most"
CONTRADICTIONS = "Documents that contradict each other"
CHANGES = "What changed in the folder"
WRONG = "Answers that went wrong"
EFFECTS = "Rules in force, and whether they work"
UNFILED = "Asked often, but not in the wiki"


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
        return [_quiet(report), *_section(f"**{CHANGES}**", _changes(report, IN_POST))]
    page = [
        *_plain(f"**{title(report)}**", ""),
        *_plain(*headlines(report)),
        *_section("**What to do**", list(report_items.actions(report))),
        *_section(
            f"**{MISSING}**", _missing(report, IN_POST, report_items.topic, with_colleagues=True)
        ),
        *_section(f"**{CONTRADICTIONS}**", _contradictions(report, report_items.NAMED)),
        *_section(
            f"**{WRONG}**",
            _first(
                [report_items.fault(report, f) for f in report.faults if f.verdict],
                report_items.NAMED,
            ),
        ),
        *_section(f"**{EFFECTS}**", _effects(report, IN_POST)),
        *_section(f"**{CHANGES}**", _changes(report, IN_POST)),
        *_section(f"**{MOST_ASKED}**", _topics(report.most_asked[: report_items.NAMED])),
        *_section(f"**{CANNOT}**", _topics(report.cannot[: report_items.NAMED])),
    ]
    if report.unfiled:
        page += [ReportItem(""), report_items.all_unfiled(report, f"**{UNFILED}**")]
    return page


def full(report: Report) -> Page:
    """Write the whole report, which is kept as a file and attached to the post."""
    if not report.found.asked:
        return [_quiet(report), *_section(f"## {CHANGES}", _changes(report, LISTED))]
    missing = _missing(
        report, LISTED, lambda gap: report_items.missing(report, gap), with_colleagues=True
    )
    page = [
        *_plain(f"# {title(report)}", ""),
        *_plain(*headlines(report)),
        *_section("## What to do", list(report_items.actions(report)) or _plain("Nothing.")),
        *_section(f"## {MISSING}", missing or _plain("Nothing is missing.")),
        *_section(f"## {CONTRADICTIONS}", _contradictions(report, LISTED)),
        *_section(f"## {CHANGES}", _changes(report, LISTED)),
        *_section(f"## {MOST_ASKED}", _topics(report.most_asked[:LISTED])),
        *_section(f"## {CANNOT}", _topics(report.cannot[:LISTED])),
        *_section(f"## {UNFILED}", _unfiled(report)),
        *_section(f"## {WRONG}", _faults(report)),
        *_section("## Cards that wait for an approver", [*map(report_items.card, report.waiting)]),
        *_section(f"## {EFFECTS}", _effects(report, len(report.effects))),
        *_section("## Week by week", _trend(report)),
        *_section("## Figures", _plain(*table(report))),
        *_documents(report),
    ]
    if report.private:
        page += _plain("", _private(report))
    return page


def insights(report: Report) -> Page:
    """Write the review's part of the bot's section in `guidelines.md`."""
    return [
        *_section(f"### {title(report)}", _plain(*headlines(report)) or [_quiet(report)]),
        *_section(f"### {MISSING}", _missing(report, LISTED, report_items.topic)),
        *_section(f"### {UNFILED}", _unfiled(report)),
    ]


def _quiet(report: Report) -> ReportItem:
    if report.found.period.last:
        return ReportItem("Nobody has asked a question yet, so there is nothing to review.")
    return ReportItem(f"{title(report)}: a quiet week, with no questions.")


def _missing(
    report: Report, most: int, line: Callable[[Gap], ReportItem], with_colleagues: bool = False
) -> Page:
    """List the topics in no document. The rest is one count, whether private or over `most`."""
    listed = report.missing[:most]
    others = len(report.found.unanswered) - sum(len(gap.exchanges) for gap in listed)
    page = []
    for gap in listed:
        page.append(line(gap))
        if with_colleagues:
            page += report_items.colleague(report, gap)
    if others:
        what = count(others, "other question" if listed else "question")
        where = "on rarer or private topics" if len(report.missing) > most else "asked in private"
        page += _plain(f"- {what}, {where}")
    if report.found.settled:
        settled = count(report.found.settled, "question")
        page += _plain(f"- Not listed: {settled} that a document or note can answer today")
    return page


def _topics(topics: Sequence[Gap]) -> Page:
    return [report_items.topic(topic) for topic in topics]


def _contradictions(report: Report, most: int) -> Page:
    return _first([report_items.contradiction(one) for one in report.contradictions], most)


def _changes(report: Report, most: int) -> Page:
    return _first([report_items.change(one) for one in report.changes], most)


def _effects(report: Report, most: int) -> Page:
    return _first([report_items.effect(report, effect) for effect in report.effects], most)


def _trend(report: Report) -> Page:
    if len(report.found.trend) < 2:
        return []
    rows = (
        f"| {day(report, week.until)} | {f.questions:,} | {f.answered_rate:.0%} | {f.unanswered:,} "
        f"| {f.hit_rate:.0%} | {f.complaints:,} | {f.votes_down:,} |"
        for week, f in report.found.trend
    )
    heads = "| Week to | Questions | Answered | Nothing found | From memory | Complaints | 👎 |"
    return _plain(heads, "|---|--:|--:|--:|--:|--:|--:|", *rows)


def _first(items: Page, most: int) -> Page:
    return items[:most] + _more(len(items) - most)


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
