"""`rule TEXT`: propose a rule, which becomes a card."""

import re

from core.access import OPEN
from core.cards import cards, lifecycle, posted_cards
from core.cards.cards import LONGEST_RULE, Actor, Card
from core.cards.lifecycle import NoRule
from core.cards.reach import EVERYWHERE, Reach, reach_of
from core.dispatch import answering
from core.dispatch.access_settings import AccessOptions
from core.dispatch.request import Request
from core.learning.mining import general_rules
from core.llm.claude import Claude
from core.llm.ledger import Charge
from core.store.database import Database

MOST_WAITING = 10
"""How many of one person's proposals may wait, since the next report posts them all."""
FOR_EVERYONE = re.compile(r"for everyone\s*:\s*", re.I)
PRIVATE = (
    "That is card {card}. Since you said it in private, only my operator and this place can see "
    "it, and once approved it applies only here. To offer it to the whole team in the next "
    "review's post, say `rule for everyone:` and the rule."
)


async def rule(
    db: Database, claude: Claude, access: AccessOptions, request: Request, seconds: float
) -> str:
    """Make a card of a rule. One from a private place stays there, unless it names no subject."""
    asker = request.asker
    for_everyone = FOR_EVERYONE.match(request.text)
    text = request.text[for_everyone.end() :] if for_everyone else request.text
    if not text:
        return "Say how I should behave, as in `rule Always give the date of a policy.`"
    if not asker.is_approver and await cards.proposed_by(db, asker.id) >= MOST_WAITING:
        return f"{MOST_WAITING} of your rules already wait for an approver. Try again after that."
    reach = EVERYWHERE
    if asker.scope.audience != OPEN and not for_everyone:
        charge = Charge("answer", asker.id, asker.capped_place, request.key)
        if not await general_rules.is_general_within(claude, text[:LONGEST_RULE], charge, seconds):
            reach = reach_of(asker.scope, asker.id, [entry.path for entry in access.restricted])
    latest = await answering.last_answer(db, asker.scope)
    try:
        by = Actor(asker.id, asker.name)
        card = await propose(db, text, by, latest.id if latest else None, reach)
    except NoRule as error:
        return str(error)
    if card.status != "candidate":
        status = posted_cards.VERBS[card.status].lower()
        return f"That is card {card.id}, which is {status}. A proposal does not change that."
    if card.reach.audience != OPEN:
        return PRIVATE.format(card=card.id)
    where = "into the next review's post" if access.report_channels else "to my operator"
    return f"That is card {card.id}. It goes {where}, and applies once it is approved."


async def propose(
    db: Database, text: str, by: Actor, exchange_id: int | None = None, reach: Reach = EVERYWHERE
) -> Card:
    """Make a card of a rule, or find the one that has it. `exchange_id` is its evidence."""
    async with db.transaction() as tx:
        return await lifecycle.propose(tx, text, by, exchange_id, reach)
