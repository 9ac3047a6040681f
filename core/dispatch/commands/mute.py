"""`mute`: stay quiet in a thread until someone mentions the bot."""

from dataclasses import replace

from core.chat import sessions
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.dispatch.request import Request
from core.memory.history import open_questions
from core.store.database import Database


async def mute(db: Database, request: Request) -> str:
    """End the asker's right to follow up without a mention, and drop any late answer."""
    session = await sessions.get(db, request.address)
    if session is None or session.is_direct:
        return "Here I only speak when you write to me."
    reply = Post("I will stay quiet in this thread until someone mentions me.")
    # Together, because after a crash this message would no longer count as meant for the bot.
    async with db.transaction() as tx:
        await sessions.save(tx, replace(session, asker=None))
        await open_questions.close_session(tx, request.address.session)
        await outbox.put(tx, reply_key(request.key), request.address, reply, request.asker.id)
    return reply.text
