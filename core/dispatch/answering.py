"""Finds the answer to a question, in memory or through the agent, and stores the exchange."""

import time
from dataclasses import replace
from functools import partial

import structlog

from core.access import Scope
from core.agent import question_cues
from core.agent.question import Question
from core.chat import sessions
from core.chat.progress import OnProgress
from core.chat.sending.post_keys import reply_key
from core.chat.turns import Turn
from core.dispatch.access_changes import without_hidden_answers
from core.dispatch.desk import Desk
from core.dispatch.message_check import with_confirmed_messages
from core.dispatch.replies.source_lines import with_printed_pages
from core.dispatch.request import Answered, Request
from core.llm.ledger import Charge
from core.memory.cache import declined
from core.memory.cache.same_question import goes_on, stands_alone
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.memory.judge import Judge
from core.memory.memory import Basis
from core.store.database import Queries, Transaction

NEW_SUBJECT_SECONDS = 6 * 3600
"""A direct conversation has no threads. After this long a silence, it counts as a new one."""
LOOKED_BACK = 10

log = structlog.get_logger()


async def answer(
    desk: Desk,
    request: Request,
    on_progress: OnProgress | None,
    deep: bool = False,
    afresh: bool = False,
) -> Answered:
    """Answer a question.

    `deep` researches it more widely, for an answer that will be saved. `afresh` answers it as a new
    question, in place of a remembered answer.
    """
    answer_in = partial(_answer, desk, request, on_progress, deep, afresh)
    return await with_confirmed_messages(desk.library, request.asker.scope, answer_in)


async def _answer(
    desk: Desk,
    request: Request,
    on_progress: OnProgress | None,
    deep: bool,
    afresh: bool,
    scope: Scope,
) -> Answered:
    started = time.monotonic()
    memory, asker, text = desk.memory, request.asker, request.text
    turns = [t for t in await sessions.turns(desk.db, scope.session) if t.message != request.key]
    if afresh:
        await declined.decline(desk.db, scope, text)
        turns = []
    same_subject = _turns_on_same_subject(request, turns)
    charge = Charge("save" if deep else "answer", asker.id, asker.capped_place, request.key)
    judge = Judge(desk.claude, charge, desk.agent.options.judgement_seconds)

    # Is it remembered in these words? Only a question that means the same to anyone can be.
    stamp = await memory.stamp(scope, text)
    may_reuse = not (deep or afresh) and stands_alone(text, same_subject)
    may_reuse = may_reuse and not any(turn.is_material for turn in same_subject)
    may_reuse = may_reuse and not await desk.library.attachments.has_any(scope)
    async with memory.recall(request.key, scope, text, stamp, may_reuse, judge) as recall:
        if recall.answer is None:
            # Search. Is it remembered in other words?
            history = await outdated_replies.mark_outdated_turns(desk.db, scope, turns)
            history = await without_hidden_answers(desk.db, scope, history)
            question = Question(
                text,
                scope,
                charge,
                history,
                asker.name,
                deep,
                fetch_file=request.fetch_file,
                file_rules=request.file_rules,
            )
            searched = await desk.agent.search(question)
            repeat = None
            if may_reuse and not question_cues.depends_on_today(text):
                repeat = await memory.recall_reworded(judge, scope, text, stamp, searched.hits)
            if repeat:
                recall.answer, recall.basis = repeat.answer, Basis(repeat=repeat)
            else:
                # The agent writes an answer and checks it.
                briefing = await memory.brief_after_search(
                    judge, scope, text, history, searched.hits
                )
                question = replace(question, briefing=briefing, searched=searched)
                recall.answer = await desk.agent.answer(question, on_progress)
                trace = recall.answer.trace
                trace.memory_tokens = briefing.tokens * trace.model_calls
                if not (same_subject or deep) and scope.audience == asker.id:
                    # It opens a new subject, and is given again only where the old turns were said.
                    trace.depends_on.discard("history")
    judge.add_costs_to(recall.answer.trace)
    recall.answer.trace.seconds = time.monotonic() - started
    given = await with_printed_pages(desk.library.catalog, recall.answer)
    return Answered(text, given, recall.basis)


async def store(desk: Desk, tx: Transaction, request: Request, answered: Answered) -> None:
    """Store the exchange and its turns, and tell memory. Call this in the reply's transaction."""
    asker, given = request.asker, answered.answer
    fields = (request.key, asker.scope, asker.id, answered.question, given)
    exchange_id = await exchanges.add(tx, *fields)
    await desk.memory.keep(tx, Exchange(exchange_id, time.time(), *fields), answered.basis)
    if session := asker.scope.session:
        asked = Turn("user", request.text or answered.question, asker.id, asker.name, request.key)
        post_key = str(reply_key(request.key))
        replied = Turn("assistant", given.text, asker.id, message=post_key, trace=exchange_id)
        await sessions.add_turn(tx, session, asked)
        await sessions.add_turn(tx, session, replied)
    log.info(
        "answered",
        route=given.route,
        citations=len(given.citations),
        model_calls=given.trace.model_calls,
        seconds=round(given.trace.seconds, 3),
    )
    for listener in desk.on_answer:
        listener(given)


async def last_answer(db: Queries, scope: Scope) -> Exchange | None:
    """Find the exchange that a command in this session refers to.

    A reply to "That is wrong" or "Hi" is passed over, unless there is nothing else.
    """
    latest = await exchanges.latest_in_session(db, scope.session, LOOKED_BACK)
    for exchange in latest:
        if exchange.answer.citations or exchange.answer.declared not in (None, "chat"):
            return exchange
    return latest[0] if latest else None


def _turns_on_same_subject(request: Request, turns: list[Turn]) -> list[Turn]:
    """Return all of a thread's turns, or a direct conversation's since its last long silence."""
    if request.address.thread is not None or goes_on(request.text):
        return turns
    later = time.time()
    for index in reversed(range(len(turns))):
        if later - turns[index].said_at > NEW_SUBJECT_SECONDS:
            return turns[index + 1 :]
        later = turns[index].said_at
    return turns
