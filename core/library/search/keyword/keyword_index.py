"""Builds the keyword index on disk, and keeps it in line with the catalog."""

import asyncio
import json
import re
import shutil
import sqlite3
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import structlog
from tantivy import Document, Index, SchemaBuilder, Searcher

from core import supervision
from core.library.search.index_fingerprint import IndexFingerprint
from core.library.search.indexed_text import in_context
from core.library.search.keyword.checksums import Checksums
from core.library.search.keyword.languages import ENGLISH, language_of
from core.library.search.keyword.name_tokens import name_tokens
from core.library.search.keyword.terms import grams, indexed, words
from core.library.workers import Workers
from core.store.database import Database

T = TypeVar("T")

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
SLICE = 2000
"""The most passages in one commit of a running service, and so all that an edit waits behind."""
EVERY_PASSAGE = range(2**62)
CHECK_SECONDS = 5
BATCH_SECONDS = 3600
HEAP_BYTES = 60_000_000
SAMPLE = 8
FIRST_PAGE = 1000
FIGURE_CELL = re.compile(r"\|(?:[^\w|\n]|\d)*+(?=\||$)", re.MULTILINE)
BACKLOG = """
    SELECT b.content, max(b.id) AS id, coalesce(c.passage_count, 0) AS passages
    FROM word_backlog b LEFT JOIN contents c ON c.hash = b.content
    GROUP BY b.content ORDER BY passages > ?, id DESC LIMIT ?
"""
"""What waits to be indexed: the latest change first, and large contents last."""

log = structlog.get_logger()


class KeywordIndex:
    """A Tantivy index of all passages, which one process writes and any may search."""

    def __init__(self, db: Database, directory: Path, workers: Workers) -> None:
        self._db, self._directory, self._workers = db, directory, workers
        self._fingerprint = IndexFingerprint(db, directory, FORMAT)
        self._commit_file = directory / "meta.json"
        self._writing = asyncio.Lock()
        self._checksums = Checksums(directory)
        self._is_guarded = False
        self._is_rebuilding = False
        self._begun: dict[int, int] = {}
        """How many passages of a large content are written, by its id in the backlog."""
        self._opened: tuple[tuple[int, int], Searcher] | None = None

    def searcher(self) -> Searcher | None:
        """Returns a searcher on the last commit of whichever process writes, or None.

        While the index is being rebuilt, it returns the one from before.
        """
        with suppress(OSError, ValueError):
            meta = self._commit_file.stat()
            commit = (meta.st_ino, meta.st_mtime_ns)
            if self._opened is None or self._opened[0] != commit:
                self._opened = (commit, _open(self._directory))
        return self._opened[1] if self._opened else None

    async def sync(self) -> None:
        """Indexes the contents that have changed, or all of them if the index is not sound."""
        async with self._writing:
            if not await self._is_sound():
                await self._reset()
            while backlog := await self._db.rows(BACKLOG, SLICE, BATCH):
                await self._commit(backlog)
            self._is_rebuilding = False

    def discard(self) -> None:
        """Marks the index as invalid. Any process may do this."""
        self._fingerprint.void()

    async def guard(self) -> None:
        """Rebuilds the index whenever it is damaged, until cancelled. Needs the index lock."""
        self._is_guarded = True
        try:
            await supervision.repeat("updating the keyword index", self.sync, CHECK_SECONDS)
        finally:
            self._is_guarded = False

    async def despite_damage(self, search: Callable[[], Awaitable[T]]) -> T:
        """Runs a search. Under `guard`, one that meets damage runs again after the rebuild."""
        if not self._is_guarded:
            return await search()
        try:
            found = await search()
            if not self._is_rebuilding:
                return found
        except BaseException as error:
            if supervision.is_stop(error):
                raise
            self._checksums.forget()
        await self.sync()
        return await search()

    async def _commit(self, backlog: Sequence[sqlite3.Row]) -> None:
        """Writes the head of the backlog: several whole contents, or a slice of a large one."""
        room = SLICE if self._is_guarded else len(EVERY_PASSAGE)
        first, *others = backlog
        start = self._begun.get(first["id"], 0)
        ordinals, taken = range(start, start + room), [first]
        room -= first["passages"]
        for row in others:
            room -= row["passages"]
            if start or room < 0:
                break
            taken.append(row)
        contents = [row["content"] for row in taken]
        # After a failure nobody knows what was written, so the content starts again.
        self._begun.pop(first["id"], None)
        async with self._fingerprint.renewing():
            await self._workers.run_for_folder(
                write, self._directory, self._db.path, contents, ordinals, seconds=BATCH_SECONDS
            )
        if ordinals.stop < first["passages"]:
            self._begun[first["id"]] = ordinals.stop
            return
        await self._db.execute(
            "DELETE FROM word_backlog WHERE id <= ? "
            "AND content IN (SELECT value FROM json_each(?))",
            max(row["id"] for row in taken),
            json.dumps(contents),
        )

    async def _is_sound(self) -> bool:
        if not await self._fingerprint.holds():
            return False
        if await asyncio.to_thread(self._is_whole):
            return True
        log.warning("keyword_index_damaged", fix="none needed: it is being rebuilt")
        return False

    def _is_whole(self) -> bool:
        if not self._checksums.hold():
            return False
        try:
            Index.open(str(self._directory))
        except ValueError:
            return False
        return True

    async def _reset(self) -> None:
        self._is_rebuilding = True
        self._begun.clear()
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


def write(
    directory: Path, database_file: Path, contents: Sequence[str], ordinals: range = EVERY_PASSAGE
) -> None:
    """Replaces the passages of some contents in the index. It runs in a worker.

    It reads the database itself, so that a huge file never sits in memory. `ordinals` that do not
    start at 0 add to what an earlier call wrote.
    """
    index = Index(SCHEMA, str(directory))
    index.config_reader("manual")
    with (
        closing(sqlite3.connect(f"{database_file.as_uri()}?mode=ro", uri=True)) as db,
        index.writer(HEAP_BYTES, 1) as writer,
    ):
        db.row_factory = sqlite3.Row
        for content in contents:
            if not ordinals.start:
                writer.delete_documents_by_term("content", content)
            for entry in _entries(db, content, ordinals):
                writer.add_document(entry)


def _entries(db: sqlite3.Connection, content: str, ordinals: range) -> Iterator[Document]:
    """Yields an index entry for each of these passages of a content."""
    rows = db.execute(
        "SELECT p.*, c.title FROM passages p JOIN contents c ON c.hash = p.content "
        "WHERE p.content = ? ORDER BY p.ordinal",
        [content],
    )
    opening = list(islice(rows, SAMPLE))
    language = language_of(words(" ".join(row["text"][:FIRST_PAGE] for row in opening)))
    for row in islice(chain(opening, rows), ordinals.start, ordinals.stop):
        text = in_context(row["title"], row["headings"], row["text"], row["description"])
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
