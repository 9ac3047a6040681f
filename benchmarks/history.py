"""Measures search and memory with 200,000 messages, beside as many passages in files.

Both hold the same sentences, taken from the filings, and their vectors are random.
"""

import asyncio
import multiprocessing
import random
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.evaluation_sets import open_set, read_questions
from benchmarks.random_vectors import add_random_vectors
from benchmarks.results import Result
from benchmarks.search_speed import UPDATES, Run, add_document, peak_megabytes
from core.access import OPERATOR_SCOPE, Scope
from core.library.documents import Passage
from core.library.history.messages import ChannelMessage, IndexedChannel
from core.library.library import Library, LibraryOptions, open_library
from core.sentences import is_row, sentences
from core.store.database import open_database
from core.store.home import Home

MESSAGES = 200_000
DAYS = 80
CHANNELS = [IndexedChannel(f"slack:C{n}", "slack:T0", f"channel-{n}") for n in range(20)]
PASSAGES_IN_A_FILE = 100
PAGE = 200


async def measure(data: Path, size: int = MESSAGES) -> list[Result]:
    questions = [question.text for question in read_questions(data / "filings")]
    texts = list(islice(cycle(await _sentences(data)), size))
    runs = []
    for as_messages in (True, False):
        with TemporaryDirectory() as scratch:
            home = Home(Path(scratch))
            await _fill(home, texts, as_messages)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                job = process.submit(_run, home, questions, as_messages, time.time())
                runs.append(await asyncio.wrap_future(job))
    return _compare(size, *runs)


def _compare(size: int, messages: Run, files: Run) -> list[Result]:
    def ratio(work: str, ours: float, base: float, unit: str, most: int) -> Result:
        baseline = f"{base:.1f} {unit} with as many passages, ratio {ours / base:.1f}"
        work = f"{work}, with {size:,} messages"
        return Result(work, f"{ours:.1f} {unit}", baseline, str(most), ours <= most * base)

    def timed(work: str, ours: float, base: float) -> Result:
        return ratio(work, 1000 * ours, 1000 * base, "ms", 3)

    return [
        timed("Hybrid search, median", median(messages.searches), median(files.searches)),
        timed("Hybrid search, p95", *(quantiles(r.searches, n=20)[-1] for r in (messages, files))),
        timed("From starting a process to its first hits", messages.start, files.start),
        timed(
            "From storing one more to finding it", *(median(r.updates) for r in (messages, files))
        ),
        ratio("Peak memory of the searching process", messages.megabytes, files.megabytes, "MB", 2),
    ]


async def _sentences(data: Path) -> list[str]:
    async with open_set(data / "filings", vectors=False) as filings:
        catalog = filings.catalog
        texts = [
            passage.text
            for document in await catalog.documents(Scope())
            for passage in await catalog.passages(Scope(), document)
        ]
    found = (text[start:end] for text in texts for start, end in sentences(text))
    return [sentence for sentence in found if 20 <= len(sentence) <= 400 and not is_row(sentence)]


@asynccontextmanager
async def _open(home: Home) -> AsyncIterator[Library]:
    async with (
        open_database(home.database) as db,
        open_library(home.root / "folder", home, db, LibraryOptions()) as library,
    ):
        yield library


async def _fill(home: Home, texts: Sequence[str], as_messages: bool) -> None:
    async with _open(home) as library:
        await _add_file(library, "first.txt", ["Revenue is what a company earns."])
        await library.search.fill_vectors()
        if as_messages:
            for channel in CHANNELS:
                await library.history.set_channel(channel)
            messages = _conversations(texts)
            while page := list(islice(messages, PAGE)):
                await library.history.put(page)
        else:
            for start in range(0, len(texts), PASSAGES_IN_A_FILE):
                await _add_file(library, f"{start}.txt", texts[start : start + PASSAGES_IN_A_FILE])
        await library.search.sync_keywords()
        await add_random_vectors(library.db, home, library.search)


def _conversations(texts: Sequence[str]) -> Iterator[ChannelMessage]:
    """Yields bursts of 1 to 15 messages, each in some channel. Half of them are threads."""
    chance = random.Random(0)
    began, number = time.time() - DAYS * 86400, 0
    while number < len(texts):
        channel, is_thread = chance.choice(CHANNELS).id, chance.random() < 0.5
        thread = str(number) if is_thread else None
        sent_at = began + DAYS * 86400 * number / len(texts)
        for text in texts[number : number + chance.randint(1, 15)]:
            person = chance.randrange(200)
            yield ChannelMessage(
                channel, str(number), thread, f"slack:U{person}", f"Person {person}", text, sent_at
            )
            number, sent_at = number + 1, sent_at + 10


async def _add_file(library: Library, path: str, texts: Sequence[str]) -> None:
    passages = [Passage(ordinal, None, "", (), text) for ordinal, text in enumerate(texts)]
    await add_document(library.db, path, "", None, passages)


def _run(home: Home, questions: Sequence[str], as_messages: bool, spawned: float) -> Run:
    return asyncio.run(_serve(home, questions, as_messages, spawned))


async def _serve(home: Home, questions: Sequence[str], as_messages: bool, spawned: float) -> Run:
    scope = OPERATOR_SCOPE if as_messages else Scope()
    async with _open(home) as library:
        await library.search.find(scope, "How did revenue change?")
        start, searches = time.time() - spawned, []
        for question in questions:
            began = time.perf_counter()
            if not await library.search.find(scope, question):
                raise RuntimeError(f"nothing was found for: {question}")
            searches.append(time.perf_counter() - began)
        updates = [await _time_update(library, scope, as_messages) for _ in range(UPDATES)]
    return Run(start, searches, updates, peak_megabytes())


async def _time_update(library: Library, scope: Scope, as_messages: bool) -> float:
    code, began = f"ticket{time.time_ns()}", time.perf_counter()
    if as_messages:
        message = ChannelMessage(CHANNELS[0].id, code, None, "slack:U0", "Ann", code, time.time())
        await library.history.put([message])
    else:
        await _add_file(library, f"{code}.txt", [code])
    await library.search.sync_keywords()
    if code not in [hit.passage.text for hit in await library.search.find(scope, code)]:
        raise RuntimeError("what was just stored was not found")
    return time.perf_counter() - began
