"""Writes the entries of a report's lists."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.cards.cards import LONGEST_RULE, Card
from core.chat.rendering.quoting import quoted
from core.learning.formatting import count
from core.learning.knowledge_gaps import Gap
from core.learning.period import WEEK
from core.learning.report.card_effects import CardEffect
from core.learning.report.contradictions import Contradiction
from core.learning.report.report import Fault, Report
from core.library.changes.change import DocumentChange
from core.library.documents import Document
from core.memory.answers import Citation
from core.memory.history.exchanges import Exchange

NAMED = 3
FAULTS = {
    "contradiction": "Contradicts its source",
    "wrong_citation": "Wrong citation",
    "unsupported": "Says what no source does",
}


@dataclass(frozen=True, slots=True)
class ReportItem:
    """One line of a report, with the exchanges and documents that it rests on.

    It is taken out of kept reports once one of those may no longer be shown.
    """

    text: str
    """Markdown."""
    traces: tuple[int, ...] = ()
    documents: tuple[int, ...] = ()
    turns: tuple[int, ...] = ()
    """The messages that it quotes, other than questions."""


def topic(gap: Gap, more: str = "") -> ReportItem:
    """List a topic with how often it was asked, followed by `more`."""
    asked = count(len(gap.exchanges), "question")
    if len(gap.exchanges) > 1:
        asked += f" from {count(gap.people, 'person', 'people')}"
    return ReportItem(f"- **{quoted(gap.name)}**: {asked}{more}", _traces([gap]))


def missing(report: Report, gap: Gap) -> ReportItem:
    """List a topic that no document answers, with an example if one may be quoted."""
    if gap.example is None:
        return topic(gap, ", all in direct messages")
    is_its_name = quoted(gap.example.question) == quoted(gap.name)
    example = "" if is_its_name else f". “{quoted(gap.example.question, 120)}”"
    return topic(gap, example + _link(report, gap.example))


def colleague(report: Report, gap: Gap) -> list[ReportItem]:
    """List what a colleague last answered on a topic, to stand under that topic."""
    answered = [exchange.id for exchange in gap.exchanges if exchange.id in report.colleagues]
    if not answered:
        return []
    turn = report.colleagues[answered[-1]]
    text = f"  - {quoted(turn.name, 80) or 'A colleague'} said: “{quoted(turn.text, 300)}”"
    return [ReportItem(text, (answered[-1],), turns=(turn.id,))]


def contradiction(one: Contradiction) -> ReportItem:
    """List two quotes that cannot both be true."""
    return ReportItem(f"- {_says(one.first)}, but {_says(one.second)}", one.traces, one.documents)


def effect(report: Report, effect: CardEffect) -> ReportItem:
    """List an approved card, and say whether its complaint has stopped."""
    if effect.raised_again:
        result = f"**Not stopped:** raised again in {count(effect.raised_again, 'conversation')}."
    elif report.found.stopped:
        result = "Not known, as this review did not finish."
    elif report.found.period.until - effect.approved_at < WEEK / 2:
        result = "Too early to tell."
    elif effect.raised_since:
        result = f"Quiet now, after {count(effect.raised_since, 'complaint')} since its approval."
    else:
        result = "**Stopped:** not raised since its approval."
    rule = quoted(effect.card.text, LONGEST_RULE)
    return ReportItem(f"- **Card {effect.card.id}**: “{rule}” {result}")


def wrong_answer(report: Report, fault: Fault) -> str:
    """Write the Markdown that shows an approver an answer which was found wrong."""
    exchange = fault.exchange
    return (
        f"**Wrong answer** to “{quoted(exchange.question, 120)}”{_link(report, exchange)}\n\n"
        f"> {quoted(exchange.answer.text, 400)}\n\n{_finding(fault)}"
    )


def unfiled(report: Report, gap: Gap) -> ReportItem:
    """List a topic that the wiki lacks, and say whether it is being filed."""
    return topic(gap, f". I {'am filing it' if _is_filled(report, gap) else 'cannot file it yet'}.")


def all_unfiled(report: Report, heading: str) -> ReportItem:
    """Sum up the topics that the wiki lacks in one line, as they ask nothing of the reader."""
    top = report.unfiled[:NAMED]
    names = [f"{quoted(gap.name)} ({len(gap.exchanges)})" for gap in top]
    if len(report.unfiled) > NAMED:
        names.append(f"{len(report.unfiled) - NAMED} more")
    text = f"{heading}: {_joined(names)}."
    if filled := [gap for gap in report.unfiled if _is_filled(report, gap)]:
        text += f" I am filing {count(len(filled), 'topic')} now."
    return ReportItem(text, _traces(top))


def fault(report: Report, fault: Fault) -> ReportItem:
    """List an answer that went wrong, with how that showed."""
    exchange = fault.exchange
    symptoms = []
    if exchange.answer.outcome == "not_found":
        symptoms.append("I found nothing")
    said = report.corrections.get(exchange.id, [])[:1]
    if said:
        symptoms.append(f"corrected in the thread (“{quoted(said[0].text, 120)}”)")
    if fault.votes_down:
        symptoms.append(f"👎 {fault.votes_down}")
    text = f"- “{quoted(exchange.question, 120)}”{_link(report, exchange)}"
    text += f": {', '.join(symptoms)}." if symptoms else ":"
    if fault.verdict:
        text += f" {_finding(fault)}"
    if fault.is_retracted:
        text += " *Retracted.*"
    return ReportItem(text, (exchange.id,), turns=tuple(turn.id for turn in said))


def document(document: Document, remark: str) -> ReportItem:
    """List a document with a remark about it."""
    return ReportItem(f"- {quoted(document.path)}: {quoted(remark)}", documents=(document.id,))


def change(change: DocumentChange) -> ReportItem:
    """List a document with what happened to it."""
    text = f"- {quoted(change.path)}: {quoted(change.describe())}"
    return ReportItem(text, documents=(change.id,) if change.document else ())


def card(card: Card) -> ReportItem:
    """List a card with its rule and how it came up."""
    seen = "by hand" if card.is_by_hand else f"observed {count(card.observations, 'time')}"
    return ReportItem(f"- **Card {card.id}**: {quoted(card.text, LONGEST_RULE)} *({seen})*")


def actions(report: Report) -> Iterator[ReportItem]:
    """List what only a person can do, most useful first."""
    yield from _on_content(report)
    yield from _on_cards(report)
    yield from _on_files(report)


def _on_content(report: Report) -> Iterator[ReportItem]:
    if wrong := len(report.to_retract):
        yield ReportItem(
            f"- Look at {count(wrong, 'answer')} that I got wrong. An approver can retract "
            f"{'each' if wrong > 1 else 'it'} with ✅ on its post in the report channel."
        )
    if report.contradictions:
        places = count(len(report.contradictions), "contradiction")
        yield ReportItem(f"- Settle {places} in the documents, quoted below.")
    told = [gap for gap in report.missing if colleague(report, gap)][:NAMED]
    if told:
        names = _joined([f"**{quoted(gap.name)}**" for gap in told])
        yield ReportItem(f"- Write down what colleagues said about {names}.", _traces(told))
    if top := [gap for gap in report.missing if len(gap.exchanges) > 1 and gap not in told][:NAMED]:
        names = _joined([f"**{quoted(gap.name)}**" for gap in top])
        asked = count(sum(len(gap.exchanges) for gap in top), "question")
        yield ReportItem(f"- Write about {names}. That would have answered {asked}.", _traces(top))


def _on_cards(report: Report) -> Iterator[ReportItem]:
    if report.waiting:
        more = f", of {len(report.waiting)} waiting" if len(report.waiting) > 10 else ""
        yield ReportItem(f"- Decide on {_numbered(report.waiting[:10])}{more}.")
    if report.private_waiting:
        yield ReportItem(
            f"- Ask my operator to look at {count(report.private_waiting, 'card')} from private "
            "conversations, which I cannot show here: `threadlore cards list`."
        )
    for card in report.approved_by_count:
        rule = quoted(card.text, LONGEST_RULE)
        yield ReportItem(
            f"- Look over card {card.id}, which `confirm_at` has put in force: “{rule}”"
        )
    for effect in report.effects:
        if effect.raised_again:
            yield ReportItem(f"- Reword card {effect.card.id}: its complaint has not stopped.")
    if report.dormant:
        yield ReportItem(
            f"- See whether {_numbered(report.dormant)} can be retired: nobody has "
            f"raised the matter for {count(report.options.dormant_days, 'day')}."
        )


def _on_files(report: Report) -> Iterator[ReportItem]:
    yield from _on_corrected(
        [f.exchange for f in report.faults if f.is_corrected and not f.verdict]
    )
    if unreadable := report.unreadable:
        first = unreadable[0]
        others = len(unreadable) - 1
        what = quoted(first.path)
        if others:
            what += f" and {count(others, 'other file')}"
        yield ReportItem(f"- Replace or remove {what}, which I cannot read.", documents=(first.id,))


def _on_corrected(corrected: Sequence[Exchange]) -> Iterator[ReportItem]:
    """Name the documents that the most corrected answers cite."""
    cited = {
        exchange.id: {c.evidence.document: c.path for c in citations if c.evidence and c.path}
        for exchange in corrected
        if (citations := exchange.answer.citations)
    }
    times = Counter(document for documents in cited.values() for document in documents.items())
    if top := dict(document for document, _ in times.most_common(NAMED)):
        names = _joined([f"**{quoted(path)}**" for path in top.values()])
        yield ReportItem(
            f"- Check the documents behind {count(len(cited), 'answer')} that people corrected, "
            f"starting with {names}. A document may be out of date, or I missed the point.",
            tuple(cited),
            tuple(top),
        )


def _finding(fault: Fault) -> str:
    verdict = fault.verdict
    return f"**{FAULTS[verdict.verdict]}.** {quoted(verdict.reason, 300)}" if verdict else ""


def _says(citation: Citation) -> str:
    page = f", page {citation.page}," if citation.page else ""
    return f"**{quoted(citation.path or '')}**{page} says “{quoted(citation.quote, 300)}”"


def _is_filled(report: Report, gap: Gap) -> bool:
    return any(exchange.id in report.found.filled for exchange in gap.exchanges)


def _link(report: Report, exchange: Exchange) -> str:
    url = report.links.get(exchange.id)
    return f" ([thread]({url}))" if url else ""


def _traces(gaps: Sequence[Gap]) -> tuple[int, ...]:
    return tuple(exchange.id for gap in gaps for exchange in gap.exchanges)


def _numbered(cards: Sequence[Card]) -> str:
    """Name cards by their numbers, as in "card 3" or "cards 3, 4 and 7"."""
    noun = "cards" if len(cards) > 1 else "card"
    return f"{noun} {_joined([str(card.id) for card in cards])}"


def _joined(items: Sequence[str]) -> str:
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} and {items[-1]}"
