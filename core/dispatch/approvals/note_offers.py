"""Posts a proposed note where approvers can decide on it."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace

from core.access import OPEN, Scope
from core.chat.events import Address, Message, Sign
from core.chat.platform import Platform
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.chat.turns import Turn
from core.dispatch import announcements
from core.dispatch.access_gate import Gate
from core.dispatch.handlers import when_to_reply
from core.memory import notes
from core.memory.history import exchanges
from core.memory.notes import Note
from core.store.database import Database

SHORTEST_ANSWER = 12
MOST_OFFERS = 3
"""How many of an owner's messages are offered. The first may only say that they will find out."""
LONGEST_QUESTION = 300
HOW_TO_DECIDE = "An approver can approve this with ✅ or reject it with ❌."


async def offer_note(
    db: Database,
    gate: Gate,
    platforms: Mapping[str, Platform],
    note: Note,
    thread: Address,
    was_submitted: bool,
) -> bool:
    """Post a note in its thread, in the report channels and to approvers, as its scope allows.

    Whoever submits a note with `remember` asks for an approver to read it, even in private. An
    owner who only answered did not. Returns whether it went anywhere but its own thread.
    """
    for_approvers = replace(note.scope, audience=OPEN) if was_submitted else note.scope
    places: dict[Address, Scope] = {}
    for platform in platforms.values():
        is_here = platform.name == thread.platform
        with nullcontext() if is_here else announcements.unless_down(platform):
            channels = await announcements.report_channels(gate, platform)
            places |= {address: scope for address, scope in channels if scope.covers(note.scope)}
            directs = await announcements.approver_directs(gate, platform)
            places |= {address: scope for address, scope in directs if scope.covers(for_approvers)}
    post = Post(f"{note_text(note)}\n\n{HOW_TO_DECIDE}", reactions=(Sign.APPROVE, Sign.REJECT))
    async with db.transaction() as tx:
        current = await notes.get(tx, note.id)
        if current and current.status == "waiting":
            for address in (thread, *places):
                key = PostKey(PostKind.NOTE, note.id, address.session)
                await outbox.put(
                    tx, key, address, replace(post, scope=places.get(address)), note.person
                )
    return bool(places)


async def offer_owners_answer(
    db: Database, gate: Gate, platforms: Mapping[str, Platform], message: Message, turn: Turn
) -> None:
    """Offer as a note what the owner says in a thread after "Ask a person" has called them."""
    call = await outbox.latest_at(db, PostKind.ASK_PERSON, message.address)
    if call is None or call.post.ping != message.author or not gate.options.approvers:
        return
    if when_to_reply.needs_no_reply(message) or not _could_be_answer(turn.text):
        return
    exchange = await exchanges.get(db, int(call.subject))
    if exchange is None or not exchange.question:
        return
    earlier = await notes.answering(db, exchange.id)
    if len(earlier) >= MOST_OFFERS or any(note.status == "accepted" for note in earlier):
        return
    question = " ".join(exchange.question.split())[:LONGEST_QUESTION]
    text = f"In answer to “{question}”: {turn.text}"
    note = await notes.propose(
        db, message.key, exchange.scope, message.author, turn.name, text, exchange
    )
    await offer_note(db, gate, platforms, note, message.address, was_submitted=False)


def note_text(note: Note) -> str:
    """Write a note as its posts show it, in Markdown."""
    heading = f"**Note {note.id}** from {escape(note.name)}"
    if note.scope.audience != OPEN:
        heading += ", only for the private place where it was given"
    quoted = "\n".join(f"> {line}" for line in escape(note.text).splitlines())
    return f"{heading}:\n\n{quoted}"


def _could_be_answer(text: str) -> bool:
    if text.rstrip().endswith(("?", "？")):
        return False
    return len(text.encode()) >= SHORTEST_ANSWER and len(text) <= notes.LONGEST
