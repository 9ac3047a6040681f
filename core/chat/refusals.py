"""When a platform will not take a post, its addressee is told why, wherever that is possible."""

import contextlib
import time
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
    if entry.is_whole or isinstance(error, Gone):
        return
    key, address, post = entry.key, entry.address, entry.post
    person = entry.person if entry.person.startswith(f"{platform.name}:") else ""
    if not key.startswith(REFUSED):
        what = "post my reply" if person else "finish a post here"
        post = Post(f"I could not {what}. {escape(str(error))}")
        # A report is many posts, and its channel needs to hear the cause only once.
        key = key if person else f"{address.channel_id}:{time.time() // 3600:.0f}"
    elif address.thread:
        address = replace(address, thread=None)
    elif person:
        with contextlib.suppress(Refused):
            address = await platform.direct_address(person)
    if (address, post) != (entry.address, entry.post):
        await outbox.put(db, REFUSED + key, address, post, person)
