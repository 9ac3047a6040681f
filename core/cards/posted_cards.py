"""Keeps a card's posts in the report channels in line with the card."""

from dataclasses import replace

from core.cards import cards
from core.cards.cards import LONGEST_RULE, Card, StatusChange
from core.chat.posts import Post
from core.chat.rendering.quoting import quoted
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.store.database import Queries

SIGNS = {"confirmed": "✅", "rejected": "❌", "retired": "💤", "candidate": "↩️"}
VERBS = {
    "confirmed": "Approved",
    "rejected": "Rejected",
    "retired": "Retired",
    "candidate": "Reopened",
}


def heading(card: Card) -> str:
    """Return the Markdown that opens a card's post: its number and its rule."""
    return f"**Card {card.id}**\n\n> {quoted(card.text, LONGEST_RULE)}"


def told(change: StatusChange, is_first: bool = False) -> str:
    """Describe a change of status in plain text, such as `Approved by Ada`."""
    verb = VERBS[change.status]
    if is_first and change.status == "candidate":
        verb = "Proposed"
    if change.why.cause:
        return f"{verb}, because {change.why.cause}"
    return f"{verb} by {change.why.name or 'someone whose data was erased'}"


async def show_status(db: Queries, card_id: int) -> None:
    """Edit each of a card's posts to say who decided what. None offers emoji any longer."""
    text = f"Card {card_id} was removed."
    if card := await cards.get(db, card_id):
        change = await cards.last_change(db, card_id)
        text = f"{heading(card)}\n\n{SIGNS[card.status]} {quoted(told(change))}."
    for queued in await outbox.about(db, PostKind.CARD, card_id):
        await outbox.edit(db, queued, Post(text))


async def withdraw_preview(db: Queries, card_id: int, preview: str) -> None:
    """Take a preview off the card's posts. `preview` is the stored text that ends them."""
    for queued in await outbox.about(db, PostKind.CARD, card_id):
        if preview and queued.post.text.endswith(preview):
            card = queued.post.text.removesuffix(preview)
            text = f"{card}*No preview: what it showed has changed or is hidden now.*"
            await outbox.edit(db, queued, replace(queued.post, text=text))
