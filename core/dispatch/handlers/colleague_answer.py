"""Offers as a note what a person says in a thread where the bot fell short."""

from collections.abc import Sequence

import structlog

from core.chat import sessions
from core.chat.events import Address
from core.chat.platform import Platform, Refused
from core.chat.turns import Turn
from core.dispatch.access_changes import without_hidden_answers
from core.dispatch.access_gate import Denied
from core.dispatch.approvals import note_offers, note_wording
from core.dispatch.desk import Desk
from core.dispatch.replies.answer_post import found_nothing
from core.llm.ledger import Charge
from core.memory import notes
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

READ_AFTER_DISLIKE = 3

log = structlog.get_logger()


async def notice(
    desk: Desk, platform: Platform, address: Address, message_key: str, outside: bool = False
) -> None:
    """Offer a stored message as a note, if the cheap model finds that it answers or corrects."""
    db = desk.db
    if not (desk.claude.available and desk.gate.options.approvers):
        return
    turns = await sessions.turns(db, address.session)
    said = next((turn for turn in turns if turn.message == message_key), None)
    if said is None:
        return
    thread = turns[: turns.index(said)][-note_wording.TURNS :]
    asked = await last_shortfall(db, thread)
    if asked is None:
        return
    try:
        giver = await desk.gate.authorize(platform, address, said.speaker, asked.is_direct, outside)
    except (Denied, Refused) as error:
        log.info("answer_not_offered", cause=type(error).__name__)
        return
    if asked.is_direct and not giver.is_approver:
        return  # No approver would see the offer.

    # After a crash the note may be stored already, and only its offer missing.
    note = await notes.of_message(db, message_key)
    if note is None:
        text = await note_wording.worded(
            desk.claude,
            await without_hidden_answers(db, giver.scope, thread),
            said,
            [earlier.text for earlier in await notes.answering(db, asked.id)],
            Charge("note", giver.id, giver.capped_place, message_key),
            desk.options.reading_seconds,
        )
        if not text or len(text) > notes.LONGEST:
            return
        link = await note_offers.link_to(platform, address, said)
        note = await notes.propose(
            db, message_key, giver.scope, giver.id, giver.name, text, asked, link
        )
    if not await note_offers.is_offered(db, note):
        await note_offers.offer_note(db, desk.gate, desk.platforms, note, address)


async def notice_after_dislike(
    desk: Desk, platform: Platform, address: Address, disliked: Exchange
) -> None:
    """Read what people said next, when an answer gets its first thumbs-down only afterwards."""
    votes = await exchanges.votes_on(desk.db, [disliked.id])
    if found_nothing(disliked.answer) or sum(not vote.is_up for vote in votes) != 1:
        return
    turns = await sessions.turns(desk.db, address.session)
    answered_at = next((turn.id for turn in turns if turn.trace == disliked.id), None)
    if answered_at is None:
        return
    later = [turn for turn in turns if turn.role == "user" and turn.id > answered_at]
    for turn in later[:READ_AFTER_DISLIKE]:
        await notice(desk, platform, address, turn.message)


async def last_shortfall(db: Queries, thread: Sequence[Turn]) -> Exchange | None:
    """Find the thread's last answer that found nothing, was partial or got a thumbs-down."""
    given = await exchanges.by_id(db, [turn.trace for turn in thread])
    votes = await exchanges.votes_on(db, [exchange.id for exchange in given])
    disliked = {vote.trace for vote in votes if not vote.is_up}
    return next((e for e in reversed(given) if found_nothing(e.answer) or e.id in disliked), None)
