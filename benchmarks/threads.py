"""Many open threads at once, on a folder of 50,000 passages, with a model that takes 2 s."""

import asyncio
import time
from pathlib import Path

from benchmarks.load import Load, is_answered, warm_service
from benchmarks.results import Result
from benchmarks.stage import Stage

THREADS = 1000
OFFERED = 22
"""Questions a second."""


async def measure(data: Path) -> list[Result]:
    async with warm_service(data) as (stage, load):
        return [await many_threads(stage, load)]


async def many_threads(stage: Stage, load: Load) -> Result:
    """The threads are opened, and then each gets a follow-up, all at one steady pace."""
    stage.claude.delay, asked, began = 2, [], time.perf_counter()
    for number in range(2 * THREADS):
        await asyncio.sleep(began + number / OFFERED - time.perf_counter())
        asked.append(await load.ask(asked[number - THREADS] if number >= THREADS else None))
    waiting = asked
    while waiting and time.perf_counter() < began + 600:
        await asyncio.sleep(0.1)
        waiting = [one for one in waiting if not is_answered(*one)]
    rate = (len(asked) - len(waiting)) / (time.perf_counter() - began)
    return Result(
        f"{THREADS:,} open threads with a model that takes 2 s, {len(asked):,} questions",
        f"{rate:.1f} answers a second, {len(waiting)} lost",
        *(f"{OFFERED} a second offered", "20 a second, none lost", rate >= 20 and not waiting),
    )
