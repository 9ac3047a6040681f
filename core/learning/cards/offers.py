"""A candidate as an approver sees it: the rule, its evidence and what it would change."""

import re
from collections import Counter

from core.access import Scope
from core.learning import sharing
from core.learning.cards import cards, copies, lifecycle, previews
from core.learning.cards.cards import BY_HAND, Card
from core.learning.phrases import count, quoted
from core.learning.report.report import Link
from core.memory.answers import Answer
from core.store.database import Queries

MOST_LINKS = 3
LONGEST_ANSWER = 300
"""Two of them and the rest of the card fit in one message on Discord."""
MARKS = re.compile(r"\s?\\?\[\d+\\?\]|\*\*|\\(?=\W)")


async def offer(db: Queries, scope: Scope, card: Card, link: Link, ask: str, why_not: str) -> str:
    """Markdown. `ask` says how to decide, and `why_not` why no preview was made, if known."""
    exchanges = await previews.behind(db, card)
    shown = await sharing.shown(db, scope, exchanges)
    urls = [url for exchange in shown[:MOST_LINKS] if (url := await link(exchange))]
    facts = [await observed(db, card)]
    if urls:
        facts.append(", ".join(f"[Thread {n}]({url})" for n, url in enumerate(urls, 1)) + ".")
    if private := len(exchanges) - len(shown):
        facts.append(
            f"I do not link to {count(private, 'conversation')} that may not be shown here."
        )
    parts = [copies.heading(card), " ".join(facts)]
    for rival in await lifecycle.rivals(db, card):
        is_opposite = "opposite" in (card.relation, rival.relation)
        relation = "contradicts" if is_opposite else "replaces"
        parts.append(
            f"It {relation} card {rival.id}, which would retire: “{quoted(rival.text, 120)}”"
        )
    text = "\n\n".join(filter(None, [*parts, ask]))
    if preview := await previews.get(db, scope, card.id):
        return (
            f"{text}{copies.PREVIEW}: “{quoted(preview.exchange.question, 160)}”\n\n"
            f"It got:\n\n{_excerpt(preview.exchange.answer)}\n\n"
            f"Under this rule:\n\n{_excerpt(preview.answer)}"
        )
    if not exchanges:
        why_not = "there is no question behind it"
    elif not shown or await previews.stored(db, card.id):
        why_not = "its question comes from a private or restricted conversation"
    return f"{text}\n\n*No preview: {quoted(why_not or 'none was made for it')}.*"


async def observed(db: Queries, card: Card) -> str:
    signals = Counter(seen.signal for seen in await cards.evidence(db, card.id))
    if set(signals) == {BY_HAND}:
        return f"Proposed by hand{f', by {card.observations} people' * (card.observations > 1)}."
    kinds = ", ".join(
        count(times, kind, "thumbs-down" if kind == "thumbs-down" else "")
        for kind, times in signals.most_common()
    )
    people = f", from {count(card.people, 'person', 'people')}" * (
        card.observations > 1 <= card.people
    )
    return f"Observed {count(card.observations, 'time')}{people}{f' ({kinds})' * bool(kinds)}."


def _excerpt(answer: Answer) -> str:
    """Its lines are kept, since a rule is often about layout. Its sources' numbers are not."""
    rows: list[str] = []
    room = LONGEST_ANSWER
    for line in filter(str.strip, MARKS.sub("", answer.text).splitlines()):
        if room < 20:
            return "  \n".join([*rows, "> …"])
        rows.append(f"> {quoted(line, room)}")
        room -= max(len(line), 30)
    return "  \n".join(rows)
