"""How a card gets its status. Each function is one part of its caller's transaction."""

import time
from collections.abc import Mapping

from core.cards import cards, posted_cards
from core.cards.cards import BY_HAND, LONGEST_RULE, Actor, Card, Observation, Relation, Status
from core.cards.reach import EVERYWHERE, Reach
from core.learning.formatting import one_line
from core.learning.period import DAY
from core.learning.visibility import CROWD, PARTICULAR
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


async def propose(
    tx: Queries, text: str, by: Actor, trace: int | None = None, reach: Reach = EVERYWHERE
) -> Card:
    """A candidate, or the card that already has these words, whatever its status."""
    if not (text := one_line(text)):
        raise NoRule("The rule is empty.")
    if len(text) > LONGEST_RULE:
        raise NoRule(
            f"A rule holds at most {LONGEST_RULE} characters. Put longer text in guidelines.md."
        )
    card = await card_for(tx, text, reach, by, {})
    await reinforce(tx, card, Observation(f"{BY_HAND}:{by.person}", by.person, trace, BY_HAND))
    return (await cards.select(tx, "WHERE id = ?", card))[0]


async def card_for(
    tx: Queries, text: str, reach: Reach, why: Actor, related: Mapping[int, str]
) -> int:
    """The card that a rule counts for, which may be new. `related` has the model's verdicts."""
    related = {**related, **{twin.id: "same" for twin in await cards.worded(tx, text)}}
    found = [(card, related[card.id]) for card in await cards.select(tx) if card.id in related]
    # A rule that is in force matters most, then one that a person has turned down.
    found.sort(key=lambda pair: (pair[0].status != "confirmed", pair[0].status != "rejected"))
    for card, relation in found:
        is_same = relation == "same" or (relation == "supersedes" and card.status == "rejected")
        if is_same and stands_for(card, reach):
            return card.id
    for card, relation in found:
        if card.status in ("confirmed", "candidate") and reach.spans(card.reach):
            kind: Relation = "opposite" if relation == "opposite" else "supersedes"
            return await cards.add(tx, text, reach, why, card.id, kind)
    return await cards.add(tx, text, reach, why)


def stands_for(card: Card, reach: Reach) -> bool:
    """Whether the same rule, said with this reach, counts for the card.

    Direct messages count together, but what was confirmed for one person stays theirs.
    """
    is_shared = reach.opened is not None and reach.opened == card.reach.opened
    return (
        card.reach.spans(reach)
        or card.status == "rejected"
        or (is_shared and card.status != "confirmed")
    )


async def reinforce(tx: Queries, card_id: int, seen: Observation) -> None:
    """Only a card that lapsed comes back. What a person has decided stays decided."""
    await cards.observe(tx, card_id, seen)
    if (await cards.status_changes(tx, card_id))[-1].why.cause == EXPIRED:
        await move(tx, card_id, "candidate", Actor(cause="it was observed again"))
    for card in await cards.select(tx, "WHERE id = ? AND status = 'candidate'", card_id):
        if card.reach.opened and card.people >= CROWD and not PARTICULAR.search(card.text):
            await cards.set_reach(tx, card.id, card.reach.opened)


async def move(tx: Queries, card_id: int, status: Status, why: Actor) -> bool:
    """False if the card cannot go there from where it is, so the first decision wins."""
    card = await cards.get(tx, card_id)
    if card is None or card.status not in COMES_FROM[status]:
        return False
    await cards.set_status(tx, card.id, status, why)
    await posted_cards.show_status(tx, card.id)
    if status == "confirmed":
        for rival in await rivals(tx, card):
            await move(tx, rival.id, "retired", Actor(cause=f"card {card.id} replaced it"))
    return True


async def rivals(db: Queries, card: Card) -> list[Card]:
    """The cards that cannot stand beside this one once it is confirmed."""
    related = await cards.select(db, "WHERE id = ? OR other = ? ORDER BY id", card.other, card.id)
    superseded = card.other if card.relation == "supersedes" else None
    return [
        other
        for other in related
        if other.status == "confirmed" or (other.status == "candidate" and other.id == superseded)
        if card.reach.spans(other.reach)
    ]


async def confirm_observed(tx: Queries, confirm_at: int) -> None:
    """Observations are independent when they come from different people in different sessions.

    No count overrules a person: a card that was sent back, or that would retire a confirmed one,
    waits for an approver.
    """
    for card in await cards.waiting(tx) if confirm_at else ():
        if card.people < confirm_at or any(r.status == "confirmed" for r in await rivals(tx, card)):
            continue
        if all(change.why.cause for change in (await cards.status_changes(tx, card.id))[1:]):
            cause = f"it reached confirm_at = {confirm_at}"
            await move(tx, card.id, "confirmed", Actor(cause=cause))


async def retire_stale(tx: Queries, days: int) -> None:
    for card in await cards.waiting(tx):
        if card.seen_at < time.time() - days * DAY:
            await move(tx, card.id, "retired", Actor(cause=EXPIRED))


async def erase(tx: Queries, person: str) -> None:
    """A card that rested on them alone goes too, unless it is in force for the team."""
    for card_id in await cards.erase(tx, person):
        card = await cards.get(tx, card_id)
        is_the_teams = card and card.status == "confirmed" and not card.reach.is_direct
        if card and not is_the_teams and (card.reach.audience == person or not card.observations):
            await cards.remove(tx, card_id)
            card = None
        if not (card and card.status == "candidate"):
            await posted_cards.show_status(tx, card_id)
