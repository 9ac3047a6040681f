"""`remember FACT` and `remember this`: propose a note."""

from dataclasses import replace

from core.chat import sessions
from core.chat.normalized_text import plain
from core.chat.turns import Turn
from core.dispatch.access_changes import without_hidden_answers
from core.dispatch.approvals import note_offers, note_wording
from core.dispatch.desk import Desk
from core.dispatch.handlers.colleague_answer import last_shortfall
from core.dispatch.request import Request
from core.llm.ledger import Charge
from core.memory import notes
from core.memory.history import exchanges
from core.memory.notes import Note

MESSAGE_ABOVE = ("this", "that")
NO_APPROVERS = (
    "Nobody can approve a note yet. My operator must name someone under `approvers` in "
    "`threadlore.toml`."
)
EXAMPLE = "as in `remember: The office is closed on Fridays.`"


class NoNote(Exception):
    """No note was made. The message is the reply that says why."""


async def remember(desk: Desk, request: Request) -> str:
    """Store a note and offer it to the approvers. The operator's own needs no approval."""
    db, asker = desk.db, request.asker
    if not request.text:
        return f"Say what I should remember, {EXAMPLE}"
    if not (asker.is_operator or desk.gate.options.approvers):
        return NO_APPROVERS
    try:
        if plain(request.text) in MESSAGE_ABOVE:
            note = await _note_of_message_above(desk, request)
        else:
            text = _within_limit(request.text.strip().removeprefix("that "))
            note = await notes.propose(db, request.key, asker.scope, asker.id, asker.name, text)
    except NoNote as cause:
        return str(cause)
    if note.status == "rejected":
        return f"That is note {note.id}, which an approver has rejected."
    if asker.is_operator:
        await notes.decide(db, note.id, is_approved=True)
    if asker.is_operator or note.status == "accepted":
        return f"I will cite that as note {note.id}. `forget note {note.id}` removes it."
    return await note_offers.offer_as_reply(db, desk.gate, desk.platforms, note, request)


async def _note_of_message_above(desk: Desk, request: Request) -> Note:
    """Make a note of the message above, under its writer's name. One message gives one note."""
    db, asker = desk.db, request.asker
    turns = await sessions.turns(db, asker.scope.session)
    thread, said = _split_at_message_above(turns, request.key)
    if note := await notes.of_message(db, said.message):
        return note
    thread = await without_hidden_answers(db, asker.scope, thread[-note_wording.TURNS :])
    charge = Charge("note", asker.id, asker.capped_place, request.key)
    text = await note_wording.worded(
        desk.claude, thread, said, (), charge, desk.options.reading_seconds, asked_to_keep=True
    )
    text = _within_limit(text or note_wording.as_said(thread, said))
    platform = desk.platforms.get(request.address.platform)
    link = await note_offers.link_to(platform, request.address, said) if platform else ""
    asked = await last_shortfall(db, thread) or await exchanges.latest(db, asker.scope)
    giver = said.speaker or asker.id
    return await notes.propose(db, said.message, asker.scope, giver, said.name, text, asked, link)


def _split_at_message_above(turns: list[Turn], command: str) -> tuple[list[Turn], Turn]:
    """Return the turns before the message that a command points at, and that message.

    It is the one that the command forwards or replies to, or else the thread's last.
    """
    turns = [turn for turn in turns if turn.role != "file" and turn.message != command]
    pointed_at = sessions.material_key(command, 0)
    said = next((turn for turn in turns if turn.message.startswith(pointed_at)), None)
    if said is not None:
        text = _without_heading(said)
        same = (turn for turn in reversed(turns) if turn.role == "user" and turn.text == text)
        said = next(same, said)
    elif turns:
        said = turns[-1]
    else:
        raise NoNote(f"I see no message above in this thread. Say the fact itself, {EXAMPLE}")
    if said.role == "assistant" or not said.name:
        raise NoNote(f"That message is my own. `save` keeps an answer, or state a fact, {EXAMPLE}")
    before = turns[: turns.index(said)]
    return before, replace(said, text=_without_heading(said)) if said.is_material else said


def _without_heading(quoted: Turn) -> str:
    return quoted.text.partition("\n")[2]


def _within_limit(text: str) -> str:
    if len(text) > notes.LONGEST:
        raise NoNote(f"A note holds at most {notes.LONGEST:,} characters. Put that in a document.")
    return text
