"""Stores what people say to each other in a thread, as context for later questions."""

from core.chat import sessions
from core.chat.events import Message
from core.chat.platform import Platform, Refused
from core.chat.sessions import Session
from core.chat.turns import Turn
from core.dispatch.handlers import material, when_to_reply
from core.store.database import Database, Queries

EARLIER_MESSAGES = 50


async def keep(
    db: Database, platform: Platform, message: Message, session: Session, addressed: bool
) -> Turn:
    """Add a message that gets no reply to its session."""
    name = await _name_of(platform, message)
    turn = await _as_turn(platform, message, name)
    turns = [*await material.as_turns(platform, message, name), turn]
    async with db.transaction() as tx:
        await sessions.save(tx, when_to_reply.session_after(message, session, addressed))
        await _add(tx, message.address.session, turns)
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
    turns = []
    for said in earlier:
        if said.from_bot:
            text = await platform.readable(said.text)
            turns.append(Turn("assistant", text, message=said.key, said_at=said.sent_at))
        elif said.app:
            turns += await material.as_turns(platform, said, said.app)
            turns.append(await material.app_post(platform, said))
        else:
            name = await _name_of(platform, said)
            turns += await material.as_turns(platform, said, name)
            turns.append(await _as_turn(platform, said, name))
    async with db.transaction() as tx:
        await _add(tx, address.session, turns)
    return []


async def _add(db: Queries, session: str, turns: list[Turn]) -> None:
    for turn in turns:
        if turn.text:
            await sessions.add_turn(db, session, turn)


async def _name_of(platform: Platform, message: Message) -> str:
    try:
        return (await platform.person(message.author)).name
    except Refused:
        return "Someone"


async def _as_turn(platform: Platform, message: Message, name: str) -> Turn:
    text = await platform.readable(message.text)
    return Turn("user", text, message.author, name, message.key, message.sent_at, addressed=False)
