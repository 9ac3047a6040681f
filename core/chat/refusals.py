"""When a platform will not take a post, its addressee is told why, wherever that is possible."""

import contextlib
from dataclasses import replace

from core.chat import outbox
from core.chat.markdown import escape
from core.chat.outbox import Entry
from core.chat.platform import Gone, Platform, Refused
from core.chat.posts import Post
from core.store.database import Queries

REFUSED = "refused:"


async def explain_refusal(db: Queries, platform: Platform, entry: Entry, error: Refused) -> None:
    """Tries the thread, then its channel, then a direct message. Never with the refused text."""
    if entry.is_whole or not entry.person or isinstance(error, Gone):
        return
    address, post = entry.address, entry.post
    if not entry.key.startswith(REFUSED):
        post = Post(f"I could not post my reply. {escape(str(error))}")
    elif address.thread:
        address = replace(address, thread=None)
    else:
        with contextlib.suppress(Refused):
            address = await platform.direct_address(entry.person)
        if address == entry.address:
            return
    await outbox.put(db, REFUSED + entry.key, address, post, entry.person)
