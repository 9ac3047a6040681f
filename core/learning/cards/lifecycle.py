"""How a card gets its status. Each function is one part of its caller's transaction."""

import time

from core.learning.cards import cards, copies
from core.learning.cards.cards import BY_HAND, LONGEST_RULE, Card, Observation, Status, Why
from core.learning.period import DAY
from core.learning.phrases import one_line
from core.store.database import Queries

EXPIRED = "nobody decided on it, and it was not observed again"
COMES_FROM: dict[Status, tuple[Status, ...]] = {
    "confirmed": ("candidate",),
    "rejected": ("candidate",),
    "retired": ("candidate", "confirmed"),
    "candidate": ("confirmed", "rejected", "retired"),
}


class NoRule(Exception):
    """The message tells whoever proposed it why not."""


async def propose(tx: Queries, text: str, by: Why, trace: int | None = None) -> Card:
    """A candidate, or the card that already has these words, whatever its status."""
    if not (text := one_line(text)):
        raise NoRule("The rule is empty.")
    if len(text) > LONGEST_RULE:
        raise NoRule(
            f"A rule holds at most {LONGEST_RULE} characters. Put longer text in guidelines.md."
        )
    twin = await cards.worded(tx, text)
    card = twin.id if twin else await cards.add(tx, text, by)
    await reinforce(tx, card, Observation(f"{BY_HAND}:{by.person}", by.person, trace, BY_HAND))
    return (await cards.select(tx, "WHERE id = ?", card))[0]


async def reinforce(tx: Queries, card: int, seen: Observation) -> None:
    """Only a card that lapsed comes back. What a person has decided stays decided."""
    await cards.observe(tx, card, seen)
    if (await cards.trail(tx, card))[-1].why.cause == EXPIRED:
        await move(tx, card, "candidate", Why(cause="it was observed again"))


async def move(tx: Queries, card_id: int, status: Status, why: Why) -> bool:
    """False if the card cannot go there from where it is, so the first decision wins."""
    card = await cards.get(tx, card_id)
    if card is None or card.status not in COMES_FROM[status]:
        return False
    await cards.set_status(tx, card.id, status, why)
    await copies.show_status(tx, card.id)
    if status == "confirmed":
        for rival in await rivals(tx, card):
            await move(tx, rival.id, "retired", Why(cause=f"card {card.id} replaced it"))
    return True


async def rivals(db: Queries, card: Card) -> list[Card]:
    """The cards that cannot stand beside this one once it is confirmed."""
    related = await cards.select(db, "WHERE id = ? OR other = ? ORDER BY id", card.other, card.id)
    superseded = card.other if card.relation == "supersedes" else None
    return [
        other
        for other in related
        if other.status == "confirmed" or (other.status == "candidate" and other.id == superseded)
    ]


async def confirm_observed(tx: Queries, confirm_at: int) -> None:
    """Observations are independent when they come from different people in different sessions.

    No count overrules a person: a card that was sent back, or that would retire a confirmed one,
    waits for an approver.
    """
    for card in await cards.waiting(tx) if confirm_at else ():
        if card.people < confirm_at or any(r.status == "confirmed" for r in await rivals(tx, card)):
            continue
        if all(change.why.cause for change in (await cards.trail(tx, card.id))[1:]):
            cause = f"it reached confirm_at = {confirm_at}"
            await move(tx, card.id, "confirmed", Why(cause=cause))


async def retire_stale(tx: Queries, days: int) -> None:
    for card in await cards.waiting(tx):
        if card.seen_at < time.time() - days * DAY:
            await move(tx, card.id, "retired", Why(cause=EXPIRED))


async def erase(tx: Queries, person: str) -> None:
    """A card that rested on them alone goes too, unless it is confirmed and so the team's."""
    for card_id in await cards.erase(tx, person):
        card = await cards.get(tx, card_id)
        if card and not card.observations and card.status != "confirmed":
            await cards.remove(tx, card_id)
        if not (card and card.observations and card.status == "candidate"):
            await copies.show_status(tx, card_id)
