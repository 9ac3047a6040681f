"""`afresh`: answer a question anew, in place of a remembered answer."""

from dataclasses import replace

from core.chat.progress import OnProgress
from core.chat.sending import outbox
from core.dispatch import answering
from core.dispatch.desk import Desk
from core.dispatch.request import Request, Response
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

NOTHING_REMEMBERED = "There is no remembered answer here to replace. Say `afresh: QUESTION`."


async def afresh(desk: Desk, request: Request, on_progress: OnProgress | None) -> Response:
    """Answer the question that is given, or else the one that got a remembered answer."""
    if request.text:
        return await answering.answer(desk, request, on_progress, afresh=True)
    exchange = await _meant(desk.db, request)
    if not (exchange and exchange.question and exchange.answer.remembered_from):
        return NOTHING_REMEMBERED
    asked = replace(request, text=exchange.question)
    return await answering.answer(desk, asked, on_progress, afresh=True)


async def _meant(db: Queries, request: Request) -> Exchange | None:
    """Find the answer whose button was pressed, or else the conversation's last."""
    address = request.address
    message = request.key.removeprefix(f"{address.channel_id}:")
    if reply := await outbox.post_of_message(db, address.platform, address.channel, message):
        return await exchanges.of_message(db, reply.subject)
    return await answering.last_answer(db, request.asker.scope)
