"""`forget history PATH`: an approver deletes all former text of a document."""

import re

from core.chat import sessions
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind, reply_key
from core.dispatch.commands.watch import NotNamed, resolve
from core.dispatch.request import Request
from core.library.changes.record import drop_history
from core.library.documents import Document
from core.memory.history import exchanges
from core.store.database import Database, Queries

HISTORY = re.compile(r"(?:the )?history(?: of\b|:|$|(?=\s))\s*(?P<name>.*)", re.I | re.S)
DROPPED = "(This quoted a document's former text, which has been deleted.)"


async def forget_history(db: Database, request: Request, name: str) -> str:
    """Delete the former text, and our copies of the replies and messages that quoted it."""
    try:
        _, document = await resolve(db, request.asker.scope, name)
    except NotNamed as cause:
        return str(cause)
    if document is None:
        return "Name one document, as in `forget history people/leave.md`."
    async with db.transaction() as tx:
        await drop_history(tx, document)
        await _blank_answers(tx, document)
        await _blank_watch_messages(tx, document)
    # The write-ahead log keeps earlier versions of the pages.
    await db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return (
        f"I have deleted the former text of {escape(document.path)}, and will not keep its present "
        "text when it is next edited. Backups, and messages that I have already sent, keep what "
        "they hold."
    )


async def _blank_answers(tx: Queries, document: Document) -> None:
    for exchange in await exchanges.blank_former_text(tx, document.id, DROPPED):
        await sessions.rewrite(tx, str(reply_key(exchange.message)), DROPPED)
        replies = await outbox.about(tx, PostKind.REPLY, exchange.message)
        for queued in replies + await outbox.about(tx, PostKind.SOURCE, exchange.id):
            await outbox.redact(tx, queued, Post(DROPPED))


async def _blank_watch_messages(tx: Queries, document: Document) -> None:
    for queued in await outbox.of_kind(tx, PostKind.WATCH):
        # One that was sent is of no more use, and may know the document by an earlier name.
        if queued.is_whole or escape(document.path) in queued.post.text:
            await outbox.redact(tx, queued, Post(DROPPED))
