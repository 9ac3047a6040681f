"""Opens an evaluation set as a library, and reads its questions."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from core.library.library import Library, LibraryOptions, open_library
from core.store.database import open_database
from core.store.home import Home

HOMES = "THREADLORE_BENCHMARK_HOMES"
"""A folder in which to keep each set's index, since embedding the filings takes many minutes."""


@dataclass(frozen=True, slots=True)
class EvaluationQuestion:
    """A question of an evaluation set, with the files and pages that answer it."""

    text: str
    history: list[tuple[str, str]]
    files: list[str]
    pages: list[int]


def read_questions(evaluation_set: Path) -> list[EvaluationQuestion]:
    """Reads the set's answerable questions."""
    lines = (evaluation_set / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        EvaluationQuestion(
            text=row["question"],
            history=[(turn["role"], turn["text"]) for turn in row["history"]],
            files=row["files"],
            pages=row.get("pages", []),
        )
        for row in map(json.loads, lines)
        if row["answerable"]
    ]


@asynccontextmanager
async def open_set(evaluation_set: Path, vectors: bool = True) -> AsyncIterator[Library]:
    """Indexes a set with the default settings. The catalog is new; only vectors are reused."""
    with TemporaryDirectory() as scratch:
        home = Home(Path(scratch))
        if vectors and os.environ.get(HOMES):
            kept = Path(os.environ[HOMES]).resolve() / evaluation_set.name
            kept.mkdir(parents=True, exist_ok=True)
            home.index.mkdir()
            (home.index / "vectors").symlink_to(kept)
        async with (
            open_database(home.database) as db,
            open_library(evaluation_set / "docs", home, db, LibraryOptions()) as library,
        ):
            await library.indexer.sync()
            if vectors:
                await library.search.fill_vectors()
            yield library
