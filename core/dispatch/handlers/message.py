"""What is said on one platform: which messages are answered, and which are only context."""

import time
from dataclasses import replace

import structlog

from core.chat import inbox, sessions
from core.chat.events import Deletion, Edit, Message, message_key
from core.chat.platform import Refused
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind, reply_key
from core.chat.sessions import Session
from core.chat.turns import Turn
from core.dispatch.access_gate import Asker, Denied
from core.dispatch.commands import remember
from core.dispatch.handlers import addressing
from core.dispatch.line import Line
from core.dispatch.replying import Replying
from core.memory import deletion as forgetting
from core.memory.history import exchanges

EARLIER_MESSAGES = 50
LATE_MENTION_SECONDS = 3600

log = structlog.get_logger()


async def expects_reply(line: Line, message: Message) -> bool:
    session = await _session(line, message)
    return addressing.is_addressed(message, session) and not addressing.is_thanks(message)


async def on_message(line: Line, key: str, message: Message) -> None:
    """`key` is the inbox's: the message's own, or that of the edit that made it a question."""
    if await outbox.is_final(line.db, reply_key(message.key)):
        return
    session = await _session(line, message)
    addressed = addressing.is_addressed(message, session)
    unasked = not addressed and session is None and await _is_open_question(line, message)
    if addressed and addressing.is_thanks(message):
        await _keep_as_context(line, message, session, addressed=True)
    elif addressed or unasked:
        try:
            asker = await line.desk.gate.authorize(
                line.platform, message.address, message.author, message.direct, message.outside
            )
        except (Denied, Refused) as error:
            log.info("denied", cause=type(error).__name__)
            if addressed:
                await line.reply(message, _why_not(error))
        else:
            await _answer(line, key, message, session, asker, unasked)
    elif session and await sessions.get(line.db, message.address):
        await _keep_as_context(line, message, session, addressed=False)


async def on_edit(line: Line, key: str, edit: Edit) -> None:
    message = edit.message
    if await sessions.holds(line.db, message.key):
        await sessions.rewrite(line.db, message.key, await line.platform.readable(message.text))
    if message.mentions_bot and time.time() - message.sent_at < LATE_MENTION_SECONDS:
        await on_message(line, key, message)


async def on_deletion(line: Line, deletion: Deletion) -> None:
    key = message_key(deletion.platform, deletion.channel, deletion.message)
    own = await outbox.post_of_message(
        line.db, deletion.platform, deletion.channel, deletion.message
    )
    await line.desk.library.attachments.remove_message(key)
    async with line.db.transaction() as tx:
        await sessions.remove(tx, key)
        if own and own.is_whole:
            await sessions.remove(tx, own.key)
        await exchanges.forget_question(tx, key)
        await forgetting.message(tx, key)
        await outbox.withdraw_draft(tx, reply_key(key))


def _why_not(error: Denied | Refused) -> Post:
    return Post(str(error) if isinstance(error, Denied) else escape(f"I can't answer. {error}"))


async def _session(line: Line, message: Message) -> Session | None:
    """Under one of the bot's own posts, such as a report, the first to speak is the asker."""
    address = message.address
    session = await sessions.get(line.db, address)
    if session or address.thread in (None, message.id):
        return session
    own = await outbox.post_of_message(
        line.db, address.platform, address.channel, address.thread or ""
    )
    return Session(address, message.direct, message.author) if own else None


async def _is_open_question(line: Line, message: Message) -> bool:
    if message.address.thread != message.id or not addressing.is_question(message):
        return False
    try:
        return await line.desk.gate.answers_all(line.platform, message.address)
    except Refused as error:
        log.warning("channel_unknown", cause=str(error))
        return False


async def _keep_as_context(
    line: Line, message: Message, session: Session | None, addressed: bool
) -> None:
    if session is None:
        return
    turn = await _as_turn(line, message)
    async with line.db.transaction() as tx:
        await sessions.save(tx, addressing.after(message, session, addressed))
        await sessions.add_turn(tx, message.address.session, turn)
    await remember.offer_owners_answer(line.desk, message, turn)


async def _answer(
    line: Line, key: str, message: Message, session: Session | None, asker: Asker, unasked: bool
) -> None:
    address, notices = message.address, []
    is_in_channel = message.slash and not message.direct and not address.thread
    if is_in_channel and not (await line.platform.channel(address)).threadless:
        await _open_thread(line, message, asker)
        return
    if address.thread not in (None, message.id) and not await sessions.get(line.db, address):
        notices = await _read_thread(line, message)
    if not unasked:
        await sessions.save(line.db, addressing.after(message, session, addressed=True))
    await Replying(line, key, message, asker, unasked, notices).run()


async def _read_thread(line: Line, message: Message) -> list[str]:
    """Returns what the asker should know about it."""
    try:
        earlier = await line.platform.history(message.address, message.id, EARLIER_MESSAGES)
    except Refused as error:
        return [f"I could not read the earlier messages. {error}"]
    turns = [await _as_turn(line, said) for said in earlier if said.text]
    async with line.db.transaction() as tx:
        for turn in turns:
            await sessions.add_turn(tx, message.address.session, turn)
    return []


async def _as_turn(line: Line, message: Message) -> Turn:
    text = await line.platform.readable(message.text)
    if message.from_bot:
        return Turn("assistant", text, message=message.key, said_at=message.sent_at)
    try:
        name = (await line.platform.person(message.author)).name
    except Refused:
        name = "Someone"
    return Turn("user", text, message.author, name, message.key, message.sent_at, addressed=False)


async def _open_thread(line: Line, message: Message, asker: Asker) -> None:
    """`/ask` leaves no message, so the bot posts the question and answers under it."""
    key, text = PostKey(PostKind.QUESTION, message.key), await line.platform.readable(message.text)
    post = Post(f"**{escape(asker.name)}** asked: {escape(text or 'help')}")
    await outbox.put(line.db, key, message.address, post, asker.id)
    for root in (await line.delivered(key))[:1]:
        thread = replace(message.address, thread=root)
        if lane := await inbox.accept(
            line.db, replace(message, address=thread, id=root, slash=False)
        ):
            line.wake_lane(lane)
