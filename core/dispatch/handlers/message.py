"""Decides whether a message is answered, kept as context or ignored."""

import structlog

from core.chat import sessions
from core.chat.events import Message
from core.chat.platform import Platform, Refused
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sessions import Session
from core.dispatch.access_gate import Gate
from core.dispatch.desk import Desk
from core.dispatch.handlers import colleague_answer, thread_context, when_to_reply
from core.dispatch.platform_chat import PlatformChat
from core.dispatch.question import handle_question
from core.store.database import Queries

log = structlog.get_logger()


async def on_message(desk: Desk, chat: PlatformChat, event_key: str, message: Message) -> None:
    """Handle a message. `event_key` is its own key, or that of the edit that made it a question."""
    if await outbox.is_final(desk.db, reply_key(message.key)):
        return
    session = await session_of(desk.db, message)
    addressed = when_to_reply.is_addressed(message, session)
    if addressed and not when_to_reply.needs_no_reply(message):
        await handle_question(desk, chat, event_key, message, session, uninvited=False)
    elif session is None:
        if not addressed and await is_question_for_anyone(desk.gate, chat.platform, message):
            await handle_question(desk, chat, event_key, message, None, uninvited=True)
    elif addressed or await sessions.get(desk.db, message.address):
        await thread_context.keep(desk.db, chat.platform, message, session, addressed)
    if session and not when_to_reply.needs_no_reply(message):
        await colleague_answer.notice(
            desk, chat.platform, message.address, message.key, message.outside
        )


async def expects_reply(db: Queries, message: Message) -> bool:
    """Whether the author of a message is waiting for the bot."""
    session = await session_of(db, message)
    return when_to_reply.is_addressed(message, session) and not when_to_reply.needs_no_reply(
        message
    )


async def session_of(db: Queries, message: Message) -> Session | None:
    """Find a message's session. Under a post of the bot, the first to speak starts one."""
    address = message.address
    session = await sessions.get(db, address)
    if session or address.thread is None or address.thread == message.id:
        return session
    if await outbox.post_of_message(db, address.platform, address.channel, address.thread):
        return Session(address, message.direct, message.author)
    return None


async def is_question_for_anyone(gate: Gate, platform: Platform, message: Message) -> bool:
    """Whether this is a top-level question in a channel that has `answer_all`."""
    if message.address.thread != message.id or not when_to_reply.is_question(message):
        return False
    try:
        return await gate.answers_all(platform, message.address)
    except Refused as error:
        log.warning("channel_unknown", cause=str(error))
        return False
