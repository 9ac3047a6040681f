"""A card's copies in the report channels."""

from dataclasses import replace

from core.cards import cards
from core.cards.cards import LONGEST_RULE, Card, StatusChange
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.learning.formatting import quoted
from core.store.database import Queries

PREVIEW = "\n\n**Preview**"
"""Begins the last part of a candidate's post."""
SIGNS = {"confirmed": "✅", "rejected": "❌", "retired": "💤", "candidate": "↩️"}


def heading(card: Card) -> str:
    return f"**Card {card.id}**\n\n> {quoted(card.text, LONGEST_RULE)}"


def told(change: StatusChange, is_first: bool = False) -> str:
    """Plain text, such as `Confirmed by Ada`."""
    verb = change.status.capitalize()
    if change.status == "candidate":
        verb = "Proposed" if is_first else "Reopened"
    if change.why.cause:
        return f"{verb}, because {change.why.cause}"
    return f"{verb} by {change.why.name or 'someone whose data was erased'}"


async def show_status(db: Queries, card_id: int) -> None:
    """Edit every copy to say who decided what. None offers emoji any longer."""
    text = f"Card {card_id} was removed."
    if card := await cards.get(db, card_id):
        change = (await cards.status_changes(db, card_id))[-1]
        text = f"{heading(card)}\n\n{SIGNS[card.status]} {quoted(told(change))}."
    for entry in await outbox.about(db, PostKind.CARD, card_id):
        await outbox.edit(db, entry, Post(text))


async def withdraw_preview(db: Queries, card_id: int) -> None:
    for entry in await outbox.about(db, PostKind.CARD, card_id):
        before, found, _ = entry.post.text.partition(PREVIEW)
        if found:
            text = f"{before}\n\n*No preview: what it showed has changed or is hidden now.*"
            await outbox.edit(db, entry, replace(entry.post, text=text))
