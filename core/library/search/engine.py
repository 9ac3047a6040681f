"""The first search that the agent is given, and the upkeep of its indexes."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from core.access import Scope
from core.library.catalog import as_passage
from core.library.documents import Document, Hit
from core.library.search.diversity import diversify
from core.library.search.keyword.keyword_index import KeywordIndex
from core.library.search.keyword.terms import keywords, terms
from core.library.search.listing import Listing
from core.library.search.options import SearchOptions
from core.library.search.ranking import Candidate, Ranking
from core.library.search.vector.embedding import Embedding
from core.library.search.vector.encoder import Floats
from core.library.search.vector.model_download import Model
from core.library.search.vector.nearest import Meaning
from core.library.search.versions.current_version import label_of
from core.library.search.weights import Weights
from core.library.workers import Workers
from core.store.database import Database

__all__ = ["SearchEngine", "SearchOptions", "SearchStatus", "keywords", "open_search", "terms"]

T = TypeVar("T")

SPARE = 20
"""Passages read beyond the limit, to stand in for repeats."""
PASSAGES = "SELECT * FROM passages WHERE id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class SearchStatus:
    passages: int
    vectors: int
    """Passages that no longer wait for a vector."""
    model: str
    problem: str | None
    """Why word search serves alone."""


class SearchEngine:
    """Any process may ask. Only the holder of the lock may call `catch_up` and `fill_vectors`."""

    def __init__(
        self, db: Database, index_dir: Path, workers: Workers, options: SearchOptions
    ) -> None:
        self._db, self._options = db, options
        self._words = KeywordIndex(db, index_dir / "words", workers)
        self._model = Model(options.embedding_model, db, workers)
        self._embedding = Embedding(db, index_dir / "vectors", workers, options.multilingual_model)
        # A search is shorter than a trip to a worker. One runs at a time, so none needs a lock.
        self._thread = ThreadPoolExecutor(1, "search")
        self._meaning_thread = ThreadPoolExecutor(1, "meaning")
        self._listing = Listing(options)
        self.weights = Weights()

    async def find(
        self,
        scope: Scope,
        question: str,
        history: Sequence[tuple[str, str]] = (),
        within: Sequence[str] = (),
        limit: int = 10,
    ) -> list[Hit]:
        """`history` is the thread's roles and texts. `within` names files or folders to keep to."""
        encoder = await self._model.at_hand() if self._embedding.has_begun() else None

        def rank() -> list[Candidate]:
            vectors = encoder and self._embedding.vectors(encoder)
            meaning = None
            if encoder and vectors:
                multilingual = self._options.multilingual_model
                meaning = Meaning(encoder, vectors, multilingual, self._meaning_thread)
            ranking = Ranking(
                searcher=self._words.searcher(),
                meaning=meaning,
                weights=self.weights,
                seen=self._listing.view(scope),
                searched=self._listing.view(scope, within),
                question=question,
                history=[text for role, text in history if role == "user"],
            )
            return ranking.candidates(limit + SPARE)

        candidates = await self._on_listing(rank)
        rows = await self._db.rows(PASSAGES, json.dumps([c.passage for c in candidates]))
        passages = {(row["content"], row["id"]): as_passage(row) for row in rows}
        found = [(c, passages.get((c.entry.document.content, c.passage))) for c in candidates]
        return diversify([(c, passage) for c, passage in found if passage], self.weights)[:limit]

    async def named(self, scope: Scope, question: str) -> list[Document]:
        """The documents that the question names, best first, unreadable ones included."""

        def recognise() -> list[Document]:
            seen = self._listing.view(scope)
            ranking = Ranking(self._words.searcher(), None, self.weights, seen, seen, question)
            return [named.entry.document for named in ranking.named()]

        return await self._on_listing(recognise)

    async def label(self, scope: Scope, document: Document) -> str:
        """`draft`, `archived`, `earlier version`, or nothing for a current document."""

        def look_up() -> str:
            seen, entry = self._listing.view(scope), self._listing.entries.get(document.id)
            return label_of(seen, entry) if entry and entry in seen.entries else ""

        return await self._on_listing(look_up)

    async def sync_keywords(self) -> None:
        """On return, all that the record held can be found by its words."""
        await self._words.sync()

    async def fill_vectors(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        """Fetches the model if need be. `on_progress` is told passages done, and of how many."""
        if encoder := await self._model.fetch():
            await self._embedding.fill(encoder, on_progress)

    async def embed(self, texts: Sequence[str]) -> Floats | None:
        """One unit vector a row, or None with no model at hand."""
        encoder = await self._model.at_hand()
        return await asyncio.to_thread(encoder.encode, texts) if encoder else None

    async def status(self) -> SearchStatus:
        passages = int(await self._db.value("SELECT total(passage_count) FROM contents"))
        encoder = await self._model.at_hand()
        done = max(0, passages - await self._embedding.waiting(encoder)) if encoder else 0
        return SearchStatus(passages, done, self._model.name, await self._model.problem())

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._meaning_thread.shutdown(wait=False)

    async def _on_listing(self, work: Callable[[], T]) -> T:
        changes = await self._listing.changes(self._db)

        def apply_and_work() -> T:
            self._listing.apply(changes)
            return work()

        return await asyncio.wrap_future(self._thread.submit(apply_and_work))


@asynccontextmanager
async def open_search(
    db: Database, index_dir: Path, workers: Workers, options: SearchOptions
) -> AsyncIterator[SearchEngine]:
    """Reads and writes nothing until it is used."""
    search = SearchEngine(db, index_dir, workers, options)
    try:
        yield search
    finally:
        search.close()
