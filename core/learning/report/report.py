"""Cuts a review's findings down to what one scope may see."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.access import Scope
from core.cards import cards
from core.cards.cards import Card
from core.chat.turns import Turn
from core.learning import judge, knowledge_gaps, topics, visibility
from core.learning.judge import AnswerVerdict
from core.learning.knowledge_gaps import Gap
from core.learning.mining import feedback
from core.learning.options import ReviewOptions
from core.learning.period import DAY, Period
from core.learning.report import card_effects, contradictions
from core.learning.report.card_effects import CardEffect
from core.learning.report.contradictions import Contradiction
from core.learning.review import Findings
from core.library.changes.change import DocumentChange
from core.library.documents import Document
from core.library.library import Library
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

LISTED = 15
Link = Callable[[Exchange], Awaitable[str]]
"""The address of an answer on its platform, or nothing."""


@dataclass(frozen=True, slots=True)
class Fault:
    """An answer that was disliked, corrected or judged wrong."""

    exchange: Exchange
    verdict: AnswerVerdict | None
    """If the judge found it wrong."""
    votes_down: int
    is_corrected: bool
    is_retracted: bool = False


@dataclass(frozen=True, slots=True)
class Report:
    """What a review tells the readers of one scope."""

    found: Findings
    """Only its counts are for everyone."""
    options: ReviewOptions
    private: int
    """How many questions appear only as counts."""
    judged: int
    wrong: int
    missing: list[Gap]
    """Asked, and in no document."""
    unfiled: list[Gap]
    """Asked often, and not in the wiki."""
    faults: list[Fault]
    private_faults: int
    most_read: list[tuple[Document, int]]
    never_cited: list[tuple[Document, int]]
    unreadable: list[Document]
    hidden_unreadable: int
    waiting: list[Card]
    private_waiting: int
    approved: list[Card]
    approved_by_count: list[Card]
    """Those that `confirm_at` put in force in the period, with no approver."""
    dormant: list[Card]
    """Approved cards that have not been observed for a long time."""
    links: Mapping[int, str]
    """The address of each listed answer, by exchange id."""
    most_asked: list[Gap] = field(default_factory=list)
    cannot: list[Gap] = field(default_factory=list)
    """Asked, and beyond what the bot can do."""
    colleagues: Mapping[int, Turn] = field(default_factory=dict)
    """What a colleague answered where the documents could not, by exchange id."""
    corrections: Mapping[int, list[Turn]] = field(default_factory=dict)
    """What people said against each listed answer, by exchange id."""
    contradictions: list[Contradiction] = field(default_factory=list)
    effects: list[CardEffect] = field(default_factory=list)
    """One for each approved card, those whose complaint goes on first."""
    changes: list[DocumentChange] = field(default_factory=list)
    """What happened to the documents in the period, the most important first."""

    @property
    def to_retract(self) -> list[Fault]:
        """The answers that were found wrong and still stand."""
        return [fault for fault in self.faults if fault.verdict and not fault.is_retracted]


async def report_for(
    library: Library, scope: Scope, found: Findings, options: ReviewOptions, link: Link
) -> Report:
    """Make the report for one scope. What it may not see appears only as counts."""
    db = library.db
    names = await topics.names(library.db)
    shown = await visibility.shown(db, scope, await _still_there(db, found.asked))
    verdicts = await judge.verdicts(db)
    within = {exchange.id for exchange in (*found.asked, *found.complained_of)}
    verdicts = {trace: verdict for trace, verdict in verdicts.items() if trace in within}
    wrong = {trace: verdict for trace, verdict in verdicts.items() if verdict.is_wrong}
    faulted = await exchanges.by_id(db, {*wrong, *(e.id for e in found.complained_of)})
    faults = [
        Fault(
            e,
            wrong.get(e.id),
            found.disliked[e.id],
            e.id in found.corrected,
            await outdated_replies.is_retracted(db, e.id),
        )
        for e in await visibility.shown(db, scope, faulted)
    ]
    faults.sort(key=lambda fault: (not fault.verdict, not fault.is_corrected, -fault.votes_down))

    async def by_topic(asked: Sequence[Exchange]) -> list[Gap]:
        return await knowledge_gaps.named_in(db, scope, await _still_there(db, asked), names)

    missing = await by_topic(found.unanswered)
    unfiled = await by_topic(found.unfiled)
    asked = await by_topic([e for e in found.asked if found.outcomes.get(e.id) != "chat"])
    cannot = await by_topic([e for e in found.asked if found.outcomes.get(e.id) == "cannot"])
    linked = [f.exchange for f in faults[:LISTED]] + [g.example for g in missing[:LISTED]]
    everything = await library.catalog.documents(Scope())
    documents = [d for d in everything if scope.sees(d.path, d.kept_under)]
    most_read, never_cited = _reading(shown, documents)
    unreadable = [document for document in documents if document.problem]
    candidates = await cards.waiting(db)
    waiting = [card for card in candidates if card.reach.includes(scope)]
    approved = [card for card in await cards.approved(db) if card.reach.includes(scope)]
    changes = [(card, await cards.last_change(db, card.id)) for card in approved]
    effects = [await card_effects.of(db, card, found.period.since) for card in approved]
    return Report(
        found=found,
        options=options,
        private=len(found.asked) - len(shown),
        judged=len(verdicts),
        wrong=len(wrong),
        missing=missing,
        unfiled=[gap for gap in unfiled if len(gap.exchanges) >= options.often],
        faults=faults,
        private_faults=len(faulted) - len(faults),
        most_read=most_read,
        never_cited=never_cited,
        unreadable=unreadable,
        hidden_unreadable=len([d for d in everything if d.problem]) - len(unreadable),
        waiting=waiting,
        private_waiting=len(candidates) - len(waiting),
        approved=approved,
        approved_by_count=[
            c for c, last in changes if last.why.cause and last.at >= found.period.since
        ],
        dormant=[c for c in approved if c.seen_at < time.time() - options.dormant_days * DAY],
        links={exchange.id: await link(exchange) for exchange in linked if exchange},
        most_asked=sorted(
            (topic for topic in asked if len(topic.exchanges) > 1), key=lambda t: -len(t.exchanges)
        ),
        cannot=cannot,
        colleagues=await _colleagues(db, shown),
        corrections=await feedback.said_about(db, [f.exchange for f in faults], ["correction"]),
        contradictions=await contradictions.seen_in(library, scope),
        effects=sorted(effects, key=lambda effect: (-effect.raised_again, -effect.approved_at)),
        changes=await _main_changes(library, scope, found.period, most_read),
    )


async def _main_changes(
    library: Library, scope: Scope, period: Period, most_read: Sequence[tuple[Document, int]]
) -> list[DocumentChange]:
    """Return a week's changes. Those to documents that people asked about lead, renames trail."""
    if period.last:
        return []
    # A report is for others to read, so it never has the operator's view of the past.
    readers = replace(scope, session=scope.session or "report")
    changes = await library.changes.between(readers, period.since, period.until)
    questions = {document.id: times for document, times in most_read}
    return sorted(changes, key=lambda one: (one.kind == "renamed", -questions.get(one.id, 0)))


async def _colleagues(db: Queries, shown: Sequence[Exchange]) -> dict[int, Turn]:
    """Return the last thing that someone other than the asker gave as each question's answer."""
    said = await feedback.said_about(db, shown, ["answer", "correction"])
    return {e.id: turn for e in shown for turn in said.get(e.id, ()) if turn.speaker != e.person}


async def _still_there(db: Queries, asked: Sequence[Exchange]) -> list[Exchange]:
    """Leave out the questions that were deleted or erased in the minutes that a review takes."""
    standing = await exchanges.with_question(db, [exchange.id for exchange in asked])
    return [exchange for exchange in asked if exchange.id in standing]


def _reading(
    asked: Sequence[Exchange], documents: Sequence[Document]
) -> tuple[list[tuple[Document, int]], list[tuple[Document, int]]]:
    """Count the questions for which each document was read, and list those never cited."""
    by_id = {d.id: d for d in documents}
    ids = {d.path: d.id for d in documents}
    read = Counter[int]()
    cited = set[int]()
    for exchange in asked:
        answer = exchange.answer
        quoted = {citation.evidence.document for citation in answer.citations if citation.evidence}
        read.update(quoted | {ids[path] for path in answer.trace.files_read if path in ids})
        cited |= quoted
    ranked = [(by_id[id], times) for id, times in read.most_common() if id in by_id]
    return ranked, [pair for pair in ranked if pair[0].id not in cited]
