"""What it saves to try each database read on the event loop before it goes to a thread.

Both ways take turns in one process, so whatever else the machine does weighs on them alike.
Claude is the loopback server, which replies at once, and its work is part of the CPU time.
"""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.memory import ask, question, wiki_of
from benchmarks.results import Result
from core.dispatch.desk import Desk

CONCEPTS = 10
TURNS = 12
QUESTIONS_A_TURN = 32
LEAST_SPEEDUP = 1.2
"""Below this, the second way of reading would not be worth its code."""


@dataclass(slots=True)
class Times:
    """Seconds for each answer, one sample for each answer or for each turn."""

    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)


@dataclass(slots=True)
class Samples:
    """The times of one way of reading."""

    single_repeat: Times = field(default_factory=Times)
    repeats: Times = field(default_factory=Times)
    first_answers: Times = field(default_factory=Times)


async def measure(data: Path) -> list[Result]:
    on_loop, on_threads = Samples(), Samples()
    questions = map(question, itertools.count(CONCEPTS))
    async with wiki_of(CONCEPTS) as (desk, _):
        await _take_turn(desk, questions, Samples())  # Warms up.
        for _ in range(TURNS):
            await _take_turn(desk, questions, on_loop)
            with patch.object(desk.db, "rows", desk.db.rows_on_thread):
                await _take_turn(desk, questions, on_threads)
    at_once = f"{QUESTIONS_A_TURN} at once"
    return [
        _result("A repeat", on_loop.single_repeat, on_threads.single_repeat, LEAST_SPEEDUP),
        _result(f"Repeats, {at_once}", on_loop.repeats, on_threads.repeats, LEAST_SPEEDUP),
        _result(f"First answers, {at_once}", on_loop.first_answers, on_threads.first_answers, 1),
    ]


async def _take_turn(desk: Desk, questions: Iterator[str], samples: Samples) -> None:
    texts = list(itertools.islice(questions, QUESTIONS_A_TURN))
    await _time(desk, texts, "sources", samples.first_answers)
    await _time(desk, texts, "repeat", samples.repeats)
    for text in texts:
        await _time(desk, [text], "repeat", samples.single_repeat)


async def _time(desk: Desk, texts: Sequence[str], route: str, times: Times) -> None:
    """Ask the questions all at once, and add the time that this took for each."""
    wall, cpu = time.perf_counter(), time.process_time()
    await asyncio.gather(*(ask(desk, text, route) for text in texts))
    times.wall.append((time.perf_counter() - wall) / len(texts))
    times.cpu.append((time.process_time() - cpu) / len(texts))


def _result(work: str, on_loop: Times, on_threads: Times, least_speedup: float) -> Result:
    speedup = median(on_threads.cpu) / median(on_loop.cpu)
    return Result(
        f"{work}, with short reads on the event loop",
        _describe(on_loop),
        f"every read on a thread: {_describe(on_threads)} ({speedup:.2f}x the CPU)",
        f"threads take at least {least_speedup:g}x the CPU",
        speedup >= least_speedup,
    )


def _describe(times: Times) -> str:
    wall, cpu = median(times.wall), median(times.cpu)
    return f"{wall * 1000:.1f} ms each, {1 / wall:.0f} a second, {cpu * 1000:.2f} ms of CPU"
