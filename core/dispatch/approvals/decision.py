"""The way of an approval, from an approver's emoji or click to a card or a note that takes effect.

Nothing has to be told afterwards: `Memory.brief` reads the approved cards and notes anew for
each question.
"""

from core.cards import lifecycle
from core.cards.cards import Actor, Status
from core.chat import sessions
from core.chat.events import Reaction, Sign
from core.chat.platform import Platform
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Gate
from core.dispatch.approvals import retraction_offers
from core.dispatch.approvals.note_offers import note_text
from core.dispatch.commands.forget import decide_removal
from core.learning.report import report_files
from core.library.history.update import history_update
from core.memory import notes
from core.store.database import Database, Transaction
from core.store.home import Home


async def handle_decision(
    db: Database,
    home: Home,
    gate: Gate,
    platform: Platform,
    post: QueuedPost | PostKey,
    reaction: Reaction,
) -> bool:
    """Approve or reject what a post offers, such as a card or a note.

    A dashboard's button stands on no post, and gives the key of its card or note. Returns whether
    this was the decision that counts for a card or a note.
    """
    # Is it a decision? Taking an emoji away again undoes nothing.
    if not reaction.added or reaction.sign not in (Sign.APPROVE, Sign.REJECT):
        return False
    is_approved = reaction.sign == Sign.APPROVE

    # May this person decide?
    approver = await gate.approver(platform, reaction.person)
    if approver is None:
        return False

    # Store the decision, and edit every post that offers it. Only the first decision counts.
    if post.kind == PostKind.NOTE:
        return await decide_note(db, int(post.subject), approver.name, is_approved)
    if post.kind == PostKind.CARD:
        status: Status = "confirmed" if is_approved else "rejected"
        by = Actor(approver.id, approver.name)
        return await decide_card(db, home, int(post.subject), status, by)
    if post.kind == PostKind.RETRACTION:
        await retraction_offers.decide(db, int(post.subject), approver.name, is_approved)
    elif post.kind == PostKind.REMOVAL and isinstance(post, QueuedPost):
        await decide_removal(db, post, approver.name, is_approved)
    return False


async def decide_note(db: Database, note_id: int, approver_name: str, is_approved: bool) -> bool:
    """Approve or reject a note, and say so in each of its posts. Returns False unless it waited."""
    async with db.transaction() as tx:
        note = await notes.decide(tx, note_id, is_approved)
        if note is None:
            return False
        if not is_approved:
            await _leave_out_of_history(tx, await notes.message_of(tx, note_id))
        decision = "✅ Approved" if is_approved else "❌ Rejected"
        post = Post(f"{note_text(note)}\n\n{decision} by {escape(approver_name)}.")
        for offer in await outbox.about(tx, PostKind.NOTE, note.id):
            await outbox.edit(tx, offer, post)
    return True


async def _leave_out_of_history(tx: Transaction, key: str) -> None:
    """Keep the message behind a rejected note from ever being evidence."""
    if original := sessions.original_of(key):
        channel, _, message = original.rpartition(":")
        async with history_update(tx) as history:
            await history.leave_out(channel, [message], "rejected")


async def decide_card(db: Database, home: Home, card_id: int, status: Status, by: Actor) -> bool:
    """Give a card a status, and show it in its posts and in `guidelines.md`.

    Returns False if the card cannot get this status from its present one.
    """
    async with db.transaction() as tx:
        has_changed = await lifecycle.move(tx, card_id, status, by)
    await report_files.show_insights(db, home)
    return has_changed
