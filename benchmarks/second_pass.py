"""Measures the second pass in a running service: its speed, its memory and its effect on questions.

It works on a seeded sample of the filings' pages, since all of them would take half an hour.
"""

import asyncio
import random
import time
from contextlib import suppress
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil
import pymupdf

from benchmarks.load import Load
from benchmarks.results import Result
from benchmarks.stage import open_stage
from core.library.second_pass import count_pages
from core.library.workers import IDLE_SECONDS, usable_cores
from core.store.database import open_database
from core.store.home import Home

FILES = 10
PAGES = 12
"""From each file."""


async def measure(data: Path) -> list[Result]:
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "share"), Home(Path(scratch, "home"))
        sample = Path(scratch, "sample")
        texts = _write_sample(data / "filings" / "docs", sample)
        folder.mkdir()
        for number, text in enumerate(texts):
            (folder / f"page{number}.txt").write_text(text)
        async with open_stage(folder, home.root) as stage:
            load = Load(stage, texts)
            await stage.start()
            await load.round_trip()
            await load.quiet()
            idle = [await load.round_trip() for _ in range(40)]
            before = load.megabytes()
            sample.rename(folder / "sample")
            pages, seconds, times, peak = await _during_pass(load, home)
            await asyncio.sleep(IDLE_SECONDS + 5)
            after = load.megabytes()
    p95, idle_p95 = (quantiles(some, n=20)[-1] for some in (times, idle))
    return [
        Result(
            f"The second pass over {pages} of {FILES * PAGES} sampled pages, on {usable_cores()} "
            "cores, while questions are asked",
            *(f"{pages / seconds:.1f} pages a second", "none", "reported", pages > 0),
        ),
        Result(
            f"Event in to reply out during it ({len(times)} questions), p95",
            *(f"{p95 * 1000:.0f} ms", f"{idle_p95 * 1000:.0f} ms when idle", "under 250 ms"),
            met=p95 < 0.25,
        ),
        Result(
            "Memory of the service and its workers after it",
            f"{after:.0f} MB, from a peak of {peak:.0f} MB",
            f"{before:.0f} MB before ({after / before:.2f}x)",
            *("at most 1.2x", after <= 1.2 * before),
        ),
    ]


async def _during_pass(load: Load, home: Home) -> tuple[int, float, list[float], float]:
    """Returns the pass's pages and seconds, the time of each question, and the peak memory."""
    times, peak = [], 0.0
    count = "SELECT count(*) FROM documents WHERE path LIKE 'sample/%'"
    async with open_database(home.database) as db, asyncio.timeout(1800):
        while await db.value(count) < FILES:
            await asyncio.sleep(0.05)
        started = time.perf_counter()
        waiting, pages = await count_pages(db)
        while waiting:
            times.append(await load.round_trip())
            with suppress(psutil.NoSuchProcess):  # A worker may end while it is measured.
                peak = max(peak, load.megabytes())
            await asyncio.sleep(0.3)
            waiting, pages = await count_pages(db)
    return pages, time.perf_counter() - started, times, peak


def _write_sample(filings: Path, sample: Path) -> list[str]:
    """Writes a short PDF of some pages of each of some filings, and returns the pages' texts."""
    chance, texts = random.Random(0), []
    sample.mkdir()
    long = [file for file in sorted(filings.glob("*.pdf")) if _page_count(file) >= PAGES]
    for file in chance.sample(long, FILES):
        with pymupdf.open(file) as document:
            document.select(sorted(chance.sample(range(document.page_count), PAGES)))
            document.save(sample / file.name, garbage=1)
            texts += [page.get_text() for page in document.pages()]
    return texts


def _page_count(file: Path) -> int:
    with pymupdf.open(file) as document:
        return int(document.page_count)
