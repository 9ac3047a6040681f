"""Measures how fast a folder becomes searchable, and how little an unchanged one costs."""

import asyncio
import multiprocessing
import random
import time
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.results import Result
from bot.cli import tune_process
from core.access import Scope
from core.library.library import Library, LibraryOptions, open_library
from core.library.search.engine import SearchOptions
from core.library.workers import usable_cores
from core.store.database import open_database
from core.store.home import Home
from tests.process import Installed

OPTIONS = LibraryOptions(search=SearchOptions(embedding_model=""))
FILES = 10_000
SECTIONS = 50


async def measure(data: Path) -> list[Result]:
    return [*await filings(data / "filings" / "docs"), await unchanged(), *await at_scale()]


async def filings(folder: Path) -> list[Result]:
    """Times a first sync of the filings beside bare text extraction."""
    files = sorted(folder.glob("*.pdf"), key=lambda file: -file.stat().st_size)
    started = time.perf_counter()
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn")) as pool:
        pages = sum(pool.map(bare_text, files))
    bare = time.perf_counter() - started

    with TemporaryDirectory() as home:
        started = time.perf_counter()
        async with opened(folder, Path(home)) as library:
            await library.indexer.sync()
            ours = time.perf_counter() - started
            status = await library.folder_status(Scope())
            found = await library.search.find(Scope(), "net income")
    return [
        Result(
            f"{pages:,} PDF pages searchable by word ({status.passages:,} passages)",
            f"{ours:.1f} s",
            f"bare PyMuPDF on {usable_cores()} cores: {bare:.1f} s ({ours / bare:.2f}x)",
            "at most 2x",
            ours <= 2 * bare and status.documents == len(files) and bool(found),
        ),
        Result(
            "Pages of the filings that are left for the second pass",
            f"{status.layout_pages:,} ({status.layout_pages / pages:.0%})",
            f"of {pages:,}",
            "reported",
            met=0 < status.layout_pages < pages,
        ),
    ]


def bare_text(file: Path) -> int:
    import pymupdf

    with pymupdf.open(file) as document:
        return len([page.get_text() for page in document])


async def unchanged() -> Result:
    """Times the `index` command on a large folder in which nothing has changed."""
    with TemporaryDirectory() as scratch:
        folder, home = await indexed_notes(Path(scratch), FILES, sections=1)
        started = time.perf_counter()
        count = len([file.stat() for file in folder.rglob("*.md")])
        bare = time.perf_counter() - started
        command, times = Installed(folder, home, settings=""), []
        for _ in range(3):
            started = time.perf_counter()
            result = await command.command("index", "--no-vectors", "--json")
            if result.json["documents"] != count:
                raise RuntimeError("the index is not whole")
            times.append(time.perf_counter() - started)
        ours = median(times)
    return Result(
        f"`index --no-vectors` on an unchanged folder of {count:,} files",
        f"{ours:.2f} s",
        f"rglob and stat: {bare:.2f} s ({ours / bare:.1f}x)",
        "at most 2 s",
        ours <= 2,
    )


async def at_scale() -> list[Result]:
    """Times a start and a one-file update at two sizes, with the keyword index only.

    A start ends with its first search, and an update when search shows it.
    """
    times = []
    for files in (FILES // 10, FILES):
        with TemporaryDirectory() as scratch:
            folder, home = await indexed_notes(Path(scratch), files, SECTIONS)
            starts = [await start(folder, home) for _ in range(3)]
            times.append((median(starts), await update(folder, home)))
    return [
        Result(
            f"{work} at {FILES * SECTIONS:,} passages in {FILES:,} files",
            f"{large:.2f} s",
            f"at a tenth of both: {small:.2f} s ({large / small:.1f}x)",
            "at most 2x",
            large <= 2 * small,
        )
        for work, small, large in zip(("Library start", "One-file update"), *times, strict=True)
    ]


async def start(folder: Path, home: Path) -> float:
    """Times a start in a new process, imports included, as a command or the service starts."""
    process = multiprocessing.get_context("spawn").Process(target=first_search, args=(folder, home))
    started = time.perf_counter()
    process.start()
    await asyncio.to_thread(process.join)
    if process.exitcode:
        raise RuntimeError("the library did not start")
    return time.perf_counter() - started


def first_search(folder: Path, home: Path) -> None:
    async def run() -> None:
        async with opened(folder, home) as library:
            await library.indexer.sync()
            if not await library.search.find(Scope(), "note"):
                raise RuntimeError("the index is empty")

    tune_process()
    asyncio.run(run())


async def update(folder: Path, home: Path) -> float:
    """Returns the median time from saving a watched file until search finds its new text."""
    times = []
    async with opened(folder, home) as library:
        watching = asyncio.create_task(library.indexer.watch())
        for word in ("aardvark", "bittern", "caracal", "dugong", "echidna", "fulmar"):
            started = time.perf_counter()
            (folder / "team0" / "note0.md").write_text(f"The mascot is the {word}.")
            async with asyncio.timeout(60):
                while not await library.search.find(Scope(), word):
                    await asyncio.sleep(0.02)
            times.append(time.perf_counter() - started)
        watching.cancel()
        with suppress(asyncio.CancelledError):
            await watching
    return median(times[1:])


async def indexed_notes(scratch: Path, files: int, sections: int) -> tuple[Path, Path]:
    """Writes and indexes a folder of random notes. Returns the folder and the home."""
    folder, home, chance = scratch / "share", scratch / "home", random.Random(0)
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=7)) for _ in range(20_000)]
    for number in range(files):
        file = folder / f"team{number % 100}" / f"note{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        parts = (
            f"# Note {n}\n\n{' '.join(chance.choices(words, k=60))}\n" for n in range(sections)
        )
        file.write_text("\n".join(parts))
    home.mkdir()
    async with opened(folder, home) as library:
        await library.indexer.sync()
    return folder, home


@asynccontextmanager
async def opened(folder: Path, root: Path) -> AsyncIterator[Library]:
    home = Home(root)
    async with (
        open_database(home.database) as db,
        open_library(folder, home, db, OPTIONS) as library,
    ):
        yield library
