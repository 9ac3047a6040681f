"""`retract`: an approver marks the last answer in a thread as wrong."""

from core.dispatch import answering
from core.dispatch.request import Request
from core.memory import deletion
from core.memory.history import outdated_replies
from core.store.database import Database, Queries

NO_ANSWER = "I have given no answer in this thread."


async def retract(db: Database, request: Request) -> str:
    """Add a warning to the reply and to its repeats, and forget all that came from it."""

    async def retract_last(tx: Queries) -> str:
        exchange = await answering.last_answer(tx, request.asker.scope)
        if exchange is None:
            return NO_ANSWER
        await deletion.answer(tx, exchange)
        await outdated_replies.retract(tx, exchange)
        return "I have marked my last answer here as wrong, and forgotten what came from it."

    return await deletion.once(db, request.key, retract_last)
