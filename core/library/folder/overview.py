"""Sums up the files that a scope can get answers from."""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from core.access import Scope
from core.library.catalog import IS_FILE
from core.store.database import Queries

NEWEST = 20


@dataclass(frozen=True, slots=True)
class Overview:
    """How many documents with text there are, where they lie, and which were saved last."""

    documents: int
    folders: list[tuple[str, int]]
    """The highest folders that tell them apart, each with its count, the fullest first."""
    newest: list[str]
    """Paths, the last saved first."""


async def read_overview(db: Queries, scope: Scope) -> Overview:
    rows = await db.rows(
        "SELECT path, kept_under FROM documents JOIN contents ON hash = content "
        f"WHERE passage_count > 0 AND {IS_FILE} ORDER BY modified_ns DESC, path"
    )
    return await asyncio.to_thread(_sum_up, rows, scope)


def _sum_up(rows: Sequence[sqlite3.Row], scope: Scope) -> Overview:
    paths = [row["path"] for row in rows if scope.sees(row["path"], row["kept_under"])]
    parents = [path.split("/")[:-1] for path in paths]
    shared = takewhile(lambda level: len(set(level)) == 1, zip(*parents, strict=False))
    depth = len(list(shared)) + 1
    folders = Counter("/".join(parts[:depth]) for parts in parents if parts)
    ranked = sorted(folders.items(), key=lambda folder: (-folder[1], folder[0]))
    return Overview(len(paths), ranked, paths[:NEWEST])
