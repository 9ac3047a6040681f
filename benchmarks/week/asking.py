"""Asks the week with memory and without, and tries near misses and notes on what it left."""

import asyncio
from functools import partial
from unittest.mock import patch

from benchmarks.answers.runs import Row, Run, saved
from benchmarks.week import data
from bot.answer_output import as_json
from core.access import Scope
from core.agent.agent import Agent
from core.agent.method import Method
from core.agent.question import Question
from core.chat.events import Address
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.desk import Desk
from core.dispatch.request import Request
from core.llm.errors import ClaudeError
from core.llm.ledger import Charge
from core.memory import deletion, notes, summaries
from core.memory.cache import cached_answers
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.memory.judge import Judge
from core.memory.savings import RECALL
from core.memory.wiki import claim_extraction, claims, corrections
from core.store import jobs

CHARGE = Charge("bench")
UPKEEP = ("wiki", "summary")
NOTES = (
    "The staff car park is closed for resurfacing until further notice.",
    "Sitting the escort driver test now costs 55 dollars.",
)
ENDED_BY_NOTES = {"01": False, "04": False, "06": False, "14": True, "15": False}
"""Some questions of the week, and whether those notes should end their answers."""


async def say(desk: Desk, name: str, person: str, text: str, thread: str = "") -> Exchange:
    """Ask as a member of the team and store the exchange, unless an earlier run has."""
    key, address = f"week:{name}", Address("week", "team", thread or name)
    if exchange := await exchanges.of_message(desk.db, key):
        return exchange
    request = Request(key, text, Asker(f"week:{person}", person, Scope(address.session)), address)
    answered = await answering.answer(desk, request, lambda progress: None)
    if answered.answer.route == "quotes":
        raise ClaudeError("Claude gave no answer")
    async with desk.db.transaction() as tx:
        await answering.store(desk, tx, request, answered)
    return await say(desk, name, person, text, thread)


async def ask_week(run: Run) -> None:
    """Ask each day's questions at once, and do memory's upkeep before the next day.

    Beside them go the questions that memory changed on the day before, asked without it.
    """
    week = data.week()
    for day in sorted({row["day"] for row in week.values()}):
        rows = {name: row for name, row in week.items() if row["day"] == day}
        await asyncio.gather(run.each("week", rows, partial(_ask, run)), _ask_without_memory(run))
        if not rows.keys() <= saved(run.out, "week").keys():
            return
        await _upkeep(run)
    await asyncio.gather(
        _ask_without_memory(run), run.each("near", data.near_misses(), partial(_try_match, run))
    )
    await run.each("upkeep", {"total": {}}, partial(_upkeep_cost, run))
    await run.each("notes", {"both": {}}, partial(_try_notes, run))


async def _ask(run: Run, row: Row) -> Row:
    exchange = await say(run.desk, row["id"], row["person"], row["question"])
    answer, trace = exchange.answer, exchange.answer.trace
    return {
        "asked": row,
        **as_json(answer),
        "origin": await outdated_replies.origin_of(run.desk.db, exchange),
        "is_cached": bool(await cached_answers.origins(run.desk.db, Scope(), row["question"])),
        "memory_tokens": trace.memory_tokens,
        "recall_usd": sum(one.cost_usd for one in trace.judgements if one.purpose == RECALL),
    }


async def _ask_without_memory(run: Run) -> None:
    """Ask again what memory answered or added to. For the rest the requests would be the same."""
    agent = Agent(run.desk.library, run.desk.claude, run.options, Method(falls_back=False))

    async def one(row: Row) -> Row:
        question = Question(row["question"], Scope(), CHARGE, name=row["person"])
        return as_json(await agent.answer(question))

    rows = saved(run.out, "week")
    await run.each("off", {n: row["asked"] for n, row in rows.items() if used_memory(row)}, one)


def used_memory(row: Row) -> bool:
    return not row["model_calls"] or bool(row["memory_tokens"])


async def _upkeep(run: Run) -> None:
    """File the day's answers and summarise the pages. The service would take them in turn."""
    desk, seconds = run.desk, run.options.max_seconds
    work = []
    while job := await jobs.take_job(desk.db, claim_extraction.JOB):
        await jobs.postpone_job(desk.db, job, 5)
        work.append(claim_extraction.do_job(desk.library, desk.claude, job, seconds))
    for document in await desk.library.catalog.documents(Scope()):
        work.append(summaries.make_missing(desk.db, Scope(only=(document.path,)), desk.claude))
    with patch.object(desk.claude, "extract", partial(desk.claude.extract, seconds=seconds)):
        if not all(await asyncio.gather(*work)):
            raise ClaudeError("the upkeep is unfinished")
    await desk.memory.show()


async def _upkeep_cost(run: Run, _: Row) -> Row:
    spent = await run.desk.claude.ledger.spend(days=365)
    return {one.purpose: one.usd for one in spent if one.purpose in UPKEEP}


async def _try_match(run: Run, row: Row) -> Row:
    """Look for a remembered answer to a near miss. It is neither answered nor stored."""
    desk, text = run.desk, row["question"]
    judge = Judge(desk.claude, CHARGE, run.options.judgement_seconds)
    hits = (await desk.agent.search(Question(text, Scope(), CHARGE))).hits
    stamp = await desk.memory.stamp(Scope(), text)
    repeat = await desk.memory.recall_reworded(judge, Scope(), text, stamp, hits)
    return {
        "asked": row,
        "was_judged": bool(judge.spent.judgements),
        "origin": repeat.origin if repeat else None,
        "answer": repeat.answer.text if repeat else None,
    }


async def _try_notes(run: Run, _: Row) -> Row:
    """Approve an unrelated note and a correction, see what they end, and remove them again."""
    desk, week, scope = run.desk, data.week(), Scope()
    answers = saved(run.out, "week")
    names = [name for name in ENDED_BY_NOTES if answers[name]["is_cached"]]
    before = await claims.every(desk.db, scope)
    added = [await notes.propose(desk.db, text, scope, "week:Bo", "Bo", text) for text in NOTES]

    async def is_ended(name: str) -> bool:
        text = week[name]["question"]
        judge = Judge(desk.claude, CHARGE, run.options.judgement_seconds)
        stamp = await desk.memory.stamp(scope, text)
        return not await cached_answers.recall(desk.library, scope, text, stamp, judge)

    try:
        for note in added:
            await notes.decide(desk.db, note.id, is_approved=True)
        *ended, _done = await asyncio.gather(
            *map(is_ended, names),
            corrections.apply_new_notes(desk.db, desk.claude, run.options.max_seconds),
        )
        after = {claim.id for claim in await claims.every(desk.db, scope)}
    finally:
        for note in added:
            await deletion.note(desk.db, note.id)
    return {
        "is_right": {n: e == ENDED_BY_NOTES[n] for n, e in zip(names, ended, strict=True)},
        "hidden_claims": [claim.text for claim in before if claim.id not in after],
    }
