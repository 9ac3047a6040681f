"""`rule …`, and an approver's decision on a card."""

import re

from core.access import OPEN
from core.cards import cards, lifecycle, posted_cards
from core.cards.cards import Actor, Card, Status
from core.cards.lifecycle import NoRule
from core.cards.reach import EVERYWHERE, Reach, reach_of
from core.chat.platform import Person
from core.chat.progress import OnProgress
from core.dispatch import answering
from core.dispatch.desk import Desk, Request
from core.learning.mining import generic_words
from core.learning.report import report_files

MOST_WAITING = 10
"""Of one person's proposals, since the next post includes them all."""
FOR_EVERYONE = re.compile(r"for everyone\s*:\s*", re.I)
PRIVATE = (
    "That is card {card}. Since you said it in private, only my operator and this place can see "
    "it, and once accepted it applies only here. To offer it to the whole team in the next "
    "review's post, say `rule for everyone:` and the rule."
)


async def rule(desk: Desk, request: Request, _: OnProgress) -> str:
    asker, offered = request.asker, FOR_EVERYONE.match(request.text)
    if not (text := request.text[offered.end() if offered else 0 :]):
        return "Say how I should behave, as in `rule Always give the date of a policy.`"
    if not asker.is_approver and await cards.proposed_by(desk.db, asker.id) >= MOST_WAITING:
        return f"{MOST_WAITING} of your rules already wait for an approver. Try again after that."
    reach = EVERYWHERE
    if asker.scope.audience != OPEN and not (offered or generic_words.is_general(text)):
        reach = reach_of(asker.scope, asker.id, desk.library.restrictions.paths)
    latest = await answering.last_answer(desk.db, asker.scope)
    try:
        card = await propose(
            desk, text, Actor(asker.id, asker.name), latest.id if latest else None, reach
        )
    except NoRule as error:
        return str(error)
    if card.status != "candidate":
        return f"That is card {card.id}, which is {card.status}. A proposal does not change that."
    if card.reach.audience != OPEN:
        return PRIVATE.format(card=card.id)
    where = "into the next review's post" if desk.gate.options.report_channels else "to my operator"
    return f"That is card {card.id}. It goes {where}, and applies once an approver accepts it."


async def propose(
    desk: Desk, text: str, by: Actor, trace: int | None = None, reach: Reach = EVERYWHERE
) -> Card:
    async with desk.db.transaction() as tx:
        return await lifecycle.propose(tx, text, by, trace, reach)


async def decide(desk: Desk, card: int, approver: Person, is_accepted: bool) -> None:
    status: Status = "confirmed" if is_accepted else "rejected"
    await move(desk, card, status, Actor(approver.id, approver.name))


async def move(desk: Desk, card: int, status: Status, by: Actor) -> bool:
    async with desk.db.transaction() as tx:
        has_moved = await lifecycle.move(tx, card, status, by)
    await report_files.show_insights(desk.db, desk.home)
    return has_moved


async def standing(desk: Desk, card: Card) -> str:
    """Plain text that says why a command changed nothing."""
    if card.status == "candidate":
        return f"Card {card.id} is already a candidate."
    told = posted_cards.told((await cards.status_changes(desk.db, card.id))[-1])
    return (
        f"Card {card.id} was already {told[0].lower()}{told[1:]}. "
        f"`threadlore cards reopen {card.id}` makes it a candidate again."
    )
