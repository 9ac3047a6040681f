"""Writes a report's figures as lines of Markdown."""

from collections.abc import Callable, Iterator

from core.chat.rendering.quoting import quoted
from core.learning.formatting import count
from core.learning.report.report import Report
from core.learning.statistics import Statistics

OUTCOMES = {
    "partial": "answered in part",
    "not_found": "with nothing found",
    "asked_back": "asked back",
    "cannot": "beyond what I can do",
}
ROWS: dict[str, Callable[[Statistics], str]] = {
    "Questions": lambda f: f"{f.questions:,}",
    "People": lambda f: f"{f.people:,}",
    "Answered": lambda f: f"{f.outcomes.get('answered', 0):,}",
    "… with passages only, and no model": lambda f: f"{f.routes.get('quotes', 0):,}",
    "Answered in part": lambda f: f"{f.outcomes.get('partial', 0):,}",
    "Nothing found": lambda f: f"{f.unanswered:,}",
    "Asked back": lambda f: f"{f.outcomes.get('asked_back', 0):,}",
    "Beyond what I can do": lambda f: f"{f.outcomes.get('cannot', 0):,}",
    "No question after all": lambda f: f"{f.outcomes.get('chat', 0):,}",
    "From memory, with no answering call (hit rate)": lambda f: f"{f.hit_rate:.0%}",
    "Tokens that memory saved, net of its cost": lambda f: f"{f.tokens_saved:,}",
    "Answers that drew a complaint or a wish": lambda f: f"{f.complaints:,}",
    "Answers with a failed figure check": lambda f: f"{f.failed_checks:,}",
    "Thumbs up": lambda f: f"{f.votes_up:,}",
    "Thumbs down": lambda f: f"{f.votes_down:,}",
    "Time, median": lambda f: f"{f.median_seconds:.1f} s",
    "Time, 95th percentile": lambda f: f"{f.slow_seconds:.1f} s",
    "Cost of answers": lambda f: f"${f.cost_usd:,.2f}",
}


def headlines(report: Report) -> Iterator[str]:
    """Write the list of figures that opens a report."""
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
        return 100 * counts.answered_rate

    asked = f"**{count(now.questions, 'question')}**"
    if then.questions and not report.found.period.last:
        asked += since(lambda f: f.questions, against=" on the week before")
    judged = f"I checked {count(report.judged, 'answer')} against their quotes"
    judged += f" and found **{report.wrong} wrong**" if report.wrong else " and found no fault"
    yield from (
        f"- {asked} from {count(now.people, 'person', 'people')}",
        f"- **{answered(now):.0f}% answered**{since(answered, 'point')}, {now.hit_rate:.0%} from "
        f"memory{since(lambda f: 100 * f.hit_rate, 'point')}",
        f"- 👍 {now.votes_up}{since(lambda f: f.votes_up)}, "
        f"👎 {now.votes_down}{since(lambda f: f.votes_down)}",
    )
    yield from _other_outcomes(now)
    if len(report.found.trend) > 2:
        rates = " → ".join(f"{week.answered_rate:.0%}" for _, week in report.found.trend)
        yield f"- Answered, week by week: {rates}"
    if now.complaints:
        drew = count(now.complaints, "answer")
        yield f"- {drew} drew a complaint or a wish{since(lambda f: f.complaints)}"
    if report.judged:
        yield f"- {judged}"
    yield f"- {now.median_seconds:.1f} s for a typical answer, ${now.cost_usd:,.2f} for all of them"
    yield from _savings(now.tokens_saved)
    if stopped := report.found.stopped:
        what = "Counts only" if stopped.kind == "no_key" else "The review stopped early"
        yield f"- ⚠️ **{what}**, because {quoted(str(stopped))}. A later review goes on from here."


def _savings(tokens: int) -> list[str]:
    if tokens < 0:
        return [f"- Memory cost {count(-tokens, 'token')} more than it saved"]
    return [f"- Memory saved {count(tokens, 'token')} more than it cost"] if tokens else []


def _other_outcomes(figures: Statistics) -> list[str]:
    """Say in one line what became of the questions that got no whole answer, if there are any."""
    others = [f"{n:,} {what}" for key, what in OUTCOMES.items() if (n := figures.outcomes.get(key))]
    return [f"- The others: {', '.join(others)}"] if others else []


def table(report: Report) -> list[str]:
    """Write the table of all figures, beside those of the period before."""
    now = report.found.figures
    then = report.found.earlier
    heads = "These | Those before" if report.found.period.last else "This week | The week before"
    rows = (
        f"| {name} | {cell(now)} | {cell(then) if then.questions else '–'} |"
        for name, cell in ROWS.items()
    )
    return [f"| | {heads} |", "|---|--:|--:|", *rows]
