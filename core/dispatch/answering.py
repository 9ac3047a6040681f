"""From a question to its answer, and from the answer to the record."""

import time

import structlog

from core.agent.question import Question
from core.chat import outbox, sessions
from core.chat.progress import OnProgress
from core.chat.turns import Turn
from core.dispatch.desk import Answered, Desk, Request
from core.llm.ledger import Charge
from core.memory import traces
from core.store.database import Transaction

log = structlog.get_logger()


async def answer(desk: Desk, request: Request, on_progress: OnProgress) -> Answered:
    started, asker = time.monotonic(), request.asker
    history = [
        t for t in await sessions.turns(desk.db, asker.scope.session) if t.message != request.key
    ]
    charge = Charge("answer", asker.id, asker.capped_place, request.key)
    question = Question(request.text, asker.scope, charge, history, asker.name)
    result = await desk.agent.answer(question, on_progress)
    result.trace.seconds = time.monotonic() - started
    return Answered(request.text, result)


async def record(desk: Desk, tx: Transaction, request: Request, answered: Answered) -> None:
    """Call this in the transaction that stores the reply."""
    asker, result = request.asker, answered.answer
    session = asker.scope.session
    trace = await traces.record(tx, request.key, asker.scope, asker.id, answered.question, result)
    if session:
        asked = Turn("user", request.text, asker.id, asker.name, request.key)
        reply = outbox.reply_key(request.key)
        await sessions.add_turn(tx, session, asked)
        await sessions.add_turn(
            tx, session, Turn("assistant", result.text, asker.id, "", reply, trace=trace)
        )
    log.info(
        "answered",
        route=result.route,
        citations=len(result.citations),
        model_calls=result.trace.model_calls,
        seconds=round(result.trace.seconds, 3),
    )
    for listener in desk.on_answer:
        listener(result)
