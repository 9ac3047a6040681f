"""The entries of a report's lists. Each knows what it rests on, so that it can be taken back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.cards.cards import LONGEST_RULE, Card
from core.learning.formatting import count, quoted
from core.learning.gaps import Gap
from core.learning.report.report import Fault, Report
from core.library.documents import Document
from core.memory.history.exchanges import Exchange

NAMED = 3
FAULTS = {"contradiction": "Contradicts its source", "wrong_citation": "Wrong citation"}


@dataclass(frozen=True, slots=True)
class ReportItem:
    text: str
    """Markdown."""
    traces: tuple[int, ...] = ()
    documents: tuple[int, ...] = ()


def topic(gap: Gap, more: str = "") -> ReportItem:
    asked = count(len(gap.exchanges), "question")
    people = f" from {count(gap.people, 'person', 'people')}" * (len(gap.exchanges) > 1)
    return ReportItem(f"- **{quoted(gap.name)}**: {asked}{people}{more}", _traces([gap]))


def missing(report: Report, gap: Gap) -> ReportItem:
    if gap.example is None:
        return topic(gap, ", all in direct messages")
    is_its_name = quoted(gap.example.question) == quoted(gap.name)
    example = "" if is_its_name else f". “{quoted(gap.example.question, 120)}”"
    return topic(gap, example + _link(report, gap.example))


def unfiled(report: Report, gap: Gap) -> ReportItem:
    return topic(gap, f". I {'am filing it' if _is_filled(report, gap) else 'cannot file it yet'}.")


def all_unfiled(report: Report, heading: str) -> ReportItem:
    """In one line, since it asks nothing of the reader."""
    top, filled = report.unfiled[:NAMED], sum(_is_filled(report, gap) for gap in report.unfiled)
    names = [f"{quoted(gap.name)} ({len(gap.exchanges)})" for gap in top]
    names += [f"{len(report.unfiled) - NAMED} more"] * (len(report.unfiled) > NAMED)
    filing = f" I am filing {count(filled, 'topic')} now." * bool(filled)
    return ReportItem(f"{heading}: {_joined(names)}.{filing}", _traces(top))


def fault(report: Report, fault: Fault) -> ReportItem:
    exchange = fault.exchange
    signs = ["I found nothing"] * (exchange.answer.route == "none")
    signs += ["corrected in the thread"] * fault.is_corrected
    signs += [f"👎 {fault.votes_down}"] * bool(fault.votes_down)
    text = f"- “{quoted(exchange.question, 120)}”{_link(report, exchange)}"
    text += f": {', '.join(signs)}." if signs else ":"
    if verdict := fault.verdict:
        text += f" **{FAULTS[verdict.verdict]}.** {quoted(verdict.reason, 300)}"
    return ReportItem(text, (exchange.id,))


def document(document: Document, remark: str) -> ReportItem:
    return ReportItem(f"- {quoted(document.path)}: {quoted(remark)}", documents=(document.id,))


def card(card: Card) -> ReportItem:
    seen = "by hand" if card.is_by_hand else f"observed {count(card.observations, 'time')}"
    return ReportItem(f"- **Card {card.id}**: {quoted(card.text, LONGEST_RULE)} *({seen})*")


def actions(report: Report) -> Iterator[ReportItem]:
    """What only a person can do, most useful first."""
    if top := [gap for gap in report.missing if len(gap.exchanges) > 1][:NAMED]:
        names = _joined([f"**{quoted(gap.name)}**" for gap in top])
        asked = count(sum(len(gap.exchanges) for gap in top), "question")
        yield ReportItem(f"- Write about {names}. That would have answered {asked}.", _traces(top))
    if report.waiting:
        ids = _joined([str(card.id) for card in report.waiting[:10]])
        more = f", of {len(report.waiting)} waiting" * (len(report.waiting) > 10)
        yield ReportItem(f"- Decide on card{'s' * (len(report.waiting) > 1)} {ids}{more}.")
    if report.private_waiting:
        yield ReportItem(
            f"- Ask my operator to look at {count(report.private_waiting, 'card')} from private "
            "conversations, which I cannot show here: `threadlore cards list`."
        )
    for card in report.unapproved:
        rule = quoted(card.text, LONGEST_RULE)
        yield ReportItem(
            f"- Look over card {card.id}, which `confirm_at` has put in force: “{rule}”"
        )
    if wrong := sum(bool(fault.verdict) for fault in report.faults):
        yield ReportItem(
            f"- Follow up on {count(wrong, 'answer')} that I got wrong. See the full report."
        )
    cited = [fault for fault in report.faults if fault.exchange.answer.citations]
    if corrected := sum(fault.is_corrected and not fault.verdict for fault in cited):
        yield ReportItem(
            f"- Check the documents behind {count(corrected, 'answer')} that people corrected. "
            "If the correction is right, a document is out of date."
        )
    if unreadable := report.unreadable:
        first, others = unreadable[0], len(unreadable) - 1
        what = quoted(first.path) + f" and {count(others, 'other file')}" * bool(others)
        yield ReportItem(f"- Replace or remove {what}, which I cannot read.", documents=(first.id,))
    if report.dormant:
        ids = _joined([str(card.id) for card in report.dormant])
        yield ReportItem(
            f"- See whether card{'s' * (len(report.dormant) > 1)} {ids} can be retired: nobody has "
            f"raised the matter for {count(report.options.dormant_days, 'day')}."
        )


def _is_filled(report: Report, gap: Gap) -> bool:
    return any(exchange.id in report.found.filled for exchange in gap.exchanges)


def _link(report: Report, exchange: Exchange) -> str:
    return f" ([thread]({url}))" if (url := report.links.get(exchange.id)) else ""


def _traces(gaps: Sequence[Gap]) -> tuple[int, ...]:
    return tuple(exchange.id for gap in gaps for exchange in gap.exchanges)


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
