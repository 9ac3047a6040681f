"""Writes the posts that offer waiting cards to the approvers in a report channel."""

from dataclasses import dataclass

from core.access import Scope
from core.cards import cards
from core.cards.cards import Card
from core.chat.events import Address, Sign
from core.chat.platform_ids import example_person
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_settings import AccessOptions
from core.learning.proposals import card_post
from core.learning.report.report import Link, Report
from core.store.database import Queries

HOW_TO_DECIDE = "An approver can approve it with ✅ or reject it with ❌."
NO_APPROVERS = (
    "No approver is named yet, so ✅ and ❌ do nothing. Add a line such as "
    '`approvers = ["{example}"]` to `threadlore.toml`, or run '
    "`threadlore cards approve {card}`."
)
NOT_EVERYWHERE = "It will not apply in places that are served fewer paths than it came from."


@dataclass(frozen=True, slots=True)
class CardOffer:
    """The post of one card for one channel, not yet in the outbox."""

    card_id: int
    key: PostKey
    address: Address
    post: Post


async def write_offers(
    db: Queries,
    access: AccessOptions,
    address: Address,
    scope: Scope,
    report: Report,
    link: Link,
) -> list[CardOffer]:
    """Write a post for each waiting card that this channel may see.

    A card is posted once in a channel, and each later review updates that post. Only newly mined
    cards count against `cards_per_post`.
    """
    offers = []
    room = report.options.cards_per_post
    for card in await cards.waiting(db):
        key = await _key(db, card.id, address)
        if key is None or not card.reach.includes(scope):
            continue
        if not card.is_by_hand and not await outbox.get(db, key):
            if room <= 0:
                continue
            room -= 1
        how_to_decide = _how_to_decide(access, address, card)
        why_no_preview = report.found.not_previewed.get(card.id, "")
        text = await card_post.offer(db, scope, card, link, how_to_decide, why_no_preview)
        post = Post(text, reactions=(Sign.APPROVE, Sign.REJECT), scope=scope)
        offers.append(CardOffer(card.id, key, address, post))
    return offers


async def post_offer(tx: Queries, offer: CardOffer) -> None:
    """Put an offer into the outbox, unless its card was decided since the post was written."""
    if offer.key == await _key(tx, offer.card_id, offer.address):
        await outbox.put(tx, offer.key, offer.address, offer.post)
        await cards.mark_posted(tx, offer.card_id)


def _how_to_decide(access: AccessOptions, address: Address, card: Card) -> str:
    text = HOW_TO_DECIDE
    if not access.approvers:
        text = NO_APPROVERS.format(example=example_person(address.platform), card=card.id)
    narrowed = (tuple(place.paths) for place in access.served if place.paths is not None)
    if all(card.reach.includes(Scope("", card.reach.audience, only)) for only in narrowed):
        return text
    return f"{NOT_EVERYWHERE} {text}"


async def _key(db: Queries, card_id: int, address: Address) -> PostKey | None:
    """Name the post of a card that waits. A reopened card gets a new one, free of old emoji."""
    changes = await cards.status_changes(db, card_id)
    if not changes or changes[-1].status != "candidate":
        return None
    return PostKey(PostKind.CARD, card_id, f"{changes[-1].id}:{address.channel_id}")
