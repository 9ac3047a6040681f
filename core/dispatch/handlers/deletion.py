"""Forgets a message that was deleted on its platform."""

from core.chat import sessions
from core.chat.events import Deletion, message_key
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.library.attachments import Attachments
from core.memory import deletion
from core.memory.history import exchanges
from core.store.database import Database


async def on_deletion(db: Database, attachments: Attachments, event: Deletion) -> None:
    """Delete the message's turn, its files, its quotes, and whatever memory learned from it."""
    key = message_key(event.platform, event.channel, event.message)
    own_post = await outbox.post_of_message(db, event.platform, event.channel, event.message)
    await attachments.remove_message(key)
    async with db.transaction() as tx:
        await sessions.remove(tx, key)
        await sessions.remove_quotes(tx, key)
        if own_post and own_post.is_whole:
            await sessions.remove(tx, own_post.key)
        await exchanges.forget_question(tx, key)
        await deletion.message(tx, key)
        await outbox.withdraw_draft(tx, reply_key(key))
