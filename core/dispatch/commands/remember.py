"""`remember FACT`: propose a note."""

from collections.abc import Mapping

from core.chat.platform import Platform
from core.dispatch.access_gate import Gate
from core.dispatch.approvals.note_offers import offer_note
from core.dispatch.request import Request
from core.memory import notes
from core.store.database import Database

NO_APPROVERS = (
    "Nobody can approve a note yet. My operator must name someone under `approvers` in "
    "`threadlore.toml`."
)


async def remember(
    db: Database, gate: Gate, platforms: Mapping[str, Platform], request: Request
) -> str:
    """Store a note and offer it to the approvers. The operator's own needs no approval."""
    asker = request.asker
    text = request.text.strip().removeprefix("that ")
    if not text:
        return "Say what I should remember, as in `remember The office is closed on Fridays.`"
    if len(text) > notes.LONGEST:
        return f"A note holds at most {notes.LONGEST:,} characters. Put that in a document."
    if not (asker.is_operator or gate.options.approvers):
        return NO_APPROVERS
    note = await notes.propose(db, request.key, asker.scope, asker.id, asker.name, text)
    if asker.is_operator:
        await notes.decide(db, note.id, is_approved=True)
        return f"I will cite that as note {note.id}. `forget note {note.id}` removes it."
    if await offer_note(db, gate, platforms, note, request.address, was_submitted=True):
        return f"I have sent note {note.id} to the approvers, and will cite it once one approves."
    return f"Note {note.id} waits here for an approver. I could reach none elsewhere."
