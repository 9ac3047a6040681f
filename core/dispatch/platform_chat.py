"""The means by which the handlers talk on one platform."""

import asyncio
from dataclasses import dataclass, field

from core.chat.events import Message
from core.chat.platform import Accept, Platform, Unavailable
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.indicators import Indicators
from core.chat.sending.post_keys import PostKey, reply_key
from core.chat.sending.sender import Sender
from core.store.database import Database

DELIVERY_SECONDS = 20
POLL_SECONDS = 0.05


@dataclass(slots=True)
class PlatformChat:
    """One platform, with its side of the inbox and of the outbox."""

    db: Database
    platform: Platform
    sender: Sender
    accept: Accept
    """Puts an event into the inbox, and has it handled."""
    arrivals: dict[str, asyncio.Event] = field(default_factory=dict)
    """Each busy lane has a flag here, which is set when a further event arrives in it."""
    in_progress: set[str] = field(default_factory=set)
    """The keys of the questions whose askers are being shown progress."""
    indicators: Indicators = field(init=False)

    def __post_init__(self) -> None:
        self.indicators = Indicators(self.platform)

    async def reply(self, message: Message, post: Post, draft: bool = False) -> None:
        """Put the reply to a message into the outbox, and have it sent."""
        key = reply_key(message.key)
        await outbox.put(self.db, key, message.address, post, message.author, draft)
        self.sender.wake(message.address.channel)

    async def delivered(self, key: PostKey) -> list[str]:
        """Wait until a post is sent, and return its messages' ids. A refused post has none."""
        for _ in range(round(DELIVERY_SECONDS / POLL_SECONDS)):
            queued = await outbox.get(self.db, key)
            if queued is None:
                return []
            if queued.is_settled:
                return await outbox.messages(self.db, queued)
            self.sender.wake(queued.address.channel)
            await asyncio.sleep(POLL_SECONDS)
        raise Unavailable("a post is still waiting")
