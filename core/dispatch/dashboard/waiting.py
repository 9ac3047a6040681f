"""Finds the cards and notes that wait for one approver, and writes them with their buttons."""

from functools import partial

from core.cards import cards
from core.cards.cards import Card
from core.chat.dashboard import Button, Item, Section
from core.chat.events import Sign
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Asker
from core.dispatch.approvals.note_offers import note_text
from core.dispatch.dashboard.lists import LISTED, rest
from core.dispatch.dashboard.reader import Reader
from core.dispatch.jobs import weekly_report
from core.learning.proposals import card_post
from core.memory import notes
from core.memory.notes import Note
from core.store.database import Queries

Waiting = Card | Note


async def waiting_for(db: Queries, asker: Asker) -> list[Waiting]:
    """List what a person may decide on now: notes, the oldest first, and then cards."""
    if not asker.is_approver:
        return []
    found: list[Waiting] = [n for n in await notes.waiting(db) if await _may_see(db, asker, n)]
    return found + [card for card in await cards.waiting(db) if card.reach.includes(asker.scope)]


async def _may_see(db: Queries, asker: Asker, note: Note) -> bool:
    """Whether a note is in an approver's scope, or was sent to them by someone's `remember`."""
    if asker.scope.hears(note.scope.audience):
        return asker.scope.covers(note.scope)
    offers = await outbox.about(db, PostKind.NOTE, note.id)
    was_sent = any(offer.address.session == asker.scope.session for offer in offers)
    return was_sent and asker.scope.paths.covers(note.scope.paths)


def key_of(one: Waiting) -> PostKey:
    return PostKey(PostKind.CARD if isinstance(one, Card) else PostKind.NOTE, one.id)


def button_of(one: Waiting, sign: Sign) -> str:
    return f"{sign}:{key_of(one)}"


async def to_decide(db: Queries, reader: Reader) -> Section:
    """Show the first notes and the first cards, each in full."""
    waiting = await waiting_for(db, reader.asker)
    shown = [one for one in waiting if isinstance(one, Note)][:LISTED]
    first_cards = [one for one in waiting if isinstance(one, Card)][:LISTED]
    link = partial(weekly_report.link, db, {reader.platform.name: reader.platform})
    items = [Item(note_text(note), _buttons(note)) for note in shown]
    for card in first_cards:
        text = await card_post.description(db, reader.asker.scope, card, link)
        items.append(Item(text, _buttons(card)))
    items += rest(len(waiting) - len(items), "They appear here as you decide on these.")
    return Section("Waiting for you", tuple(items) or (Item("No card or note waits for you."),))


def _buttons(one: Waiting) -> tuple[Button, ...]:
    return (
        Button(button_of(one, Sign.APPROVE), "Approve", "primary"),
        Button(button_of(one, Sign.REJECT), "Reject", "danger"),
    )
