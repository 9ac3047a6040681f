"""The whole service at scale: start, memory, and our own time for a question.

The model is scripted, and the loopback servers share the cores.
"""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.load import Load
from benchmarks.results import Result
from benchmarks.shuffled_folder import grow, passages_of
from benchmarks.stage import WITH_VECTORS, open_stage
from core.store.database import open_database
from core.store.home import Home

SMALL, LARGE = 50_000, 500_000


@dataclass(frozen=True, slots=True)
class Run:
    start: float
    p95: float
    megabytes: float


async def measure(data: Path) -> list[Result]:
    texts = await passages_of(data)
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "share"), Home(Path(scratch, "home"))
        await grow(folder, home, texts, SMALL)
        async with serving(folder, home, texts, seed=SMALL) as (_, small):
            pass
        await grow(folder, home, texts, LARGE)
        async with serving(folder, home, texts, seed=LARGE) as (load, large):
            importing = await during_import(load, data / "filings" / "docs", folder, home)
    return compare(large, small, importing)


@asynccontextmanager
async def serving(
    folder: Path, home: Home, texts: Sequence[str], seed: int
) -> AsyncIterator[tuple[Load, Run]]:
    """Each run on one home needs its own `seed`, or it repeats the questions of the last."""
    async with open_stage(folder, home.root, settings=WITH_VECTORS) as stage:
        load, starts = Load(stage, texts, seed), []
        await stage.start()
        await load.quiet()
        for _ in range(3):
            await stage.bot.stop()
            began = time.perf_counter()
            await stage.start()
            await load.round_trip()
            starts.append(time.perf_counter() - began)
        await load.quiet()
        times = [await load.round_trip() for _ in range(300)]
        yield load, Run(median(starts), _p95(times), load.megabytes())


async def during_import(load: Load, files: Path, folder: Path, home: Home) -> list[float]:
    count = "SELECT count(*) FROM documents WHERE path LIKE 'import/%'"
    await asyncio.to_thread(shutil.copytree, files, folder / "import")
    times, total = [], len(list(files.iterdir()))
    async with open_database(home.database) as db:
        while await db.value(count) < total:
            times.append(await load.round_trip())
            await asyncio.sleep(0.1)
    return times


def compare(large: Run, small: Run, importing: list[float]) -> list[Result]:
    at, tenth = f"at {LARGE:,} passages", f"at {SMALL:,}"
    return [
        Result(
            f"Memory of the service and its workers {at}, after 300 questions",
            *(f"{large.megabytes:.0f} MB", f"{small.megabytes:.0f} MB {tenth}", "under 1 GB"),
            met=large.megabytes < 1000,
        ),
        Result(
            f"From starting the service to its first answer {at}",
            f"{large.start:.1f} s",
            f"{small.start:.1f} s {tenth} ({large.start / small.start:.1f}x)",
            *("at most 2x", large.start <= 2 * small.start),
        ),
        Result(
            f"Event in to reply out with an instant model {at}, p95",
            *(_ms(large.p95), f"{_ms(small.p95)} {tenth}", "under 100 ms", large.p95 < 0.1),
        ),
        Result(
            f"The same while the filings are imported ({len(importing)} questions)",
            *(_ms(_p95(importing)), f"{_ms(large.p95)} when idle", "under 250 ms"),
            met=_p95(importing) < 0.25,
        ),
    ]


def _p95(times: Sequence[float]) -> float:
    return quantiles(times, n=20)[-1]


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"
