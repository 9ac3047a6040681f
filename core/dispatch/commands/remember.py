"""Notes on their way into memory: `remember`, an owner's answer, and an approver's decision."""

from contextlib import nullcontext
from dataclasses import replace

from core.access import OPEN
from core.chat.events import Address, Message, Sign
from core.chat.platform import Person
from core.chat.posts import Post
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.chat.turns import Turn
from core.dispatch import announcements
from core.dispatch.desk import Desk, Request
from core.dispatch.handlers import addressing
from core.memory import notes
from core.memory.history import exchanges
from core.memory.notes import Note

SHORTEST_ANSWER = 12
MOST_OFFERS = 3
"""Of an owner's messages after one call. The first may only say that they will find out."""
LONGEST_QUESTION = 300
NO_APPROVERS = (
    "Nobody can accept a note yet. My operator must name someone under `approvers` in "
    "`threadlore.toml`."
)


async def remember(desk: Desk, request: Request, _: OnProgress) -> str:
    asker, text = request.asker, request.text.strip().removeprefix("that ")
    is_terminal = request.address.platform not in desk.platforms
    if not text:
        return "Say what I should remember, as in `remember The office is closed on Fridays.`"
    if len(text) > notes.LONGEST:
        return f"A note holds at most {notes.LONGEST:,} characters. Put that in a document."
    if not (is_terminal or desk.gate.options.approvers):
        return NO_APPROVERS
    note = await notes.propose(desk.db, request.key, asker.scope, asker.id, asker.name, text)
    if is_terminal and asker.is_approver:
        await notes.decide(desk.db, note.id, is_accepted=True)
        return f"I will cite that as note {note.id}. `forget note {note.id}` removes it."
    if await _offer(desk, note, request.address, was_submitted=True):
        return f"I have sent note {note.id} to the approvers, and will cite it once one accepts."
    return f"Note {note.id} waits here for an approver. I could reach none elsewhere."


async def offer_owners_answer(desk: Desk, message: Message, turn: Turn) -> None:
    """After "Ask a person", what the owner says in that thread is offered as a note."""
    call = await outbox.latest_at(desk.db, PostKind.ASK_PERSON, message.address)
    if not (call and call.post.ping == message.author and desk.gate.options.approvers):
        return
    is_answer = not (addressing.is_thanks(message) or turn.text.rstrip().endswith(("?", "？")))
    if not (
        is_answer and len(turn.text.encode()) >= SHORTEST_ANSWER and len(turn.text) <= notes.LONGEST
    ):
        return
    trace = int(call.subject)
    for asked in await exchanges.exchanges(desk.db, "WHERE id = ? AND question != ''", trace):
        earlier = await notes.answering(desk.db, trace)
        if len(earlier) < MOST_OFFERS and all(note.status != "accepted" for note in earlier):
            question = " ".join(asked.question.split())[:LONGEST_QUESTION]
            text = f"In answer to “{question}”: {turn.text}"
            note = await notes.propose(
                desk.db, message.key, asked.scope, message.author, turn.name, text, asked
            )
            await _offer(desk, note, message.address, was_submitted=False)


async def decide(desk: Desk, note_id: int, approver: Person, is_accepted: bool) -> None:
    async with desk.db.transaction() as tx:
        if note := await notes.decide(tx, note_id, is_accepted):
            verdict = "✅ Accepted" if is_accepted else "❌ Rejected"
            post = Post(f"{_shown(note)}\n\n{verdict} by {escape(approver.name)}.")
            for entry in await outbox.about(tx, PostKind.NOTE, note.id):
                await outbox.edit(tx, entry, post)


async def _offer(desk: Desk, note: Note, thread: Address, was_submitted: bool) -> bool:
    """Returns whether it went anywhere but its own thread.

    Whoever says `remember` in private asks for an approver to read it. An owner did not.
    """
    shared = replace(note.scope, audience=OPEN) if was_submitted else note.scope
    places: list[Address] = []
    for platform in desk.platforms.values():
        is_here = platform.name == thread.platform
        with nullcontext() if is_here else announcements.unless_down(platform):
            channels = await announcements.report_channels(desk, platform)
            places += [address for address, scope in channels if scope.covers(note.scope)]
            directs = await announcements.approver_directs(desk, platform)
            places += [address for address, scope in directs if scope.covers(shared)]
    ask = "An approver can keep this with ✅ or turn it down with ❌."
    post = Post(f"{_shown(note)}\n\n{ask}", reactions=(Sign.APPROVE, Sign.REJECT))
    async with desk.db.transaction() as tx:
        if (now := await notes.get(tx, note.id)) and now.status == "waiting":
            for address in (thread, *places):
                key = PostKey(PostKind.NOTE, note.id, address.session)
                await outbox.put(tx, key, address, post, note.person)
    return bool(places)


def _shown(note: Note) -> str:
    quoted = "\n".join(f"> {line}" for line in escape(note.text).splitlines())
    private = (
        "" if note.scope.audience == OPEN else ", only for the private place where it was given"
    )
    return f"**Note {note.id}** from {escape(note.name)}{private}:\n\n{quoted}"
