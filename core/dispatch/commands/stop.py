"""`stop`: drop the answer that is being written. Deleting the question does the same."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import NoReturn

from core.chat import inbox, sessions
from core.chat.events import Deletion, Message
from core.chat.inbox import QueuedEvent
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.turns import Turn
from core.dispatch.access_gate import Asker
from core.dispatch.interruption import interrupted_by
from core.dispatch.platform_chat import PlatformChat

STOPPED = Post("Stopped.")
LOOKED_AHEAD = 50
"""How many of the events that wait behind a question are searched for its `stop`."""


class Stopped(Exception):
    """The asker no longer wants the answer."""

    def __init__(self, by: QueuedEvent) -> None:
        super().__init__()
        self.by = by


async def stop() -> str:
    """Reply to a `stop` that comes up in its turn, and so has found nothing to interrupt."""
    return "I am not working on a question of yours here."


def interruptible(
    chat: PlatformChat, event_key: str, question: Message, is_stop: Callable[[str], bool]
) -> AbstractAsyncContextManager[None]:
    """Cancel the block and raise `Stopped` if the asker says `stop` or deletes the question."""

    async def watch() -> NoReturn:
        raise Stopped(await _wait_for_stop(chat, event_key, question, is_stop))

    return interrupted_by(watch)


async def acknowledge(
    chat: PlatformChat, event_key: str, question: Message, asker: Asker, stopped_by: QueuedEvent
) -> None:
    """Finish a stopped question. It stays in its session, as "I meant in Spain" often follows."""
    if isinstance(stopped_by.event, Deletion):
        await inbox.finish(chat.db, event_key)
        return
    text = await chat.platform.readable(question.text)
    async with chat.db.transaction() as tx:
        await outbox.put(tx, reply_key(question.key), question.address, STOPPED, asker.id)
        if text:
            turn = Turn("user", text, asker.id, asker.name, question.key)
            await sessions.add_turn(tx, asker.scope.session, turn)
        await inbox.finish(tx, stopped_by.key)
        await inbox.finish(tx, event_key)
    chat.sender.wake(question.address.channel)


async def _wait_for_stop(
    chat: PlatformChat, event_key: str, question: Message, is_stop: Callable[[str], bool]
) -> QueuedEvent:
    lane = question.address.session
    arrived = chat.arrivals[lane]
    while True:
        arrived.clear()
        for queued in await inbox.waiting(chat.db, lane, limit=LOOKED_AHEAD):
            match queued.event:
                case Deletion(message=question.id):
                    return queued
                case Message(author=question.author, text=text):
                    if queued.key != event_key and is_stop(text):
                        return queued
        await arrived.wait()
