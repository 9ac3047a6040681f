"""Times the search beside SQLite FTS5, and at 500,000 passages beside itself at 50,000.

The larger folders repeat the filings under other names, and their vectors are random.
"""

import asyncio
import multiprocessing
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from operator import truediv
from pathlib import Path
from statistics import median, quantiles
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import uvloop

from benchmarks.evaluation_sets import open_set, read_questions
from benchmarks.random_vectors import add_random_vectors
from benchmarks.results import Result
from core.access import Scope
from core.library.documents import Document, Passage
from core.library.search.engine import SearchEngine, SearchOptions, open_search
from core.library.workers import Workers
from core.store.database import Database, open_database
from core.store.home import Home

PAGES = 50_000
SMALL, LARGE = 50_000, 500_000
UPDATES = 15
ROUNDS = 5

T = TypeVar("T")

Corpus = list[tuple[Document, list[Passage]]]


@dataclass(frozen=True, slots=True)
class Run:
    """What one searching process measured. Times are in seconds."""

    start: float
    searches: list[float]
    updates: list[float]
    megabytes: float


async def measure(data: Path) -> list[Result]:
    questions = [question.text for question in read_questions(data / "filings")]
    async with open_set(data / "filings", vectors=False) as library:
        catalog = library.catalog
        corpus = [(d, await catalog.passages(Scope(), d)) for d in await catalog.documents(Scope())]
        results = [await _word_search(Home(library.db.path.parent), questions)]
    per_page = sum(len(passages) for _, passages in corpus) / sum(d.pages or 0 for d, _ in corpus)
    with TemporaryDirectory() as scratch:
        home = Home(Path(scratch))
        await grow(home, corpus, SMALL)
        small = await _in_new_process(home, questions)
        await grow(home, corpus, round(PAGES * per_page))
        ours = median((await _in_new_process(home, questions)).searches)
        work = f"Hybrid search on {PAGES:,} pages' worth of passages"
        with _fts5(home.database) as fts5:
            results.append(_beside_fts5(work, ours, _time_fts5(fts5, questions), 5))
        await grow(home, corpus, LARGE)
        return results + _at_scale(await _in_new_process(home, questions), small)


async def _word_search(home: Home, questions: Sequence[str]) -> Result:
    """Takes turns with FTS5, since the machine's speed drifts. Every round must meet the target."""
    ours, theirs = [], []
    with _fts5(home.database) as fts5:
        for _ in range(ROUNDS):
            ours.append(median(await _spawn(_search_words, home, questions)))
            theirs.append(_time_fts5(fts5, questions))
    ratios = sorted(map(truediv, theirs, ours))
    times = ", ".join(f"{ratio:.0f}" for ratio in ratios)
    return Result(
        f"Word search on the filings, median, in {ROUNDS} rounds",
        _ms(median(ours)),
        f"FTS5 {_ms(median(theirs))}: {times} times as long",
        "20 times",
        met=ratios[0] >= 20,
    )


def _beside_fts5(work: str, ours: float, theirs: float, times: int) -> Result:
    baseline = f"FTS5 {_ms(theirs)}, {theirs / ours:.0f} times as long"
    return Result(f"{work}, median", _ms(ours), baseline, f"{times} times", theirs >= times * ours)


def _at_scale(large: Run, small: Run) -> list[Result]:
    def ratio(work: str, ours: float, base: float) -> Result:
        baseline = f"{_ms(base)} at {SMALL:,}, ratio {ours / base:.1f}"
        return Result(f"{work} at {LARGE:,} passages", _ms(ours), baseline, "2", ours <= 2 * base)

    p95, base = (quantiles(run.searches, n=20)[-1] for run in (large, small))
    return [
        ratio("From starting a process to its first hits", large.start, small.start),
        ratio("Making one new file searchable", median(large.updates), median(small.updates)),
        Result(
            f"Hybrid search at {LARGE:,} passages, p95",
            _ms(p95),
            f"{_ms(base)} at {SMALL:,}",
            "50 ms",
            p95 < 0.05,
        ),
        Result(
            f"Peak memory of the searching process at {LARGE:,} passages, mapped files included",
            f"{large.megabytes:.0f} MB",
            f"{small.megabytes:.0f} MB at {SMALL:,}",
            "1 GB",
            met=large.megabytes < 1000,
        ),
    ]


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"


async def _time_searches(search: SearchEngine, questions: Sequence[str]) -> list[float]:
    """Times each question once, so that none gains from a cache."""
    await search.find(Scope(), "a first question loads the catalog cache and the model")
    times = []
    for question in questions:
        began = time.perf_counter()
        hits = await search.find(Scope(), question)
        times.append(time.perf_counter() - began)
        if not hits:
            raise RuntimeError(f"nothing was found for: {question}")
    return times


@contextmanager
def _fts5(database_file: Path) -> Iterator[sqlite3.Connection]:
    """Puts the same passages into an FTS5 index."""
    with TemporaryDirectory() as scratch, closing(sqlite3.connect(f"{scratch}/fts.db")) as db:
        db.execute("ATTACH ? AS catalog", [str(database_file)])
        db.execute("CREATE VIRTUAL TABLE fts USING fts5(text, tokenize = 'porter unicode61')")
        with db:
            db.execute("INSERT INTO fts SELECT text FROM catalog.passages")
            db.execute("INSERT INTO fts (fts) VALUES ('optimize')")
        yield db


def _time_fts5(db: sqlite3.Connection, questions: Sequence[str]) -> float:
    """Returns the median time of FTS5 for the ten best passages with any word of a question."""
    times = []
    for question in questions:
        match = " OR ".join(f'"{word}"' for word in set(re.findall(r"\w+", question.lower())))
        began = time.perf_counter()
        db.execute("SELECT text FROM fts(?) ORDER BY rank LIMIT 10", [match]).fetchall()
        times.append(time.perf_counter() - began)
    return median(times)


@asynccontextmanager
async def _open(home: Home) -> AsyncIterator[tuple[Database, SearchEngine]]:
    async with (
        open_database(home.database) as db,
        Workers() as workers,
        open_search(db, home.index, workers, SearchOptions()) as search,
    ):
        yield db, search


async def grow(home: Home, corpus: Corpus, size: int) -> None:
    """Adds copies of the documents until the home holds `size` passages."""
    async with _open(home) as (db, search):
        await search.fill_vectors()
        if problem := (await search.status()).problem:
            raise RuntimeError(problem)
        total = await db.value("SELECT coalesce(max(id), 0) FROM passages")
        for number in count(await db.value("SELECT count(*) FROM contents WHERE pages")):
            if total >= size:
                break
            copy, at = divmod(number, len(corpus))
            document, passages = corpus[at]
            shifted = str.maketrans(
                ascii_uppercase, ascii_uppercase[copy:] + ascii_uppercase[:copy]
            )
            path = f"{copy}/{document.path.translate(shifted)}"
            await add_document(db, path, document.title, document.pages, passages)
            total += len(passages)
        await search.sync_keywords()
        await add_random_vectors(db, home, search)


async def add_document(
    db: Database, path: str, title: str, pages: int | None, passages: Sequence[Passage]
) -> None:
    async with db.transaction() as transaction:
        await transaction.execute(
            "INSERT INTO contents (hash, title, pages, passage_count, revision) "
            "VALUES (?, ?, ?, ?, 0)",
            path,
            title,
            pages,
            len(passages),
        )
        await transaction.execute_many(
            "INSERT INTO passages (content, ordinal, page, locator, headings, text) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [(path, p.ordinal, p.page, p.locator, "\n".join(p.headings), p.text) for p in passages],
        )
        await transaction.execute(
            "INSERT INTO documents (path, content, size, modified_ns, revision) "
            "VALUES (?1, ?1, 0, 0, 0)",
            path,
        )


async def _in_new_process(home: Home, questions: Sequence[str]) -> Run:
    """Measures in a new process. The start counts from before Python's, as a median of three."""
    runs = [await _spawn(_serve, home, asked, time.time()) for asked in ([], [], questions)]
    return replace(runs[-1], start=median(run.start for run in runs))


async def _spawn(work: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
    """Runs work in a new process, where no cache is warm, on the service's event loop."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return await asyncio.wrap_future(process.submit(_run, work, *arguments))


def _run(work: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
    return uvloop.run(work(*arguments))


async def _search_words(home: Home, questions: Sequence[str]) -> list[float]:
    async with _open(home) as (_, search):
        return await _time_searches(search, questions)


async def _serve(home: Home, questions: Sequence[str], spawned: float) -> Run:
    async with _open(home) as (db, search):
        await search.sync_keywords()
        await search.find(Scope(), "How did revenue change?")
        start = time.time() - spawned
        searches = await _time_searches(search, questions)
        updates = [await _time_update(db, search) for _ in range(UPDATES if questions else 0)]
    return Run(start, searches, updates, peak_megabytes())


def peak_megabytes() -> float:
    """Returns the most memory that this process has held, mapped files included."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


async def _time_update(db: Database, search: SearchEngine) -> float:
    code, began = f"ticket{time.time_ns()}", time.perf_counter()
    await add_document(db, f"notes/{code}.txt", "", None, [Passage(0, None, "", (), code)])
    await search.sync_keywords()
    seconds = time.perf_counter() - began
    if (await search.find(Scope(), code))[0].passage.text != code:
        raise RuntimeError("the new file was not found")
    return seconds
