"""Emoji and buttons on the bot's posts: votes, sources, calls for a person, and decisions."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

import structlog

from core.chat import outbox
from core.chat.events import Reaction, Sign
from core.chat.markdown import escape
from core.chat.outbox import Entry
from core.chat.platform import Person, Refused
from core.chat.posts import Post
from core.dispatch import noting, ruling, showing
from core.dispatch.desk import Desk
from core.dispatch.gate import Asker, Denied
from core.dispatch.line import Line
from core.learning.cards.copies import CARD_POSTS
from core.memory import traces
from core.memory.forgetting import NOTE_POSTS
from core.memory.traces import Exchange

Decide = Callable[[Desk, int, Person, bool], Awaitable[None]]
DECISIONS: dict[str, Decide] = {NOTE_POSTS: noting.decide, CARD_POSTS: ruling.decide}
"""By the first part of a post's key, as in `card:12:slack:C0OPS`. Only approvers get this far."""

log = structlog.get_logger()


async def on_reaction(line: Line, reaction: Reaction) -> None:
    entry = await outbox.behind(line.db, reaction.platform, reaction.channel, reaction.message)
    if entry is None:
        return
    kind, _, subject = entry.key.partition(":")
    try:
        if kind in DECISIONS:
            await _decide(line, DECISIONS[kind], int(subject.partition(":")[0]), reaction)
        elif entry.key.startswith(outbox.REPLY) and (
            exchange := await traces.of_message(line.db, subject)
        ):
            await _on_answer(line, entry, exchange, reaction)
    except (Denied, Refused) as error:
        log.info("sign_ignored", cause=type(error).__name__)
    line.courier.wake(reaction.channel)


async def _decide(line: Line, decide: Decide, subject: int, reaction: Reaction) -> None:
    if not reaction.added or reaction.sign not in (Sign.APPROVE, Sign.REJECT):
        return
    if approver := await line.desk.gate.approver(line.platform, reaction.person):
        await decide(line.desk, subject, approver, reaction.sign == Sign.APPROVE)


async def _on_answer(line: Line, entry: Entry, exchange: Exchange, reaction: Reaction) -> None:
    direct = exchange.scope.audience == exchange.person
    person = await line.desk.gate.admit(line.platform, entry.address, reaction.person, direct)
    if reaction.sign in (Sign.UP, Sign.DOWN):
        await _vote(line, entry, exchange, reaction, person)
    elif reaction.sign == Sign.SOURCE and reaction.added:
        await showing.show_sources(line.desk, entry, exchange, person.scope)
    elif reaction.sign == Sign.ASK_PERSON and reaction.added and person.owner:
        call = Post(f"{escape(person.name)} would like a person to answer this.", ping=person.owner)
        if not await outbox.get(line.db, key := f"owner:{entry.address.session}:{exchange.id}"):
            await outbox.put(line.db, key, entry.address, call, person.id)


async def _vote(
    line: Line, entry: Entry, exchange: Exchange, reaction: Reaction, person: Asker
) -> None:
    is_up, post = reaction.sign == Sign.UP, entry.post
    async with line.db.transaction() as tx:
        if not reaction.added:
            await traces.take_back(tx, exchange.id, person.id, is_up)
            return
        await traces.vote(tx, exchange.id, person.id, is_up)
        # A click cannot be removed, so the other button undoes it.
        if reaction.clicked:
            await traces.take_back(tx, exchange.id, person.id, not is_up)
        if not is_up and person.owner and Sign.ASK_PERSON not in post.buttons:
            offering = replace(post, buttons=(*post.buttons, Sign.ASK_PERSON))
            await outbox.put(tx, entry.key, entry.address, offering)
