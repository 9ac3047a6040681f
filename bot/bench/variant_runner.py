"""Runs a benchmark's tasks in each variant, on a scratch desk."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace

import structlog

from bot import operator
from core.access import Scope
from core.agent.agent import Agent, AgentOptions, Method, first_search
from core.agent.question import Question
from core.dispatch import answering
from core.dispatch.desk import Desk
from core.dispatch.request import Answered
from core.learning.bench.baseline import baseline_agent
from core.learning.bench.cost_meter import CostMeter
from core.learning.bench.grep import Grep
from core.learning.bench.results import BenchResults, Run, Variant, answered, failed, retrieved
from core.learning.bench.tasks import Task
from core.library.documents import Hit
from core.llm.errors import ClaudeError
from core.llm.ledger import Charge
from core.memory.answers import Answer
from core.memory.briefing import Briefing
from core.memory.guidelines import read_guidelines
from core.memory.wiki import claim_extraction

log = structlog.get_logger()


class VariantRunner:
    """Runs the tasks one at a time, so that none is timed while it waits for another."""

    def __init__(self, desk: Desk, meter: CostMeter, options: AgentOptions) -> None:
        desk.claude.ledger = meter
        agent = Agent(desk.library, desk.claude, options, Method(falls_back=False))
        self._desk = replace(desk, agent=agent)
        self._baseline = baseline_agent(desk.library, desk.claude, options)
        self._meter, self._options = meter, options

    async def search(self, tasks: Sequence[Task]) -> AsyncIterator[Run]:
        """Run only the first search of each task."""
        await self._first_search(tasks[0])  # Loads the indexes before anything is timed.
        for task in tasks:
            with self._meter.measuring() as effort:
                hits = await self._first_search(task)
            yield retrieved(task, effort, hits)

    async def answer(self, tasks: Sequence[Task], results: BenchResults) -> AsyncIterator[Run]:
        """Answer each task as the baseline and with no memory, write the wiki, and ask again."""
        # The indexes, the SDK and grep's worker load before anything is timed.
        await self._first_search(tasks[0])
        await self._desk.claude.connect()
        await self._desk.library.workers.run(len, [Grep])
        for task in tasks:
            yield await self._run(task, "baseline", self._ask_baseline)
            yield await self._run(task, "threadlore", self._ask_cold)
        with self._meter.measuring() as results.filing:
            while await claim_extraction.file_next(self._desk.library, self._desk.claude):
                pass
        if await claim_extraction.is_waiting(self._desk.db):
            results.remarks.append("The wiki could not be finished before the warm arm ran.")
        for task in tasks:
            yield await self._run(task, "warm", self._ask_warm)

    async def _run(
        self, task: Task, variant: Variant, ask: Callable[[Task], Awaitable[Answer]]
    ) -> Run:
        with self._meter.measuring() as effort:
            try:
                answer = await ask(task)
            except ClaudeError as error:
                return failed(task, variant, effort, str(error))
            except Exception as error:
                # The other tasks have been paid for, and their results must not be lost.
                log.exception("bench_task_failed", arm=variant)
                return failed(task, variant, effort, f"an internal error ({type(error).__name__})")
        # As in `query --json`, these count towards tokens and cost, but not as model calls.
        effort.model_calls -= len(answer.trace.judgements)
        return answered(task, variant, effort, answer)

    async def _first_search(self, task: Task) -> list[Hit]:
        library, limit = self._desk.library, self._options.passages
        return await first_search(library, Scope(), task.prompt, (), limit)

    async def _ask_baseline(self, task: Task) -> Answer:
        guidelines = read_guidelines(self._desk.home.guidelines)
        return await self._baseline.answer(_question(task, Briefing(guidelines)))

    async def _ask_cold(self, task: Task) -> Answer:
        """Answer with only memory's guidelines and rules, and keep the answer for `warm`."""
        desk = self._desk
        known = await desk.memory.brief(Scope(), task.prompt)
        question = _question(task, Briefing(known.guidelines, known.rules, known.find_rules))
        # An answer that was written without the notes on its subject must not be replayed.
        stamp = "" if known.notes else known.stamp
        request = operator.request(task.prompt, None)
        async with desk.memory.recall(
            request.key, Scope(), task.prompt, stamp, reuse=False
        ) as recall:
            answer = await desk.agent.answer(question)
        await operator.store(desk, request, Answered(task.prompt, answer, recall.basis))
        return answer

    async def _ask_warm(self, task: Task) -> Answer:
        request = operator.request(task.reworded or task.prompt, None)
        return (await answering.answer(self._desk, request, lambda _: None)).answer


def _question(task: Task, briefing: Briefing) -> Question:
    asker = operator.request(task.prompt, None).asker
    return Question(task.prompt, asker.scope, Charge("bench"), name=asker.name, briefing=briefing)
