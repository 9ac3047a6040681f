"""Posts a proposed note where approvers can decide on it."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace

from core.access import OPEN, Scope
from core.chat.events import Address, Sign
from core.chat.platform import Platform, Refused
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.chat.turns import Turn
from core.dispatch import announcements
from core.dispatch.access_gate import Gate
from core.dispatch.request import Request
from core.memory import notes
from core.memory.notes import Note
from core.store.database import Database, Queries

HOW_TO_DECIDE = "An approver can approve this with ✅ or reject it with ❌."
SENT = "I have sent note {note} to the approvers, and will cite it once one approves."
WAITS = "Note {note} waits here for an approver. I could reach none elsewhere."


async def offer_note(
    db: Database, gate: Gate, platforms: Mapping[str, Platform], note: Note, thread: Address
) -> None:
    """Offer a note that nobody asked for: in its thread, and wherever its audience allows."""
    places = await _other_places(gate, platforms, note, thread, note.scope)
    async with db.transaction() as tx:
        if await _is_waiting(tx, note):
            await _put_offers(tx, note, {thread: note.scope} | places)


async def offer_as_reply(
    db: Database, gate: Gate, platforms: Mapping[str, Platform], note: Note, request: Request
) -> str:
    """Offer a note in the reply to `remember`, and elsewhere. Returns that reply's text.

    Whoever says `remember` asks for an approver to read the note, even in private.
    """
    for_approvers = replace(note.scope, audience=OPEN)
    places = await _other_places(gate, platforms, note, request.address, for_approvers)
    reply = _offer(note, (SENT if places else WAITS).format(note=note.id))
    async with db.transaction() as tx:
        if not await _is_waiting(tx, note):
            return f"Note {note.id} no longer waits for an approver."
        about = PostKey(PostKind.NOTE, note.id)
        await outbox.put_as_reply(tx, request.key, about, request.address, reply, note.person)
        await _put_offers(tx, note, places)
    return reply.text


async def is_offered(db: Queries, note: Note) -> bool:
    return bool(await outbox.about(db, PostKind.NOTE, note.id))


async def link_to(platform: Platform, thread: Address, said: Turn) -> str:
    """Return the web address of a turn's message, or "" if the platform will not tell."""
    key = said.message.partition("#")[0]  # What a message quotes is linked by that message.
    try:
        return await platform.link(thread, key.removeprefix(f"{thread.channel_id}:"))
    except Refused:
        return ""


def note_text(note: Note) -> str:
    """Write a note as its posts show it, in Markdown."""
    heading = f"**Note {note.id}** from {escape(note.name)}"
    if note.link:
        heading += f", based on [this message]({note.link})"
    if note.scope.audience != OPEN:
        heading += ", only for the private place where it was given"
    quoted = "\n".join(f"> {line}" for line in escape(note.text).splitlines())
    return f"{heading}:\n\n{quoted}"


async def _other_places(
    gate: Gate, platforms: Mapping[str, Platform], note: Note, thread: Address, for_approvers: Scope
) -> dict[Address, Scope]:
    """Find the report channels and the approvers that may see a note, apart from its thread."""
    places: dict[Address, Scope] = {}
    for platform in platforms.values():
        is_here = platform.name == thread.platform
        with nullcontext() if is_here else announcements.unless_down(platform):
            channels = await announcements.report_channels(gate, platform)
            places |= {address: scope for address, scope in channels if scope.covers(note.scope)}
            directs = await announcements.approver_directs(gate, platform)
            places |= {address: scope for address, scope in directs if scope.covers(for_approvers)}
    places.pop(thread, None)
    return places


async def _is_waiting(db: Queries, note: Note) -> bool:
    current = await notes.get(db, note.id)
    return current is not None and current.status == "waiting"


async def _put_offers(db: Queries, note: Note, places: Mapping[Address, Scope]) -> None:
    for address, scope in places.items():
        key = PostKey(PostKind.NOTE, note.id, address.session)
        await outbox.put(db, key, address, replace(_offer(note), scope=scope), note.person)


def _offer(note: Note, opening: str = "") -> Post:
    closing = f"{opening} {HOW_TO_DECIDE}".strip()
    return Post(f"{note_text(note)}\n\n{closing}", reactions=(Sign.APPROVE, Sign.REJECT))
