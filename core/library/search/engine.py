"""The search engine: finds passages for a question, and updates its two indexes."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator, Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from core.access import Scope
from core.library.catalog import PASSAGES_BY_ID, Catalog, as_passage
from core.library.documents import Document, Hit, Passage
from core.library.search.catalog_cache import CatalogCache
from core.library.search.diversity import diversify
from core.library.search.keyword.keyword_index import KeywordIndex
from core.library.search.keyword.occurrences import (
    Candidates,
    Listing,
    candidates_for,
    list_occurrences,
)
from core.library.search.keyword.terms import keywords, terms
from core.library.search.named.mentions import Mentions
from core.library.search.named.named_documents import NamedDocument
from core.library.search.named.named_pages import end_pages, page_numbers, pages_meant
from core.library.search.options import SearchOptions
from core.library.search.question_analysis import QuestionAnalysis, RecentAnalyses, analysis_of
from core.library.search.ranking import Candidate, Ranking
from core.library.search.vector.embedding import VectorIndexer
from core.library.search.vector.encoder import Floats
from core.library.search.vector.model_download import EmbeddingModel
from core.library.search.vector.vector_search import VectorSearch
from core.library.search.versions.current_version import label_of
from core.library.search.versions.series import present_first
from core.library.search.weights import Weights
from core.library.workers import Workers
from core.store.database import Database

__all__ = ["SearchEngine", "SearchOptions", "SearchStatus", "keywords", "open_search", "terms"]

T = TypeVar("T")

SPARE = 20
"""Passages read beyond the limit, to stand in for repeats."""


@dataclass(frozen=True, slots=True)
class SearchStatus:
    """How far the vector index has come, and with which model."""

    passages: int
    vectors: int
    """Passages that no longer wait for a vector."""
    model: str
    problem: str | None
    """Why keyword search serves alone."""
    awaits_download: bool = False
    """Whether the only problem is that nobody has tried to download the model yet."""


class SearchEngine:
    """Searches the catalog by keyword, by meaning and by document name.

    Any process may search. Only the holder of the index lock may call `sync_keywords` and
    `fill_vectors`.
    """

    def __init__(
        self, db: Database, index_dir: Path, workers: Workers, options: SearchOptions
    ) -> None:
        self._db, self._options = db, options
        self._keyword_index = KeywordIndex(db, index_dir / "words", workers)
        self._model = EmbeddingModel(options.embedding_model, db, workers)
        self._vector_indexer = VectorIndexer(
            db, index_dir / "vectors", workers, options.multilingual_model
        )
        # A search is shorter than a trip to a worker. One runs at a time, so none needs a lock.
        self._thread = db.add_reader()
        self._vector_thread = ThreadPoolExecutor(1, "meaning")
        self._catalog_cache = CatalogCache(options, db.path)
        self._analyses = RecentAnalyses()
        self.weights = Weights()

    async def find(
        self,
        scope: Scope,
        question: str,
        history: Sequence[tuple[str, str]] = (),
        within: Sequence[str] = (),
        limit: int = 10,
        will_analyse: bool = False,
    ) -> list[Hit]:
        """Returns the passages in scope that fit a question best.

        `history` is the thread's roles and texts. `within` names files or folders to keep to.
        If the caller `will_analyse` the question, that is prepared on the way.
        """
        encoder = await self._model.load() if self._vector_indexer.has_begun() else None
        earlier = _earlier_questions(history)

        def search(db: sqlite3.Connection) -> tuple[list[Hit], list[NamedDocument]]:
            vectors = self._vector_indexer.vectors(encoder) if encoder else None
            vector_search = None
            if encoder and vectors:
                multilingual = self._options.multilingual_model
                vector_search = VectorSearch(encoder, vectors, multilingual, self._vector_thread)
            ranking = Ranking(
                searcher=self._keyword_index.searcher(),
                vector_search=vector_search,
                weights=self.weights,
                seen=self._catalog_cache.view(scope.without_history),
                searched=self._catalog_cache.view(scope.without_history, within),
                question=question,
                history=earlier,
            )
            best = ranking.candidates(limit + SPARE)
            if scope.history:
                everything = self._catalog_cache.view(scope, within)
                best = ranking.with_messages(best, everything, limit + SPARE)
            if will_analyse and not within:
                self._analyses.keep(
                    self._key_of(scope, question, earlier), analysis_of(ranking, question)
                )
            return self._hits(db, best, ranking.mentions(), limit), ranking.named()

        hits, named = await self._on_search_thread(search)
        if named and page_numbers(question):
            on_pages = await self.on_named_pages(scope, named[0].entry.document, question)
            hits = on_pages + [hit for hit in hits if hit not in on_pages]
        return hits[:limit]

    async def occurrences(
        self, scope: Scope, phrases: Sequence[str], within: Sequence[str], part: slice
    ) -> Listing:
        """Counts the documents in scope that hold one of the phrases, and details a part."""
        # Read before the index is opened, so that no content falls between the two.
        unindexed = [row[0] for row in await self._db.rows("SELECT content FROM word_backlog")]

        def narrow(_: sqlite3.Connection) -> tuple[list[Document], Candidates]:
            view = self._catalog_cache.view(scope, within)
            possible = candidates_for(self._keyword_index.searcher(), phrases, view.selection)
            possible |= dict.fromkeys(unindexed)
            return [one.document for content in possible for one in view.copies(content)], possible

        documents, possible = await self._on_search_thread(narrow)
        return await asyncio.to_thread(
            list_occurrences, self._db.path, documents, possible, phrases, part
        )

    async def named_pages(self, scope: Scope, document: Document, question: str) -> list[int]:
        """Returns the places in a document of the pages that a question names."""
        if not document.pages:
            return []
        pages = end_pages(question, document.pages)
        if numbers := page_numbers(question):
            pages += pages_meant(numbers, await Catalog(self._db).printed_numbers(scope, document))
        return [page for page in dict.fromkeys(pages) if 1 <= page <= document.pages]

    async def on_named_pages(self, scope: Scope, document: Document, question: str) -> list[Hit]:
        """Returns the passages of a document on the pages that a question names."""
        catalog = Catalog(self._db)
        pages = await self.named_pages(scope, document, question)
        label = await self.label(scope, document) if pages else ""
        return [
            Hit(document, passage, label)
            for page in pages
            for passage in await catalog.passages(scope, document, range(page, page + 1))
        ]

    async def named(self, scope: Scope, question: str) -> list[Document]:
        """Returns the documents that the question may name, best first, unreadable ones too."""
        return list((await self.analyse(scope, question)).named)

    async def meant(
        self, scope: Scope, question: str, history: Sequence[tuple[str, str]] = ()
    ) -> list[Document]:
        """Returns one part of `analyse`, as do the next three, which scripts may call."""
        return list((await self.analyse(scope, question, history)).meant)

    async def surely_meant(
        self, scope: Scope, question: str, history: Sequence[tuple[str, str]] = ()
    ) -> list[Document]:
        return list((await self.analyse(scope, question, history)).surely_meant)

    async def asked_about(self, scope: Scope, question: str) -> list[Document]:
        return list((await self.analyse(scope, question)).asked_about)

    async def language_to_search_in(self, scope: Scope, question: str) -> str:
        return (await self.analyse(scope, question)).language

    async def analyse(
        self, scope: Scope, question: str, history: Sequence[tuple[str, str]] = ()
    ) -> QuestionAnalysis:
        """Works out which documents a question names, and in which language to search for it.

        What `find` has prepared saves a trip to the search thread, unless the catalog has changed.
        """
        earlier = _earlier_questions(history)
        is_current = not await self._catalog_cache.is_behind(self._db)
        if (kept := self._analyses.take(self._key_of(scope, question, earlier))) and is_current:
            return kept

        def analyse(_: sqlite3.Connection) -> QuestionAnalysis:
            seen = self._catalog_cache.view(scope.without_history)
            searcher = self._keyword_index.searcher()
            ranking = Ranking(searcher, None, self.weights, seen, seen, question, earlier)
            return analysis_of(ranking, question)

        return await self._on_search_thread(analyse)

    async def uncommon(self, words: Sequence[str]) -> list[str]:
        """Returns the words that the embedding model does not know whole, or none without one."""
        encoder = await self._model.load() if words and self._vector_indexer.has_begun() else None
        return [word for word in words if encoder and encoder.count_tokens(word) > 1]

    async def label(self, scope: Scope, document: Document) -> str:
        """Returns `draft`, `archived` or `earlier version`, or "" for a current document."""

        def look_up(_: sqlite3.Connection) -> str:
            seen = self._catalog_cache.view(scope.without_history)
            entry = self._catalog_cache.entries.get(document.id)
            return label_of(seen, entry) if entry and entry in seen.entries else ""

        return await self._on_search_thread(look_up)

    async def sync_keywords(self) -> None:
        """Updates the keyword index, so that all of the catalog can be found by its words."""
        await self._keyword_index.sync()

    def discard_keywords(self) -> None:
        """Has the next sync build the keyword index anew, since it keeps removed words a while."""
        self._keyword_index.discard()

    async def guard_keywords(self) -> None:
        """Rebuilds the keyword index whenever it is damaged, until cancelled."""
        await self._keyword_index.guard()

    async def fill_vectors(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        """Embeds the passages that have no vector, downloading the model if need be.

        `on_progress` is told how many passages are done, and of how many.
        """
        if encoder := await self._model.fetch():
            await self._vector_indexer.fill(encoder, on_progress)

    async def embed(self, texts: Sequence[str]) -> Floats | None:
        """Returns a unit vector for each text, one a row, or None if no model is loaded.

        Recent vectors are kept, since each question is compared with many earlier ones.
        """
        encoder = await self._model.load()
        if not encoder:
            return None
        vectors = await asyncio.to_thread(list, map(encoder.encode_question, texts))
        return np.array(vectors, np.float32).reshape(-1, encoder.size)

    async def status(self) -> SearchStatus:
        passages = int(await self._db.value("SELECT total(passage_count) FROM contents"))
        encoder = await self._model.load()
        done = max(0, passages - await self._vector_indexer.waiting(encoder)) if encoder else 0
        problem = await self._model.problem()
        awaits_download = await self._model.awaits_download()
        return SearchStatus(passages, done, self._model.name, problem, awaits_download)

    def close(self) -> None:
        self._vector_thread.shutdown(wait=False)

    def _hits(
        self, db: sqlite3.Connection, candidates: Sequence[Candidate], asked: Mentions, limit: int
    ) -> list[Hit]:
        """Reads as many of the candidates' passages as it takes to settle the places."""
        ids = json.dumps([candidate.passage for candidate in candidates])
        with closing(db.execute(PASSAGES_BY_ID, [ids])) as rows:
            # A passage that the catalog has dropped since it was ranked has no row.
            ranked: Iterable[tuple[Candidate, Passage]] = (
                (candidates[row["key"]], as_passage(row)) for row in rows
            )
            if self.weights.outdated < 1 and not any(candidate.named for candidate in candidates):
                ranked = present_first(list(ranked), asked)
            return diversify(ranked, self.weights, limit)

    def _key_of(self, scope: Scope, question: str, earlier: tuple[str, ...]) -> Hashable:
        """Returns the key of an analysis, which holds for one scope and state of the catalog."""
        return scope.without_history.paths, question, earlier, self._catalog_cache.tick

    async def _on_search_thread(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs work on the search thread, after bringing the catalog cache up to date."""

        def update_and_work(db: sqlite3.Connection) -> T:
            self._catalog_cache.update(db)
            return work(db)

        return await self._keyword_index.despite_damage(lambda: self._thread.run(update_and_work))


def _earlier_questions(history: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(text for role, text in history if role == "user")


@asynccontextmanager
async def open_search(
    db: Database, index_dir: Path, workers: Workers, options: SearchOptions
) -> AsyncIterator[SearchEngine]:
    """Opens a search engine, which reads and writes nothing until it is used."""
    search = SearchEngine(db, index_dir, workers, options)
    try:
        yield search
    finally:
        search.close()
