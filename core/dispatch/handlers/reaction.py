"""Routes an emoji or a button click on one of the bot's posts to what it asks for."""

import structlog

from core.chat.events import Reaction, Sign
from core.chat.platform import Refused
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKind
from core.dispatch.access_gate import Denied
from core.dispatch.approvals.decision import handle_decision
from core.dispatch.desk import Desk
from core.dispatch.handlers.answer_afresh import ask_afresh
from core.dispatch.handlers.ask_person import call_owner
from core.dispatch.handlers.colleague_answer import notice_after_dislike
from core.dispatch.handlers.show_source import show_sources
from core.dispatch.handlers.vote import count_vote
from core.dispatch.platform_chat import PlatformChat
from core.memory.history import exchanges

log = structlog.get_logger()


async def on_reaction(desk: Desk, chat: PlatformChat, reaction: Reaction) -> None:
    """Handle a reaction by the kind of post that it is on. Others' messages are ignored."""
    post = await outbox.post_of_message(
        desk.db, reaction.platform, reaction.channel, reaction.message
    )
    if post is None:
        return
    try:
        if post.kind in (PostKind.CARD, PostKind.NOTE, PostKind.RETRACTION, PostKind.REMOVAL):
            await handle_decision(desk.db, desk.home, desk.gate, chat.platform, post, reaction)
        elif post.kind == PostKind.REPLY:
            await _on_reply(desk, chat, post, reaction)
    except (Denied, Refused) as error:
        log.info("sign_ignored", cause=type(error).__name__)
    chat.sender.wake(reaction.channel)


async def _on_reply(desk: Desk, chat: PlatformChat, reply: QueuedPost, reaction: Reaction) -> None:
    exchange = await exchanges.of_message(desk.db, reply.subject)
    if exchange is None:
        return
    person = await desk.gate.authorize(
        chat.platform, reply.address, reaction.person, exchange.is_direct
    )
    if reaction.sign in (Sign.UP, Sign.DOWN):
        await count_vote(desk.db, reply, exchange, reaction, person)
        if reaction.sign == Sign.DOWN and reaction.added:
            await notice_after_dislike(desk, chat.platform, reply.address, exchange)
    elif reaction.sign == Sign.SOURCE and reaction.added:
        await show_sources(desk.library, reply, exchange, person.scope)
    elif reaction.sign == Sign.ASK_PERSON and reaction.added:
        await call_owner(desk.db, desk.gate, chat.platform, reply, exchange, person)
    elif reaction.sign == Sign.AFRESH and reaction.added:
        await ask_afresh(chat, reply, exchange, reaction.person)
