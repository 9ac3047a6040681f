"""`forget history: PATH`: an approver deletes all former text of a document."""

import re

from core.access import Scope
from core.chat import sessions
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind, reply_key
from core.dispatch.commands.watch import NotNamed, resolve
from core.library.catalog import Catalog
from core.library.changes.record import drop_history
from core.library.documents import Document
from core.memory.history import exchanges
from core.store.database import Queries

HISTORY = re.compile(r"(?:the )?history(?: of\b|:|$|(?=\s))\s*(?P<name>.*)", re.I | re.S)
DROPPED = "(This quoted a document's former text, which has been deleted.)"


async def named_document(db: Queries, scope: Scope, name: str) -> Document:
    """Find the one document that the command names, or raise `NotNamed`."""
    _, document = await resolve(db, scope, name)
    if document is None:
        raise NotNamed("Name one document, as in `forget history: people/leave.md`.")
    return document


async def forget_history(tx: Queries, document_id: int) -> None:
    """Delete the former text, and our copies of the replies and messages that quoted it."""
    for document in await Catalog(tx).documents_by_id(Scope(), [document_id]):
        await drop_history(tx, document)
        await _blank_answers(tx, document)
        await _blank_watch_messages(tx, document)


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
