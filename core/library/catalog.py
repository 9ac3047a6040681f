"""Reads the catalog: the documents and passages in the database."""

import asyncio
import datetime
import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from core.access import HISTORY, Scope, history_path
from core.library import packed_passages
from core.library.documents import MESSAGE_CONTENT, Document, Evidence, Hit, Passage, Section
from core.library.message_numbers import number_of
from core.library.name_lookup import meant_by
from core.library.packed_passages import PackedPassages
from core.library.picture_marks import pictures_in
from core.library.quote_matching import holder_of
from core.library.sources import Sources
from core.store.database import Queries
from core.store.state import get_state, set_state

REVISION = "folder.revision"
FILES_REVISION = "folder.files_revision"
OPENING = 80
IS_FILE = f"(path < '{HISTORY}/' OR path >= '{HISTORY}0')"
"""Leaves channel history out of a query. "0" is the character after "/"."""
DOCUMENTS = """
    SELECT d.*, c.title, c.date, c.date_is_stated, c.pages, c.problem
    FROM documents d JOIN contents c ON c.hash = d.content
"""

ALL_PASSAGES = "SELECT * FROM passages WHERE content = ? ORDER BY ordinal"
PASSAGES_BY_ID = "SELECT j.key, p.* FROM json_each(?) j CROSS JOIN passages p ON p.id = j.value"
"""They come in the order of the ids, and `key` is the position among those."""
PASSAGES_AT = """
    SELECT j.key AS position, d.*, c.title, c.date, c.date_is_stated, c.pages, c.problem,
        p.ordinal, p.page, p.locator, p.headings, p.text, p.is_provisional, p.description, p.link
    FROM json_each(?) j
    CROSS JOIN documents d ON d.id = json_extract(j.value, '$[0]')
    CROSS JOIN contents c ON c.hash = d.content
    CROSS JOIN passages p ON p.content = d.content AND p.ordinal = json_extract(j.value, '$[1]')
"""


@dataclass(frozen=True, slots=True)
class ContentRevision:
    """One reading of a content. A new parser or OCR gives the same content a new revision."""

    content: str
    revision: int
    is_provisional: bool = False
    """Some of its pages wait for the second pass."""


@dataclass(frozen=True, slots=True)
class Extent:
    """The catalog's latest change and newest document at one moment."""

    last_change: int
    last_document: int


class Catalog:
    """Looks up documents and passages. What lies outside the given scope is left out."""

    def __init__(self, db: Queries, sources: Sources | None = None) -> None:
        """Reads from `db`. Without `sources`, no link names a document."""
        self._db, self._sources = db, sources

    async def revision(self) -> int:
        """Return the catalog's revision, which grows in the transaction that stores any change."""
        return int(await get_state(self._db, REVISION, 0))

    async def files_revision(self) -> int:
        """Return the last revision in which a file changed. Messages leave it as it is."""
        return int(await get_state(self._db, FILES_REVISION, 0))

    async def extent(self) -> Extent:
        """Note how far the catalog has come, for `has_only_grown`."""
        # The changes keep the id of a document that is gone, so neither number ever falls.
        [row] = await self._db.rows(
            "SELECT (SELECT coalesce(max(tick), 0) FROM document_changes), "
            "(SELECT coalesce(max(document), 0) FROM document_changes)"
        )
        return Extent(*row)

    async def has_only_grown(self, since: Extent) -> bool:
        """Tell whether all the documents of an earlier time are still just as they were."""
        sql = "SELECT 1 FROM document_changes WHERE tick > ? AND +document <= ? LIMIT 1"
        return await self._db.row(sql, since.last_change, since.last_document) is None

    async def documents(self, scope: Scope) -> list[Document]:
        """Return the files. Channel history is found by search, and is in no list."""
        return await self._documents(scope, f"WHERE {IS_FILE} ORDER BY d.path")

    async def document(self, scope: Scope, path: str) -> Document | None:
        found = await self._documents(scope, "WHERE d.path = ?", path)
        return found[0] if found else None

    async def documents_by_id(self, scope: Scope, ids: Sequence[int]) -> list[Document]:
        where = "WHERE d.id IN (SELECT value FROM json_each(?))"
        return await self._documents(scope, where, str(list(ids)))

    async def kept(self, scope: Scope) -> list[Document]:
        """Return the documents that have left a restricted path and wait to be released."""
        return await self._documents(scope, "WHERE d.kept_under IS NOT NULL ORDER BY d.path")

    async def passages(
        self, scope: Scope, document: Document, pages: range | None = None
    ) -> list[Passage]:
        """Return a document's passages in order: all of them, or those on these pages.

        For what may be a long run, use `whole`.
        """
        if not scope.sees(document.path, document.kept_under):
            return []
        return list(map(as_passage, await self._passage_rows(document.content, pages)))

    async def whole(
        self, scope: Scope, document: Document, pages: range | None = None
    ) -> PackedPassages:
        """Return the same, packed, since there can be a hundred thousand."""
        if not scope.sees(document.path, document.kept_under):
            return PackedPassages()
        return await self.whole_content(document.content, pages)

    async def whole_content(self, content: str, pages: range | None = None) -> PackedPassages:
        """Return the same for a content. Pass only that of a document that is in scope."""
        whole, size = PackedPassages(), packed_passages.BATCH
        # Many short reads, since a long one would keep a reader from all other questions.
        first = rows = await self._passage_rows(content, pages, limit=size)
        while len(rows) == size:
            await asyncio.to_thread(whole.add_batch, map(as_passage, rows))
            rows = await self._passage_rows(content, pages, rows[-1]["ordinal"] + 1, size)
        # A new reading of the content gives its passages new ids.
        if whole and not await self._db.row("SELECT 1 FROM passages WHERE id = ?", first[0]["id"]):
            return await self.whole_content(content, pages)
        if rows:
            whole.add_batch(map(as_passage, rows))
        return whole

    async def opening(self, scope: Scope, document: Document, count: int) -> list[Passage]:
        """Return a document's first passages."""
        if not scope.sees(document.path, document.kept_under):
            return []
        return await self.passages_of_content(document.content, range(count))

    async def text_bytes(self, documents: Sequence[Document]) -> int:
        """Return the size of the documents' text. Pass only documents that are in scope."""
        sql = (
            "SELECT total(length(CAST(text AS BLOB))) FROM json_each(?) j "
            "CROSS JOIN passages ON content = j.value"
        )
        return int(await self._db.value(sql, json.dumps([d.content for d in documents])))

    async def printed_numbers(self, scope: Scope, document: Document) -> dict[int, str]:
        """Return the number printed on each page that has one, such as `17`, `iv` or `F-3`."""
        if not scope.sees(document.path, document.kept_under):
            return {}
        return (await self.printed_numbers_of([document.content])).get(document.content, {})

    async def printed_numbers_of(self, contents: Collection[str]) -> dict[str, dict[int, str]]:
        """Return the same for each content. Pass only those of documents that are in scope."""
        rows = await self._db.rows(
            "SELECT hash, printed_numbers FROM json_each(?) CROSS JOIN contents ON hash = value",
            json.dumps(list(contents)),
        )
        return {
            content: {int(page): number for page, number in json.loads(numbers or "{}").items()}
            for content, numbers in rows
        }

    async def linked(self, scope: Scope, url: str) -> Document | None:
        """Return the document that a pasted link names."""
        for path in self._sources.paths_named_by(url) if self._sources else ():
            if document := await self.document(scope, path.encode(errors="replace").decode()):
                return document
        return None

    async def find(self, scope: Scope, name: str) -> list[Document]:
        """Return the documents meant by a loosely written path, name, title, folder or link."""
        if exact := await self.document(scope, name.encode(errors="replace").decode()):
            return [exact]
        if linked := await self.linked(scope, name.strip(" <>")):
            return [linked]
        return await asyncio.to_thread(meant_by, name, await self.documents(scope))

    async def outline(self, scope: Scope, document: Document) -> list[Section]:
        """Divide a document into sections by its headings, or by page where it has none."""
        return await asyncio.to_thread(sections_of, await self.whole(scope, document))

    async def locate(self, scope: Scope, evidence: Evidence) -> Hit | None:
        """Find where evidence stands now. Return None if it changed, went or is out of scope.

        A copy stands in for a document that is gone, but not for one that was edited.
        """
        if evidence.is_message:
            return await self._locate_message(scope, evidence)
        documents = await self.documents_by_id(scope, [evidence.document])
        if not documents:
            where = "WHERE d.content = ? ORDER BY d.id"
            documents = await self._documents(scope, where, evidence.content)
        if not documents:
            return None
        document = documents[0]
        if document.content == evidence.content:
            row = await self._db.row(
                "SELECT * FROM passages WHERE content = ? AND ordinal = ? AND instr(text, ?)",
                document.content,
                evidence.ordinal,
                evidence.quote,
            )
            if row:
                return Hit(document, as_passage(row))
            if not evidence.quote:
                # A photo can be evidence, though it has no passage.
                return Hit(document, Passage(evidence.ordinal, None, "", (), ""))
        elif not evidence.quote:
            return None
        passages = await self.whole(scope, document)
        passage = await asyncio.to_thread(holder_of, evidence.quote, passages, evidence.ordinal)
        return Hit(document, passage) if passage else None

    async def locate_unmoved(
        self, scope: Scope, evidence: Sequence[Evidence]
    ) -> dict[Evidence, Hit]:
        """Find, in one query, all the evidence that still stands exactly where it stood."""
        if not evidence:
            return {}
        places = json.dumps([(one.document, one.ordinal) for one in evidence])
        found = {}
        for row in await self._db.rows(PASSAGES_AT, places):
            one = evidence[row["position"]]
            stands = row["content"] == one.content and one.quote in row["text"]
            if stands and scope.sees(row["path"], row["kept_under"]):
                found[one] = Hit(as_document(row), as_passage(row))
        return found

    async def passages_of_content(self, content: str, ordinals: range) -> list[Passage]:
        """Return a run of passages. Pass only the content of a document that is in scope."""
        rows = await self._db.rows(
            "SELECT * FROM passages WHERE content = ? AND ordinal >= ? AND ordinal < ? "
            "ORDER BY ordinal",
            content,
            ordinals.start,
            ordinals.stop,
        )
        return [as_passage(row) for row in rows]

    async def content_revisions(self, contents: Collection[str]) -> dict[str, int]:
        """Return the revision in which each content was last read. Those gone are left out."""
        sql = "SELECT hash, revision FROM contents WHERE hash IN (SELECT value FROM json_each(?))"
        rows = await self._db.rows(sql, json.dumps(list(contents)))
        return {row["hash"]: row["revision"] for row in rows}

    async def present_contents(
        self, earlier: Collection[tuple[int, str]]
    ) -> dict[tuple[int, str], ContentRevision]:
        """For each document id and the content that it once had, return the content it has now.

        If the document is gone, that is its earlier content as long as a copy holds it. Otherwise
        the pair is left out.
        """
        pairs = list(earlier)
        rows = await self._db.rows(
            "SELECT j.key AS position, c.hash, c.revision, EXISTS ("
            "SELECT 1 FROM page_layouts WHERE content = c.hash AND is_waiting) AS waits "
            "FROM json_each(?) j "
            "LEFT JOIN documents d ON d.id = json_extract(j.value, '$[0]') "
            "CROSS JOIN contents c ON c.hash = coalesce(d.content, json_extract(j.value, '$[1]'))",
            json.dumps(pairs),
        )
        return {
            pairs[row["position"]]: ContentRevision(
                row["hash"], row["revision"], bool(row["waits"])
            )
            for row in rows
        }

    async def fingerprints(self, ids: Collection[int]) -> dict[int, str]:
        """Return for each document a value that changes with its text, path or restriction."""
        rows = await self._db.rows(
            "SELECT d.id, json_array(d.id, d.revision, c.revision, d.path, d.kept_under) AS state "
            "FROM documents d JOIN contents c ON c.hash = d.content "
            "WHERE d.id IN (SELECT value FROM json_each(?))",
            json.dumps(list(ids)),
        )
        return {row["id"]: row["state"] for row in rows}

    async def copies_by_content(self, without: Collection[str]) -> list[list[int]]:
        """Return the ids of the documents that share each content with text, bar those named.

        The most recently read come first, and those that still wait for OCR last.
        """
        rows = await self._db.rows(
            "SELECT json_group_array(id) AS ids FROM documents JOIN contents c ON hash = content "
            "WHERE passage_count > 0 AND hash NOT IN (SELECT value FROM json_each(?)) "
            f"AND {IS_FILE} GROUP BY hash ORDER BY scans > 0, c.revision DESC",
            json.dumps(list(without)),
        )
        return [json.loads(row["ids"]) for row in rows]

    async def has_unindexed_changes(self) -> bool:
        """Tell whether the keyword index has yet to take in a change to the catalog."""
        return await self._db.row("SELECT 1 FROM word_backlog LIMIT 1") is not None

    async def has_unindexed_files(self) -> bool:
        """Tell the same of the files alone."""
        sql = "SELECT 1 FROM word_backlog WHERE content NOT GLOB ? LIMIT 1"
        return await self._db.row(sql, f"{MESSAGE_CONTENT}*") is not None

    async def _locate_message(self, scope: Scope, evidence: Evidence) -> Hit | None:
        """Find a quote in the very message that held it. The same words of another will not do."""
        message = await self._db.row(
            "SELECT place, channel, private, document FROM history_messages "
            "JOIN history_channels c ON c.id = channel WHERE number = ?",
            number_of(evidence.ordinal),
        )
        if message is None:
            return None
        place, channel, private, name = message
        document = await self.document(scope, f"{history_path(place, channel, private)}/{name}")
        if document is None:
            return None
        sql = "SELECT * FROM passages WHERE content = ? AND ordinal = ? AND instr(text, ?)"
        row = await self._db.row(sql, document.content, evidence.ordinal, evidence.quote)
        return Hit(document, as_passage(row)) if row else None

    async def _passage_rows(
        self, content: str, pages: range | None, start: int = 0, limit: int = -1
    ) -> list[sqlite3.Row]:
        """Return a content's passages in order, from an ordinal on."""
        sql = (
            "SELECT * FROM passages WHERE content = ?1 AND ordinal >= ?2 "
            "AND (?3 IS NULL OR page >= ?3 AND page < ?4) ORDER BY ordinal LIMIT ?5"
        )
        bounds = (pages.start, pages.stop) if pages else (None, None)
        return await self._db.rows(sql, content, start, *bounds, limit)

    async def _documents(self, scope: Scope, where: str, *values: object) -> list[Document]:
        rows = await self._db.rows(f"{DOCUMENTS} {where}", *values)
        return [as_document(row) for row in rows if scope.sees(row["path"], row["kept_under"])]


async def raise_revision(db: Queries) -> None:
    """Count one change to the folder. Call this in the transaction that stores it."""
    revision = await Catalog(db).revision() + 1
    await set_state(db, REVISION, revision)
    await set_state(db, FILES_REVISION, revision)


async def raise_history_revision(db: Queries) -> None:
    """Count one change to channel history, as `raise_revision` does one to the folder."""
    await set_state(db, REVISION, await Catalog(db).revision() + 1)


def read_passages(database: Path, contents: Sequence[str]) -> Iterator[tuple[int, Passage]]:
    """Yield the passages of each content in order, each with the content's position in `contents`.

    This blocks and opens its own read-only connection, so it suits a worker process. It takes no
    scope: pass only the contents of documents that the reader may see.
    """
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        for position, content in enumerate(contents):
            for row in connection.execute(ALL_PASSAGES, [content]):
                yield position, as_passage(row)


def as_document(row: sqlite3.Row) -> Document:
    """Convert a row of the query `DOCUMENTS`. Only `core.library` handles such rows."""
    saved = datetime.datetime.fromtimestamp(row["modified_ns"] / 1e9, datetime.UTC).date()
    return Document(
        id=row["id"],
        path=row["path"],
        content=row["content"],
        title=row["title"],
        date=datetime.date.fromisoformat(row["date"]) if row["date"] else saved,
        pages=row["pages"],
        problem=row["problem"],
        kept_under=row["kept_under"],
        revision=row["revision"],
        date_is_stated=bool(row["date_is_stated"]),
    )


def as_passage(row: sqlite3.Row) -> Passage:
    """Convert a row of the table `passages`. Only `core.library` handles such rows."""
    headings = tuple(row["headings"].splitlines())
    return Passage(
        ordinal=row["ordinal"],
        page=row["page"],
        locator=row["locator"],
        headings=headings,
        text=row["text"],
        is_provisional=bool(row["is_provisional"]),
        description=row["description"] or "",
        link=row["link"],
    )


def sections_of(passages: Sequence[Passage]) -> list[Section]:
    """Divide passages into sections by their headings, or by page where they have none."""
    return [_section(run) for _, run in groupby(passages, lambda p: p.headings or p.page)]


def _section(passages: Iterator[Passage]) -> Section:
    """Sum up a run as it comes, since a log is a single section."""
    first = last = next(passages)
    characters, pictures = 0, {}
    for last in chain([first], passages):
        characters += len(last.text)
        pictures.update(dict.fromkeys(pictures_in([last])))
    lines = [line for line in first.text.splitlines() if line not in first.headings]
    return Section(
        headings=first.headings,
        locator=first.locator,
        ordinals=range(first.ordinal, last.ordinal + 1),
        pages=range(first.page, last.page + 1) if first.page and last.page else None,
        characters=characters,
        opening=" ".join(lines)[:OPENING],
        pictures=tuple(pictures),
    )
