"""The first search that the agent is given, and the upkeep of its indexes."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from core.access import Scope, is_under
from core.library.documents import Document, Hit
from core.library.search.terms import keywords, terms
from core.library.search.words import Words
from core.library.shelf import Shelf, as_passage
from core.options import Options
from core.store.database import Database

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from core.library.workers import Workers

__all__ = ["Search", "SearchOptions", "SearchStatus", "keywords", "open_search", "terms"]


class SearchOptions(Options):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """An ONNX model on the Hugging Face hub, or a folder that holds one. Empty means words only."""
    authoritative: list[str] = []  # noqa: RUF012
    """Folders whose documents rank first and never count as old, such as ["policies"]."""
    archived: list[str] = []  # noqa: RUF012
    """Folders whose documents rank last and are labelled as archived."""


@dataclass(frozen=True, slots=True)
class SearchStatus:
    passages: int
    vectors: int
    """Passages that no longer wait for a vector."""
    model: str
    problem: str | None
    """Why word search serves alone."""


class Search:
    def __init__(self, db: Database, index_dir: Path, options: SearchOptions) -> None:
        self._db, self._options = db, options
        self._words = Words(db, index_dir / "words")
        self._catching_up = asyncio.Lock()

    async def find(
        self,
        scope: Scope,
        question: str,
        history: Sequence[tuple[str, str]] = (),
        within: Sequence[str] = (),
        limit: int = 10,
    ) -> list[Hit]:
        seen = {
            document.content: document
            for document in await Shelf(self._db).documents(scope)
            if not within or any(is_under(document.path, top) for top in within)
        }
        ids = self._words.search(question, list(seen), limit)
        rows = await self._db.rows(
            "SELECT p.* FROM json_each(?) j JOIN passages p ON p.id = j.value ORDER BY j.key",
            str(ids),
        )
        return [Hit(seen[row["content"]], as_passage(row)) for row in rows]

    async def named(self, scope: Scope, question: str) -> list[Document]:
        """The documents that the question names, best first, unreadable ones included."""
        asked = set(terms(question))
        documents = await Shelf(self._db).documents(scope)
        return [d for d in documents if set(terms(Path(d.path).stem)) <= asked]

    async def label(self, scope: Scope, document: Document) -> str:
        """`draft`, `archived`, `earlier version`, or nothing for a current document."""
        archived = any(is_under(document.path, top) for top in self._options.archived)
        return "archived" if archived else ""

    async def catch_up(self) -> None:
        async with self._catching_up:
            await self._words.catch_up()

    async def fill_vectors(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        """`on_progress` is told how many passages are done, and of how many."""

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32] | None":
        """One unit vector a row, or None with no model at hand."""
        return None

    async def status(self) -> SearchStatus:
        passages = await self._db.value("SELECT count(*) FROM passages")
        return SearchStatus(passages, 0, self._options.embedding_model, "no embedding model")


@asynccontextmanager
async def open_search(
    db: Database, index_dir: Path, workers: "Workers", options: SearchOptions
) -> AsyncIterator[Search]:
    yield Search(db, index_dir, options)
