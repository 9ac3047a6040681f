"""A candidate as an approver sees it: the rule, its evidence and what it would change."""

import re
from collections import Counter
from itertools import takewhile

from core.access import OPEN, Scope
from core.cards import cards, lifecycle, posted_cards
from core.cards.cards import BY_HAND, Card
from core.learning import visibility
from core.learning.formatting import count, quoted
from core.learning.proposals import previews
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
    shown = await visibility.shown(db, scope, exchanges)
    urls = [url for exchange in shown[:MOST_LINKS] if (url := await link(exchange))]
    facts = [await _observed(db, card)]
    if urls:
        facts.append(", ".join(f"[Thread {n}]({url})" for n, url in enumerate(urls, 1)) + ".")
    if private := len(exchanges) - len(shown):
        facts.append(
            f"I do not link to {count(private, 'conversation')} that may not be shown here."
        )
    if where := only_where(card):
        facts.append(f"It applies only {quoted(where)}.")
    parts = [posted_cards.heading(card), " ".join(facts)]
    for rival in await lifecycle.rivals(db, card):
        is_opposite = "opposite" in (card.relation, rival.relation)
        relation = "contradicts" if is_opposite else "replaces"
        rule = f": “{quoted(rival.text, 120)}”" if rival.reach.includes(scope) else "."
        parts.append(f"It {relation} card {rival.id}, which would retire{rule}")
    text = "\n\n".join(filter(None, [*parts, ask]))
    if preview := await previews.get(db, scope, card.id):
        compared = _compared(preview.exchange.answer, preview.answer)
        question = quoted(preview.exchange.question, 160)
        return f"{text}{posted_cards.PREVIEW}: “{question}”\n\n{compared}"
    if not exchanges:
        why_not = "there is no question behind it"
    elif not shown or await previews.stored(db, card.id):
        why_not = "its question comes from a private or restricted conversation"
    return f"{text}\n\n*No preview: {quoted(why_not or 'none was made for it')}.*"


def only_where(card: Card) -> str:
    """Plain text, or nothing for a rule that is neither private nor restricted."""
    reach = card.reach
    if reach.audience != OPEN:
        return f"in the {'direct messages' if reach.is_direct else 'private channel'} it came from"
    return f"where {' and '.join(reach.restricted)} can be seen" * bool(reach.restricted)


async def _observed(db: Queries, card: Card) -> str:
    signals = Counter(seen.signal for seen in await cards.evidence(db, card.id))
    if set(signals) == {BY_HAND}:
        return f"Proposed by hand{f', by {card.observations} people' * (card.observations > 1)}."
    text = f"Observed {count(card.observations, 'time')}"
    if card.observations > 1 and card.people:
        text += f", from {count(card.people, 'person', 'people')}"
    kinds = [count(n, kind, kind * (kind == "thumbs-down")) for kind, n in signals.most_common()]
    return f"{text} ({', '.join(kinds)})." if kinds else f"{text}."


def _compared(before: Answer, after: Answer) -> str:
    """Long answers are shown from shortly before they part. Their sources' numbers are left out."""
    texts = [MARKS.sub("", answer.text) for answer in (before, after)]
    if texts[0] == texts[1]:
        return f"It got, and gets the same under this rule:\n\n{_excerpt(texts[0])}"
    alike = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False))))
    if alike > LONGEST_ANSWER / 2:
        start = texts[0].rfind(" ", alike - 100, alike - 60) + 1 or alike - 60
        texts = [f"…{text[start:]}" for text in texts]
    return f"It got:\n\n{_excerpt(texts[0])}\n\nUnder this rule:\n\n{_excerpt(texts[1])}"


def _excerpt(text: str) -> str:
    """Its lines are kept, since a rule is often about layout."""
    rows: list[str] = []
    room = LONGEST_ANSWER
    for line in filter(str.strip, text.splitlines()):
        if room < 20:
            return "  \n".join([*rows, "> …"])
        rows.append(f"> {quoted(line, room)}")
        room -= max(len(line), 30)
    return "  \n".join(rows)
