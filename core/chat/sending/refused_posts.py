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
    db: Queries, platform: Platform, queued: QueuedPost, error: Refused
) -> None:
    """Queue a post that says why another was refused. It never holds the refused text.

    It goes to the thread. If that is refused too, it goes to the channel, and then to the person in
    a direct message.
    """
    if queued.is_whole or isinstance(error, Gone):
        return
    key, address, post = queued.key, queued.address, queued.post
    person = queued.person if queued.person.startswith(f"{platform.name}:") else ""
    if queued.kind != PostKind.REFUSAL:
        what = "post my reply" if person else "finish a post here"
        if queued.kind == PostKind.FILE or queued.post.attachments:
            what = "post a file"
        post = Post(f"I could not {what}. {escape(str(error))}")
        if not person:
            # A report is many posts, and its channel needs to hear the cause only once an hour.
            key = f"{address.channel_id}:{time.time() // 3600:.0f}"
    elif address.thread:
        address = replace(address, thread=None)
    elif person:
        with contextlib.suppress(Refused):
            address = await platform.direct_address(person)
    if (address, post) != (queued.address, queued.post):
        await outbox.put(db, PostKey(PostKind.REFUSAL, key), address, post, person)
