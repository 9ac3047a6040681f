"""The desk's line to one platform."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from core.chat.events import Message
from core.chat.platform import Platform, Unavailable
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, reply_key
from core.chat.sending.sender import Sender
from core.dispatch.desk import Desk
from core.store.database import Database

DELIVERY_SECONDS = 20


@dataclass(slots=True)
class Line:
    desk: Desk
    platform: Platform
    sender: Sender
    wake_lane: Callable[[str], None]
    arrivals: dict[str, asyncio.Event] = field(default_factory=dict)
    """For each busy lane, set when something more has come in."""

    @property
    def db(self) -> Database:
        return self.desk.db

    async def reply(self, message: Message, post: Post, draft: bool = False) -> None:
        key = reply_key(message.key)
        await outbox.put(self.db, key, message.address, post, message.author, draft)
        self.sender.wake(message.address.channel)

    async def delivered(self, key: PostKey) -> list[str]:
        """Wait for a post's messages. There are none if it was refused."""
        for _ in range(DELIVERY_SECONDS * 20):
            entry = await outbox.get(self.db, key)
            if entry is None or entry.is_settled:
                return await outbox.messages(self.db, entry) if entry else []
            self.sender.wake(entry.address.channel)
            await asyncio.sleep(0.05)
        raise Unavailable("a post is still waiting")
