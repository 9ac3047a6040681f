"""When a platform will not take a post, its addressee is told why, wherever that is possible."""

import contextlib
import time
from dataclasses import replace

from core.chat.platform import Gone, Platform, Refused
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.store.database import Queries


async def explain_refusal(
    db: Queries, platform: Platform, entry: QueuedPost, error: Refused
) -> None:
    """Tries the thread, then its channel, then a direct message. Never with the refused text."""
    if entry.is_whole or isinstance(error, Gone):
        return
    key, address, post = entry.key, entry.address, entry.post
    person = entry.person if entry.person.startswith(f"{platform.name}:") else ""
    if entry.kind != PostKind.REFUSAL:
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
        await outbox.put(db, PostKey(PostKind.REFUSAL, key), address, post, person)
