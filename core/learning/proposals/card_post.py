"""Writes the post that offers a candidate: the rule, its evidence and what it would change."""

from collections import Counter

from core.access import OPEN, Scope
from core.cards import cards, lifecycle, posted_cards
from core.cards.cards import BY_HAND, Card
from core.chat.rendering.quoting import quoted
from core.learning import visibility
from core.learning.formatting import count
from core.learning.proposals import previews
from core.learning.report.report import Link
from core.store.database import Queries

MOST_LINKS = 3
PLURALS = {"thumbs-down": "thumbs-down"}


async def offer(db: Queries, scope: Scope, card: Card, link: Link, ask: str, why_not: str) -> str:
    """Return a candidate's post as Markdown, with only what the scope may see.

    `ask` says how to decide, and `why_not` why no preview was made, if known.
    """
    text = "\n\n".join(filter(None, [await description(db, scope, card, link), ask]))
    if preview := await previews.get(db, scope, card.id):
        # It must come last, where `posted_cards.withdraw_preview` takes it off again.
        return f"{text}\n\n{preview.text}"
    exchanges = await previews.behind(db, card)
    shown = await visibility.shown(db, scope, exchanges)
    if not exchanges:
        why_not = "there is no question behind it"
    elif not shown or await previews.stored(db, card.id):
        why_not = "its question comes from a private or restricted conversation"
    return f"{text}\n\n*No preview: {quoted(why_not or 'none was made for it')}.*"


async def description(db: Queries, scope: Scope, card: Card, link: Link) -> str:
    """Return as Markdown a candidate's rule, its evidence and the cards that it would retire."""
    exchanges = await previews.behind(db, card)
    shown = await visibility.shown(db, scope, exchanges)
    links = [await link(exchange) for exchange in shown[:MOST_LINKS]]
    urls = [url for url in links if url]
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
    return "\n\n".join(parts)


def only_where(card: Card) -> str:
    """Say in plain text where a private or restricted rule applies. For others, say nothing."""
    reach = card.reach
    if reach.audience != OPEN:
        return f"in the {'direct messages' if reach.is_direct else 'private channel'} it came from"
    if reach.restricted:
        return f"where {' and '.join(reach.restricted)} can be seen"
    return ""


async def _observed(db: Queries, card: Card) -> str:
    signals = Counter(seen.signal for seen in await cards.evidence(db, card.id))
    if set(signals) == {BY_HAND}:
        if card.observations > 1:
            return f"Proposed by hand, by {card.observations} people."
        return "Proposed by hand."
    text = f"Observed {count(card.observations, 'time')}"
    if card.observations > 1 and card.people:
        text += f", from {count(card.people, 'person', 'people')}"
    kinds = [count(n, kind, PLURALS.get(kind, "")) for kind, n in signals.most_common()]
    return f"{text} ({', '.join(kinds)})." if kinds else f"{text}."
