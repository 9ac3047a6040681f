"""Times `find` at 500,000 passages, beside `grep -r` on the same text in plain files.

The folder repeats the filings under other names. `python -m benchmarks.find DATA PASSAGES` measures
another size.
"""

import asyncio
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.evaluation_sets import open_set
from benchmarks.results import Result
from benchmarks.search_speed import LARGE, add_document
from core.access import Scope
from core.agent.tools.find import PAGE
from core.library.library import Library, LibraryOptions, open_library
from core.store.database import open_database
from core.store.home import Home

PHRASES = {
    "a word that is nowhere": "Zanzibar",
    "a rare word": "asbestos",
    "a common word": "revenue",
    "a phrase": "material weakness",
    "a phrase of stop words": "as is",
}
RUNS = 3


async def measure(data: Path, size: int = LARGE) -> list[Result]:
    options = LibraryOptions.model_validate({"search": {"embedding_model": ""}})
    with TemporaryDirectory() as scratch:
        home, folder = Home(Path(scratch)), Path(scratch, "text")
        async with (
            open_database(home.database) as db,
            open_library(folder, home, db, options) as library,
        ):
            await _fill(library, data, size)
            await asyncio.to_thread(_write_text, home.database, folder)
            await library.search.find(Scope(), "a first question loads the catalog cache")
            return [await _compare(library, size, *one) for one in PHRASES.items()]


async def _fill(library: Library, data: Path, size: int) -> None:
    async with open_set(data / "filings", vectors=False) as filings:
        catalog = filings.catalog
        corpus = [(d, await catalog.passages(Scope(), d)) for d in await catalog.documents(Scope())]
    total = number = 0
    while total < size:
        document, passages = corpus[number % len(corpus)]
        await add_document(library.db, f"{number}.txt", document.title, document.pages, passages)
        total, number = total + len(passages), number + 1
    await library.search.sync_keywords()


def _write_text(database: Path, folder: Path) -> None:
    folder.mkdir()
    sql = "SELECT content, group_concat(text, char(10)) FROM passages GROUP BY content"
    with closing(sqlite3.connect(database)) as db:
        for name, text in db.execute(sql):
            (folder / name).write_text(text, encoding="utf-8")


async def _compare(library: Library, size: int, kind: str, phrase: str) -> Result:
    async def find() -> int:
        listing = await library.search.occurrences(Scope(), [phrase], [], slice(PAGE))
        await library.folder_status(Scope())
        return listing.total

    ours, found = await _timed(find)
    theirs, grepped = await _timed(partial(asyncio.to_thread, _grep, library.folder, phrase))
    return Result(
        f"`find` for {kind} at {size:,} passages",
        f"{ours * 1000:.0f} ms, {found} documents",
        f"`grep -r` {theirs * 1000:.0f} ms, {grepped} documents, ratio {ours / theirs:.2f}",
        "no slower, and no document missed",
        ours <= theirs and found >= grepped,
    )


def _grep(folder: Path, phrase: str) -> int:
    """Counts the files that hold a phrase. Like `find`, it is asked for a count in each."""
    command = ["grep", "-rciwF", phrase, str(folder)]
    environment = {**os.environ, "LC_ALL": "C"}  # In which grep is quickest.
    lines = subprocess.run(command, capture_output=True, env=environment, check=False).stdout
    return sum(1 for line in lines.splitlines() if not line.endswith(b":0"))


async def _timed(work: Callable[[], Awaitable[int]]) -> tuple[float, int]:
    times, count = [], 0
    for _ in range(RUNS):
        began = time.perf_counter()
        count = await work()
        times.append(time.perf_counter() - began)
    return median(times), count


if __name__ == "__main__":
    for result in asyncio.run(measure(Path(sys.argv[1]), int(sys.argv[2]))):
        print(result.work, result.measured, result.baseline, sep=" | ")
