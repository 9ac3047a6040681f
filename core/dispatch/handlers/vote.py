"""Counts a thumbs-up or a thumbs-down on an answer."""

from dataclasses import replace

from core.chat.events import Reaction, Sign
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.dispatch.access_gate import Asker
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Database


async def count_vote(
    db: Database, reply: QueuedPost, exchange: Exchange, reaction: Reaction, voter: Asker
) -> None:
    """Add or remove a vote. In a channel, a thumbs-down adds "Ask a person"."""
    is_up = reaction.sign == Sign.UP
    async with db.transaction() as tx:
        if not reaction.added:
            await exchanges.remove_vote(tx, exchange.id, voter.id, is_up)
            return
        await exchanges.vote(tx, exchange.id, voter.id, is_up)
        # A click cannot be removed, so the other button undoes it.
        if reaction.clicked:
            await exchanges.remove_vote(tx, exchange.id, voter.id, not is_up)
        buttons = reply.post.buttons
        if not is_up and not exchange.is_direct and Sign.ASK_PERSON not in buttons:
            await outbox.edit(tx, reply, replace(reply.post, buttons=(*buttons, Sign.ASK_PERSON)))
