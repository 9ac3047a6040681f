"""Builds the keyword index on disk, and keeps it in line with the catalog."""

import asyncio
import re
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from tantivy import Document, Index, SchemaBuilder, Searcher

from core.library.search.index_fingerprint import IndexFingerprint
from core.library.search.indexed_text import in_context
from core.library.search.keyword.languages import ENGLISH, language_of
from core.library.search.keyword.name_tokens import name_tokens
from core.library.search.keyword.terms import grams, indexed, words
from core.library.workers import Workers
from core.store.database import Database

FORMAT = "1"
"""Change this with the schema or the terms, so that the index is built again."""
SCHEMA = (
    SchemaBuilder()
    .add_unsigned_field("id", fast=True, indexed=True)
    .add_text_field("content", tokenizer_name="raw", index_option="basic")
    .add_text_field("text", tokenizer_name="whitespace", index_option="position")
    # Apart from the text, or BM25 would take a table for a long passage and rank it low.
    .add_text_field("figures", tokenizer_name="whitespace", index_option="position")
    .add_text_field("grams", tokenizer_name="whitespace", index_option="freq")
    # Only a document's first passage has these two.
    .add_text_field("language", tokenizer_name="raw", index_option="basic")
    .add_text_field("first_page", tokenizer_name="whitespace", index_option="basic")
    .build()
)
BATCH = 500
BATCH_SECONDS = 3600
HEAP_BYTES = 60_000_000
SAMPLE = 8
FIRST_PAGE = 1000
FIGURE_CELL = re.compile(r"\|(?:[^\w|\n]|\d)*+(?=\||$)", re.MULTILINE)


class KeywordIndex:
    """A Tantivy index of all passages, which one process writes and any may search."""

    def __init__(self, db: Database, directory: Path, workers: Workers) -> None:
        self._db, self._directory, self._workers = db, directory, workers
        self._fingerprint = IndexFingerprint(db, directory, FORMAT)
        self._writing = asyncio.Lock()
        self._checked = False
        self._opened: tuple[tuple[int, int], Searcher] | None = None

    def searcher(self) -> Searcher | None:
        """Returns a searcher on the last commit of whichever process writes, or None.

        While the index is being rebuilt, it returns the one from before.
        """
        with suppress(OSError, ValueError):
            meta = (self._directory / "meta.json").stat()
            commit = (meta.st_ino, meta.st_mtime_ns)
            if self._opened is None or self._opened[0] != commit:
                self._opened = (commit, _open(self._directory))
        return self._opened[1] if self._opened else None

    async def sync(self) -> None:
        """Indexes the contents that have changed, or all of them if the index is not sound."""
        async with self._writing:
            if not await self._is_sound():
                await self._reset()
            while backlog := await self._db.rows(
                "SELECT * FROM word_backlog ORDER BY id LIMIT ?", BATCH
            ):
                database_file = await self._db.value("SELECT file FROM pragma_database_list")
                contents = list(dict.fromkeys(row["content"] for row in backlog))
                async with self._fingerprint.renewing():
                    await self._workers.run_for_folder(
                        write, self._directory, Path(database_file), contents, seconds=BATCH_SECONDS
                    )
                await self._db.execute("DELETE FROM word_backlog WHERE id <= ?", backlog[-1]["id"])

    async def _is_sound(self) -> bool:
        if not await self._fingerprint.holds():
            return False
        try:
            if not self._checked:
                await asyncio.to_thread(_open, self._directory)
        except (OSError, ValueError):
            return False
        self._checked = True
        return True

    async def _reset(self) -> None:
        self._fingerprint.void()
        await self._db.execute(
            "INSERT INTO word_backlog (content) "
            "SELECT hash FROM contents EXCEPT SELECT content FROM word_backlog"
        )
        await asyncio.to_thread(shutil.rmtree, self._directory, ignore_errors=True)
        self._directory.mkdir(parents=True, exist_ok=True)


def _open(directory: Path) -> Searcher:
    index = Index.open(str(directory))
    index.config_reader("manual")
    return index.searcher()


def write(directory: Path, database_file: Path, contents: Sequence[str]) -> None:
    """Replaces the passages of some contents in the index. It runs in a worker.

    It reads the database itself, so that a huge file never sits in memory.
    """
    index = Index(SCHEMA, str(directory))
    index.config_reader("manual")
    with (
        closing(sqlite3.connect(f"{database_file.as_uri()}?mode=ro", uri=True)) as db,
        index.writer(HEAP_BYTES, 1) as writer,
    ):
        db.row_factory = sqlite3.Row
        for content in contents:
            writer.delete_documents_by_term("content", content)
            for entry in _entries(db, content):
                writer.add_document(entry)


def _entries(db: sqlite3.Connection, content: str) -> Iterator[Document]:
    """Yields an index entry for each passage of a content."""
    rows = db.execute(
        "SELECT p.*, c.title FROM passages p JOIN contents c ON c.hash = p.content "
        "WHERE p.content = ? ORDER BY p.ordinal",
        [content],
    )
    opening = list(islice(rows, SAMPLE))
    language = language_of(words(" ".join(row["text"][:FIRST_PAGE] for row in opening)))
    for row in chain(opening, rows):
        text = in_context(row["title"], row["headings"], row["text"])
        entry = Document()
        entry.add_unsigned("id", row["id"])
        entry.add_text("content", content)
        entry.add_text("text", indexed(FIGURE_CELL.sub(" ", text), language))
        entry.add_text("figures", indexed(" ".join(FIGURE_CELL.findall(text)), language))
        if language != ENGLISH:
            entry.add_text("grams", " ".join(chain.from_iterable(map(grams, words(text)))))
        if row is opening[0]:
            entry.add_text("language", language)
            entry.add_text("first_page", " ".join(name_tokens(_first_page(opening))))
        yield entry


def _first_page(opening: Sequence[sqlite3.Row]) -> str:
    """Returns the text by which a document may be named: its title and first page.

    With no pages it is the title or first heading: a web page opens with its subject, not a cover.
    """
    first = opening[0]
    if first["page"] is None:
        return str(first["title"] or first["headings"].partition("\n")[0])
    text = "\n".join(row["text"] for row in opening if row["page"] == first["page"])
    return f"{first['title']}\n{text}"[:FIRST_PAGE]
