"""A run over one evaluation set, whose steps save each result at once and so can be resumed."""

import asyncio
import json
import os
import random
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from bot.setup import load_setup
from bot.wiring import open_desk
from core.agent.options import AgentOptions
from core.dispatch.desk import Desk
from core.llm.errors import ClaudeError
from core.store.home import write_atomically

Row = dict[str, Any]
SEED = 12


@dataclass(frozen=True, slots=True)
class Run:
    """The opened set, the agent's options, and the folder that takes the results."""

    desk: Desk
    options: AgentOptions
    out: Path
    at_once: int

    async def each(
        self, step: str, rows: Mapping[str, Row], work: Callable[[Row], Awaitable[Row]]
    ) -> None:
        """Work on each row that this step has not saved yet. A failure is left for the next run."""
        turns = asyncio.Semaphore(self.at_once)
        (self.out / step).mkdir(parents=True, exist_ok=True)

        async def one(name: str, row: Row) -> None:
            async with turns:
                try:
                    result = await work(row)
                except ClaudeError as error:
                    print(f"{step} {name}: {error}", file=sys.stderr)
                    return
            text = json.dumps(result, ensure_ascii=False, indent=1, default=str)
            write_atomically(self.out / step / f"{name}.json", text.encode())

        done = saved(self.out, step)
        await asyncio.gather(*(one(name, row) for name, row in rows.items() if name not in done))


def saved(out: Path, step: str) -> dict[str, Row]:
    """Return what a step has saved, by name."""
    return {file.stem: json.loads(file.read_bytes()) for file in sorted(out.glob(f"{step}/*.json"))}


def needs_picture(question: Row) -> bool:
    """Tell whether the set says that a chart or a figure holds the answer."""
    return question["answerable"] and bool({"chart", "figure"} & set(question.get("evidence", ())))


def sampled_questions(evaluation_set: Path, sample: int | None) -> dict[str, Row]:
    """Return all of a set's questions or a seeded sample, named by their line numbers.

    Those on charts and figures are taken first, since few sets have any.
    """
    lines = (evaluation_set / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    numbers = list(range(len(lines)))
    random.Random(SEED).shuffle(numbers)
    numbers.sort(key=lambda number: not needs_picture(json.loads(lines[number])))
    return {f"{number + 1:04}": json.loads(lines[number]) for number in sorted(numbers[:sample])}


@asynccontextmanager
async def open_run(
    evaluation_set: Path,
    out: Path,
    home: Path,
    at_once: int,
    patience: float | None = None,
    finish: bool = False,
) -> AsyncIterator[Run]:
    """Open a set in a home, and index what is missing. `patience` replaces the time limits.

    With `finish`, it waits for OCR and the second pass too.
    """
    with patch.dict(os.environ, THREADLORE_HOME=str(home)):
        setup = load_setup(evaluation_set / "docs")
    if patience:
        limits = {"max_seconds": patience, "judgement_seconds": patience}
        agent = setup.settings.agent.model_copy(update=limits)
        setup = replace(setup, settings=setup.settings.model_copy(update={"agent": agent}))
    async with open_desk(setup) as desk:
        await desk.library.indexer.sync()
        if finish:
            await desk.library.indexer.finish()
        await desk.library.search.fill_vectors()
        yield Run(desk, setup.settings.agent, out, at_once)
