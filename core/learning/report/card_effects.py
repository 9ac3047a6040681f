"""Says for each approved card whether the complaint behind it has stopped."""

from dataclasses import dataclass

from core.cards import cards
from core.cards.cards import BY_HAND, Card
from core.memory.history import exchanges
from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class CardEffect:
    """What people have said since a card was approved."""

    card: Card
    approved_at: float
    raised_again: int
    """In how many conversations its complaint came up in the period, about an answer under it."""
    raised_since: int
    """The same, for all the time since its approval."""


async def of(db: Queries, card: Card, since: float) -> CardEffect:
    """Count the complaints about answers that were given after a card's approval.

    The answer's time counts, since a review may read a complaint long after it was made.
    """
    approved_at = (await cards.last_change(db, card.id)).at
    traces = [seen.trace for seen in await cards.evidence(db, card.id) if seen.signal != BY_HAND]
    later = [e.at for e in await exchanges.by_id(db, traces) if e.at > approved_at]
    return CardEffect(card, approved_at, len([at for at in later if at >= since]), len(later))
