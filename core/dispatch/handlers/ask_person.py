"""The "Ask a person" button, which notifies the owner of the place."""

from core.chat.events import Address
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Asker
from core.memory.history.exchanges import Exchange
from core.store.database import Queries


async def call_owner(db: Queries, thread: Address, exchange: Exchange, caller: Asker) -> None:
    """Mention the owner in the answer's thread, once however many people click."""
    if not caller.owner or await outbox.about(db, PostKind.ASK_PERSON, exchange.id):
        return
    post = Post(f"{escape(caller.name)} would like a person to answer this.", ping=caller.owner)
    await outbox.put(db, PostKey(PostKind.ASK_PERSON, exchange.id), thread, post, caller.id)
