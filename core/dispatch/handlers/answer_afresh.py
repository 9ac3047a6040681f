"""The "Answer afresh" button under an answer that was written for another question."""

import time

from core.chat.events import Message
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.dispatch.platform_chat import PlatformChat
from core.memory.history.exchanges import Exchange


async def ask_afresh(
    chat: PlatformChat, reply: QueuedPost, exchange: Exchange, person: str
) -> None:
    """Put the command `afresh` into the inbox, as if the person had said it in the thread.

    It takes the id of the reply. That tells the command which answer is meant, and makes it one
    question however many people press.
    """
    messages = await outbox.messages(chat.db, reply)
    if exchange.answer.route != "reworded" or not messages:
        return
    await chat.accept(
        Message(
            reply.address,
            messages[0],
            person,
            "afresh",
            time.time(),
            mentions_bot=True,
            direct=exchange.is_direct,
        )
    )
