"""The life of a card. Each function is one part of its caller's transaction.

1. A rule becomes a candidate when a person proposes it (`propose`) or the review mines it
   (`card_for`). Each time that it comes up again, it adds to that card's evidence (`reinforce`).
2. An approver approves or rejects it (`move`). With `confirm_at`, enough evidence approves it too
   (`approve_observed`). Approving a card retires its `rivals`.
3. A candidate that nobody decides on expires (`retire_stale`), and comes back if it is observed
   again. The operator can retire a card, or reopen it as a candidate (`move`).
"""

import time
from collections.abc import Mapping

from core.cards import cards, posted_cards
from core.cards.cards import BY_HAND, LONGEST_RULE, Actor, Card, Observation, Relation, Status
from core.cards.reach import CROWD, EVERYWHERE, PARTICULAR, Reach
from core.chat.rendering.quoting import one_line
from core.store.database import Queries

DAY = 86400
EXPIRED = "nobody decided on it, and it was not observed again"
COMES_FROM: dict[Status, tuple[Status, ...]] = {
    "confirmed": ("candidate",),
    "rejected": ("candidate",),
    "retired": ("candidate", "confirmed"),
    "candidate": ("confirmed", "rejected", "retired"),
}
"""The statuses from which a card can get each status. `confirmed` means approved."""


class NoRule(Exception):
    """A proposed text cannot be a rule. The message tells whoever proposed it why not."""


async def propose(
    tx: Queries, text: str, by: Actor, exchange_id: int | None = None, reach: Reach = EVERYWHERE
) -> Card:
    """Make a candidate of a person's rule, or return the card that already has these words."""
    text = one_line(text)
    if not text:
        raise NoRule("The rule is empty.")
    if len(text) > LONGEST_RULE:
        raise NoRule(
            f"A rule holds at most {LONGEST_RULE} characters. Put longer text in guidelines.md."
        )
    card_id = await card_for(tx, text, reach, by, {})
    await reinforce(
        tx, card_id, Observation(f"{BY_HAND}:{by.person}", by.person, exchange_id, BY_HAND)
    )
    card = await cards.get(tx, card_id)
    assert card is not None
    return card


async def card_for(
    tx: Queries, text: str, reach: Reach, why: Actor, related: Mapping[int, str]
) -> int:
    """Return the id of the card that a rule counts for, adding a candidate if there is none.

    `related` holds the model's verdict on the rule's relation to each card.
    """
    relations = dict(related)
    for duplicate in await cards.worded(tx, text):
        relations[duplicate.id] = "same"
    found = [(card, relations[card.id]) for card in await cards.every(tx) if card.id in relations]
    # A rule that is in force matters most, then one that a person has turned down.
    found.sort(key=lambda pair: (pair[0].status != "confirmed", pair[0].status != "rejected"))
    for card, relation in found:
        is_same = relation == "same" or (relation == "supersedes" and card.status == "rejected")
        if is_same and stands_for(card, reach):
            return card.id
    for card, relation in found:
        if card.status in ("confirmed", "candidate") and reach.can_retire(card.reach):
            kind: Relation = "opposite" if relation == "opposite" else "supersedes"
            return await cards.add(tx, text, reach, why, card.id, kind)
    return await cards.add(tx, text, reach, why)


def stands_for(card: Card, reach: Reach) -> bool:
    """Tell whether the same rule, said with this reach, counts for the card.

    Direct messages count together, but what was approved for one person stays theirs.
    """
    is_shared = reach.opened is not None and reach.opened == card.reach.opened
    return (
        card.reach.spans(reach)
        or card.status == "rejected"
        or (is_shared and card.status != "confirmed")
    )


async def reinforce(tx: Queries, card_id: int, seen: Observation) -> None:
    """Add an observation to a card.

    Only a card that expired comes back. What a person has decided stays decided.
    """
    await cards.observe(tx, card_id, seen)
    if (await cards.last_change(tx, card_id)).is_expiry:
        await move(tx, card_id, "candidate", Actor(cause="it was observed again"))
    card = await cards.get(tx, card_id)
    if card is None or card.status != "candidate":
        return
    # A rule from direct messages is offered to everyone once it can give nobody away.
    if card.reach.opened and card.people >= CROWD and not PARTICULAR.search(card.text):
        await cards.set_reach(tx, card.id, card.reach.opened)


async def move(tx: Queries, card_id: int, status: Status, why: Actor) -> bool:
    """Give a card a new status, edit its posts, and on approval retire its rivals.

    Return False if the card cannot go there from where it is, so that the first decision wins.
    """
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
    """Return the cards that cannot stand beside this one once it is approved."""
    found = []
    for other in await cards.related_to(db, card):
        is_superseded = card.relation == "supersedes" and other.id == card.other
        must_go = other.status == "confirmed" or (other.status == "candidate" and is_superseded)
        if must_go and card.reach.can_retire(other.reach):
            found.append(other)
    return found


async def approve_observed(tx: Queries, confirm_at: int) -> None:
    """Approve the candidates that `confirm_at` people have raised, each in a session of their own.

    0 turns this off. No count overrules a person: a card that was sent back, or that would retire
    an approved one, waits for an approver.
    """
    if not confirm_at:
        return
    for card in await cards.waiting(tx):
        if card.people < confirm_at:
            continue
        if any(rival.status == "confirmed" for rival in await rivals(tx, card)):
            continue
        since_proposed = (await cards.status_changes(tx, card.id))[1:]
        was_moved_by_a_person = any(not change.why.cause for change in since_proposed)
        if not was_moved_by_a_person:
            cause = f"it reached confirm_at = {confirm_at}"
            await move(tx, card.id, "confirmed", Actor(cause=cause))


async def retire_stale(tx: Queries, days: int) -> None:
    """Retire the candidates that were neither decided nor observed for this many days."""
    for card in await cards.waiting(tx):
        if card.seen_at < time.time() - days * DAY:
            await cards.set_status(tx, card.id, "retired", Actor(cause=EXPIRED), is_expiry=True)
            await posted_cards.show_status(tx, card.id)


async def erase(tx: Queries, person: str) -> None:
    """Take a person out of the cards, and delete the cards that rested on them alone."""
    for card_id in await cards.erase(tx, person):
        card = await cards.get(tx, card_id)
        if card and _goes_with(card, person):
            await cards.remove(tx, card_id)
        elif card and card.status == "candidate":
            # Its posts name nobody, and still have to offer their emoji.
            continue
        await posted_cards.show_status(tx, card_id)


def _goes_with(card: Card, person: str) -> bool:
    """Tell whether a card was only this person's. One that is in force for the team never is."""
    if card.status == "confirmed" and not card.reach.is_direct:
        return False
    return card.reach.audience == person or not card.observations
