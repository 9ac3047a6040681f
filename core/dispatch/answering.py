"""From a question to its answer, by way of memory, and from the answer to the record."""

import itertools
import time

import structlog

from core.access import Scope
from core.agent.question import Question
from core.chat import sessions
from core.chat.progress import OnProgress
from core.chat.sending.post_keys import reply_key
from core.chat.turns import Turn
from core.dispatch.desk import Answered, Desk, Request
from core.learning.mining import feedback_cues
from core.llm.ledger import Charge
from core.memory.answers import Answer
from core.memory.cache.same_question import goes_on, stands_alone
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.store.database import Queries, Transaction

NEW_SUBJECT_SECONDS = 6 * 3600
"""A direct conversation has no threads. After this long a silence, it counts as a new one."""
LOOKED_BACK = 10

log = structlog.get_logger()


async def answer(
    desk: Desk, request: Request, on_progress: OnProgress, deep: bool = False
) -> Answered:
    started, asker, text = time.monotonic(), request.asker, request.text
    scope, memory = asker.scope, desk.memory
    turns = [t for t in await sessions.turns(desk.db, scope.session) if t.message != request.key]
    recent = turns
    if request.address.thread is None and not goes_on(text):
        recent = _since_last_silence(turns)

    async def write() -> Answer:
        history = await outdated_replies.mark_outdated_turns(desk.db, scope, turns)
        briefing = await memory.brief(scope, text, history)
        charge = Charge("save" if deep else "answer", asker.id, asker.capped_place, request.key)
        question = Question(text, scope, charge, history, asker.name, deep, briefing)
        written = await desk.agent.answer(question, on_progress)
        if not (recent or deep) and scope.audience == asker.id:
            # It opens a new subject, and is given again only where those old turns were said.
            written.trace.depends_on.discard("history")
        return written

    stamp = await memory.stamp(scope, text)
    if not deep and stands_alone(text, recent) and not await desk.library.attachments.of(scope):
        result, basis = await memory.recall_or(write, request.key, scope, text, stamp)
    else:
        result, basis = await memory.afresh(stamp, write)
    result.trace.seconds = time.monotonic() - started
    return Answered(text, result, basis)


def _since_last_silence(history: list[Turn]) -> list[Turn]:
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
    trace = await exchanges.add(tx, *exchange)
    await desk.memory.keep(tx, Exchange(trace, time.time(), *exchange), answered.basis)
    if session:
        asked = Turn("user", request.text or answered.question, asker.id, asker.name, request.key)
        reply = str(reply_key(request.key))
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


async def last_answer(db: Queries, scope: Scope) -> Exchange | None:
    """What a command in this session refers to. A reply to "That is wrong" or "Hi" is not it."""
    where = "WHERE session = ? AND session != '' ORDER BY id DESC LIMIT ?"
    latest = await exchanges.exchanges(db, where, scope.session, LOOKED_BACK)
    return next(itertools.chain(filter(_is_answer, latest), latest), None)


def _is_answer(exchange: Exchange) -> bool:
    is_talk = exchange.answer.trace.small_talk or feedback_cues.is_feedback(exchange.question)
    return bool(exchange.answer.citations) or not is_talk
