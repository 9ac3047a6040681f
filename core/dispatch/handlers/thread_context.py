"""Stores what people say to each other in a thread, as context for later questions."""

from core.chat import sessions
from core.chat.events import Message
from core.chat.platform import Platform, Refused
from core.chat.sessions import Session
from core.chat.turns import Turn
from core.dispatch.handlers import when_to_reply
from core.store.database import Database

EARLIER_MESSAGES = 50


async def keep(
    db: Database, platform: Platform, message: Message, session: Session, addressed: bool
) -> Turn:
    """Add a message that gets no reply to its session."""
    turn = await _as_turn(platform, message)
    async with db.transaction() as tx:
        await sessions.save(tx, when_to_reply.session_after(message, session, addressed))
        await sessions.add_turn(tx, message.address.session, turn)
    return turn


async def read_earlier_messages(db: Database, platform: Platform, message: Message) -> list[str]:
    """Store a thread's history when the bot is first called into it. Returns any notices."""
    address = message.address
    if address.thread in (None, message.id) or await sessions.get(db, address):
        return []
    try:
        earlier = await platform.history(address, message.id, EARLIER_MESSAGES)
    except Refused as error:
        return [f"I could not read the earlier messages. {error}"]
    turns = [await _as_turn(platform, said) for said in earlier if said.text]
    async with db.transaction() as tx:
        for turn in turns:
            await sessions.add_turn(tx, address.session, turn)
    return []


async def _as_turn(platform: Platform, message: Message) -> Turn:
    text = await platform.readable(message.text)
    if message.from_bot:
        return Turn("assistant", text, message=message.key, said_at=message.sent_at)
    try:
        name = (await platform.person(message.author)).name
    except Refused:
        name = "Someone"
    return Turn("user", text, message.author, name, message.key, message.sent_at, addressed=False)
