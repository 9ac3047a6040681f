"""The word index."""

import asyncio
import json
import shutil
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from tantivy import Document, Index, Occur, Query, SchemaBuilder

from core.library.search.stamps import Stamp
from core.library.search.terms import keywords, terms
from core.store.database import Database

SCHEMA = (
    SchemaBuilder()
    .add_unsigned_field("id", fast=True)
    .add_text_field("content", tokenizer_name="raw", index_option="basic")
    .add_text_field("text", tokenizer_name="whitespace", index_option="freq")
    .build()
)


class Words:
    def __init__(self, db: Database, directory: Path) -> None:
        self._db, self._directory = db, directory
        self._stamp = Stamp(db, directory, "0")

    async def catch_up(self) -> None:
        if not await self._stamp.holds():
            await self._db.execute("INSERT INTO word_backlog (content) SELECT hash FROM contents")
            shutil.rmtree(self._directory, ignore_errors=True)
            self._directory.mkdir(parents=True)
        while backlog := await self._db.rows("SELECT * FROM word_backlog ORDER BY id LIMIT 200"):
            contents = [row["content"] for row in backlog]
            rows = await self._db.rows(
                "SELECT * FROM passages WHERE content IN (SELECT value FROM json_each(?))",
                json.dumps(contents),
            )
            async with self._stamp.renewing():
                await asyncio.to_thread(self._write, contents, rows)
            await self._db.execute("DELETE FROM word_backlog WHERE id <= ?", backlog[-1]["id"])

    def _write(self, contents: Sequence[str], rows: Sequence[sqlite3.Row]) -> None:
        with Index(SCHEMA, str(self._directory)).writer(30_000_000, 1) as writer:
            for content in contents:
                writer.delete_documents_by_term("content", content)
            for row in rows:
                text = " ".join(terms(f"{row['headings']}\n{row['text']}"))
                document = Document(content=row["content"], text=text)
                document.add_unsigned("id", row["id"])
                writer.add_document(document)

    def search(self, question: str, contents: Sequence[str], limit: int) -> list[int]:
        if not (self._directory / "meta.json").exists():
            return []
        searcher = Index.open(str(self._directory)).searcher()
        query = Query.boolean_query(
            [
                (Occur.Should, Query.term_query(SCHEMA, "text", t, "freq"))
                for t in keywords(question)
            ]
        )
        among = Query.const_score_query(Query.term_set_query(SCHEMA, "content", contents), 0)
        query = Query.boolean_query([(Occur.Must, query), (Occur.Must, among)])
        found = [address for _, address in searcher.search(query, limit, count=False).hits]
        return [int(id or 0) for id in searcher.fast_field_values("id", found)]
