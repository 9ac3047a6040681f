"""Emoji and buttons on the bot's posts: votes, sources, calls for a person, and decisions."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

import structlog

from core.chat.events import Reaction, Sign
from core.chat.platform import Person, Refused
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Asker, Denied
from core.dispatch.commands import remember, rule
from core.dispatch.desk import Desk
from core.dispatch.handlers import show_source
from core.dispatch.line import Line
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange

Decide = Callable[[Desk, int, Person, bool], Awaitable[None]]
DECISIONS: dict[str, Decide] = {PostKind.NOTE: remember.decide, PostKind.CARD: rule.decide}
"""By the first part of a post's key, as in `card:12:slack:C0OPS`. Only approvers get this far."""

log = structlog.get_logger()


async def on_reaction(line: Line, reaction: Reaction) -> None:
    entry = await outbox.post_of_message(
        line.db, reaction.platform, reaction.channel, reaction.message
    )
    if entry is None:
        return
    kind, subject = entry.kind, entry.subject
    try:
        if kind in DECISIONS:
            await _decide(line, DECISIONS[kind], int(subject), reaction)
        elif kind == PostKind.REPLY and (exchange := await exchanges.of_message(line.db, subject)):
            await _on_answer(line, entry, exchange, reaction)
    except (Denied, Refused) as error:
        log.info("sign_ignored", cause=type(error).__name__)
    line.sender.wake(reaction.channel)


async def _decide(line: Line, decide: Decide, subject: int, reaction: Reaction) -> None:
    if not reaction.added or reaction.sign not in (Sign.APPROVE, Sign.REJECT):
        return
    if approver := await line.desk.gate.approver(line.platform, reaction.person):
        await decide(line.desk, subject, approver, reaction.sign == Sign.APPROVE)


async def _on_answer(line: Line, entry: QueuedPost, exchange: Exchange, reaction: Reaction) -> None:
    direct = exchange.scope.audience == exchange.person
    person = await line.desk.gate.authorize(line.platform, entry.address, reaction.person, direct)
    if reaction.sign in (Sign.UP, Sign.DOWN):
        await _vote(line, entry, exchange, reaction, person)
    elif reaction.sign == Sign.SOURCE and reaction.added:
        await show_source.show_sources(line.desk, entry, exchange, person.scope)
    elif reaction.sign == Sign.ASK_PERSON and reaction.added and person.owner:
        call = Post(f"{escape(person.name)} would like a person to answer this.", ping=person.owner)
        if not await outbox.about(line.db, PostKind.ASK_PERSON, exchange.id):
            key = PostKey(PostKind.ASK_PERSON, exchange.id)
            await outbox.put(line.db, key, entry.address, call, person.id)


async def _vote(
    line: Line, entry: QueuedPost, exchange: Exchange, reaction: Reaction, person: Asker
) -> None:
    is_up, post = reaction.sign == Sign.UP, entry.post
    async with line.db.transaction() as tx:
        if not reaction.added:
            await exchanges.remove_vote(tx, exchange.id, person.id, is_up)
            return
        await exchanges.vote(tx, exchange.id, person.id, is_up)
        # A click cannot be removed, so the other button undoes it.
        if reaction.clicked:
            await exchanges.remove_vote(tx, exchange.id, person.id, not is_up)
        if not is_up and person.owner and Sign.ASK_PERSON not in post.buttons:
            offering = replace(post, buttons=(*post.buttons, Sign.ASK_PERSON))
            await outbox.edit(tx, entry, offering)
