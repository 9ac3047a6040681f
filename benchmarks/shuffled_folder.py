"""Builds a large folder: text files of the filings' passages, shuffled, with random vectors."""

import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.evaluation_sets import open_set
from benchmarks.random_vectors import add_random_vectors
from core.library.library import LibraryOptions, open_library
from core.store.database import open_database
from core.store.home import Home

PASSAGES_A_FILE = 200


async def passages_of(data: Path) -> list[str]:
    """Returns the text of every passage in the filings."""
    async with open_set(data / "filings", vectors=False) as library:
        return [row[0] for row in await library.db.rows("SELECT text FROM passages")]


async def grow(folder: Path, home: Home, texts: Sequence[str], size: int) -> None:
    """Adds and indexes files until the catalog holds at least `size` passages."""
    folder.mkdir(exist_ok=True)
    home.root.mkdir(exist_ok=True)
    async with (
        open_database(home.database) as db,
        open_library(folder, home, db, LibraryOptions()) as library,
    ):
        (folder / "first.txt").write_text(texts[0])
        await library.indexer.sync()
        await library.search.fill_vectors()
        while missing := max(size - await db.value("SELECT count(*) FROM passages"), 0):
            first = await db.value("SELECT count(*) FROM documents")
            for number in range(first, first + missing // PASSAGES_A_FILE + 1):
                file = folder / f"team{number % 50}" / f"report-{number:x}.txt"
                file.parent.mkdir(exist_ok=True)
                file.write_text("\n\n".join(random.Random(number).sample(texts, PASSAGES_A_FILE)))
            await library.indexer.sync()
        await add_random_vectors(db, home, library.search)
