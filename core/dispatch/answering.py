"""From a question to its answer, by way of memory, and from the answer to the record."""

import time
from collections.abc import Sequence

import structlog

from core.agent.question import Question
from core.chat import outbox, sessions
from core.chat.progress import OnProgress
from core.chat.turns import Turn
from core.dispatch.desk import Answered, Desk, Request
from core.llm.ledger import Charge
from core.memory import replies, traces
from core.memory.answers import Answer
from core.memory.traces import Exchange
from core.memory.wording import stands_alone
from core.store.database import Transaction

NEW_SUBJECT_SECONDS = 6 * 3600
"""A direct conversation has no threads. After this long a silence, it counts as a new one."""

log = structlog.get_logger()


async def answer(
    desk: Desk, request: Request, on_progress: OnProgress, deep: bool = False
) -> Answered:
    started, asker, text = time.monotonic(), request.asker, request.text
    scope, memory = asker.scope, desk.memory
    turns = [t for t in await sessions.turns(desk.db, scope.session) if t.message != request.key]

    async def write() -> Answer:
        history = await replies.marked(desk.db, scope, turns)
        briefing = await memory.brief(scope, text, history)
        charge = Charge("save" if deep else "answer", asker.id, asker.capped_place, request.key)
        question = Question(text, scope, charge, history, asker.name, deep, briefing)
        return await desk.agent.answer(question, on_progress)

    stamp = await memory.stamp(scope, text)
    if not deep and await _means_the_same_to_all(desk, request, turns):
        result, basis = await memory.recall_or(write, request.key, scope, text, stamp)
    else:
        result, basis = await memory.afresh(stamp, write)
    result.trace.seconds = time.monotonic() - started
    return Answered(text, result, basis)


async def _means_the_same_to_all(desk: Desk, request: Request, history: Sequence[Turn]) -> bool:
    if request.address.thread is None:
        history = _since_last_silence(history)
    return stands_alone(request.text, history) and not await desk.library.attachments.of(
        request.asker.scope
    )


def _since_last_silence(history: Sequence[Turn]) -> Sequence[Turn]:
    later = time.time()
    for index in reversed(range(len(history))):
        if later - history[index].said_at > NEW_SUBJECT_SECONDS:
            return history[index + 1 :]
        later = history[index].said_at
    return history


async def record(desk: Desk, tx: Transaction, request: Request, answered: Answered) -> None:
    """Call this in the transaction that stores the reply."""
    asker, result = request.asker, answered.answer
    session = asker.scope.session
    exchange = (request.key, asker.scope, asker.id, answered.question, result)
    trace = await traces.record(tx, *exchange)
    await desk.memory.keep(tx, Exchange(trace, time.time(), *exchange), answered.basis)
    if session:
        asked = Turn("user", request.text or answered.question, asker.id, asker.name, request.key)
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
