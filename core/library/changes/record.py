"""Reads the record of changes within a scope, and deletes from it."""

import asyncio
import datetime
import json
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from core.access import Scope, is_under
from core.library.catalog import Catalog
from core.library.changes import former_text
from core.library.changes.change import DocumentChange, RecordEntry, net_change
from core.library.changes.diff import Comparison, compare
from core.library.changes.locations import Viewers
from core.library.changes.options import ChangeOptions
from core.library.documents import Document
from core.library.packed_passages import PackedPassages
from core.library.reading import Unreadable
from core.library.workers import Workers
from core.store.database import Database, Queries
from core.store.state import get_state, set_state

BEGINS = "changes.begins"
DAY = 86400
EVERY_SAVE_SECONDS = 2 * 3600
"""After this long, a document keeps only the text from before each day's first edit."""
NOT_KEPT = "its former text was not kept"


@dataclass(frozen=True, slots=True)
class Edit:
    """How a document's present text differs from a former one."""

    comparison: Comparison
    entry: int | None = None
    """The entry of the record that holds the former text."""


@dataclass(frozen=True, slots=True)
class ChangeRecord:
    """The changes to the folder. A scope learns of one only if it saw the place then, and now."""

    db: Database
    present_viewers: Callable[[Queries], Awaitable[Viewers]]
    workers: Workers
    options: ChangeOptions
    ocr_enabled: bool

    async def begins(self) -> float:
        """Returns the time before which nothing is known."""
        return float(await get_state(self.db, BEGINS, 0))

    async def between(
        self, scope: Scope, since: float, until: float | None = None, within: Sequence[str] = ()
    ) -> list[DocumentChange]:
        """Returns the net change to each document in a period, the latest first."""
        clause = "at >= ? AND at <= ?"
        return await self._net(scope, within, clause, since, until or float("inf"))

    async def numbered(
        self, scope: Scope, entries: range, within: Sequence[str] = ()
    ) -> list[DocumentChange]:
        """Returns the same for the entries with these ids."""
        return await self._net(scope, within, "id >= ? AND id < ?", entries.start, entries.stop)

    async def edit(self, scope: Scope, change: DocumentChange) -> Edit:
        """Compares an edited document with the oldest text that is kept of these edits."""
        row = await self.db.row(
            "SELECT f.change, f.reader, f.scans FROM former_texts f "
            "JOIN changes c ON c.id = f.change WHERE c.at >= ? "
            "AND f.change IN (SELECT value FROM json_each(?)) ORDER BY f.change LIMIT 1",
            self._kept_since(),
            json.dumps(change.edits),
        )
        if row is None or change.document is None:
            return Edit(Comparison(caveat=NOT_KEPT))
        now = await self.db.row("SELECT * FROM contents WHERE hash = ?", change.document.content)
        # Each of these would show a difference between two readings as one between two texts.
        if now is None or (self.ocr_enabled and now["scans"]):
            return Edit(Comparison(caveat="its new text is still being read"))
        if now["problem"] and not now["passage_count"]:
            return Edit(Comparison(caveat=f"it cannot be read now ({now['problem']})"))
        if row["reader"] != now["reader"] or (self.ocr_enabled and row["scans"]):
            return Edit(Comparison(caveat="its former text was read in another way"))
        packed = await self.db.read_blob("former_texts", "passages", row["change"])
        if packed is None:
            return Edit(Comparison(caveat=NOT_KEPT))
        old = await asyncio.to_thread(former_text.unpack, packed)
        new = await Catalog(self.db).whole(scope, change.document)
        old, new, pages = await asyncio.to_thread(_read_alike, old, new)
        try:
            comparison = await compare(self.workers, old, new)
        except Unreadable as cause:
            return Edit(Comparison(caveat=f"it could not be compared ({cause})"))
        caveats = []
        if pages:
            listed = ", ".join(map(str, sorted(pages)))
            caveats.append(f"pages left out, since their layout was not checked in both: {listed}")
        if row["change"] != change.edits[0]:
            caveats.append("the text from before its earlier edits was not kept")
        return Edit(Comparison(comparison.differences, "; ".join(caveats)), row["change"])

    async def still_shows(self, scope: Scope, entry: int) -> bool:
        """Whether the former text of an entry is still kept, and this scope may see it."""
        entries = await self._visible(
            scope,
            "id = ? AND at >= ? AND id IN (SELECT change FROM former_texts)",
            entry,
            self._kept_since(),
        )
        ids = [one.document for one in entries]
        return bool(await Catalog(self.db).documents_by_id(scope, ids))

    async def prune(self, before: float) -> None:
        """Deletes former text that is past its time, and then the entries from before a time."""
        before = min(before, self._kept_since())
        every_save = max(EVERY_SAVE_SECONDS, 2 * 60 * self.options.watch_minutes)
        async with self.db.transaction() as tx:
            await tx.execute(
                "DELETE FROM former_texts WHERE change IN (SELECT id FROM changes WHERE at < ?)",
                self._kept_since(),
            )
            await tx.execute(
                "DELETE FROM former_texts WHERE change IN (SELECT id FROM changes WHERE at < ?) "
                "AND change NOT IN (SELECT min(id) FROM changes JOIN former_texts f ON change = id "
                "GROUP BY f.document, locations, date(at, 'unixepoch', 'localtime'))",
                time.time() - every_save,
            )
            await tx.execute("DELETE FROM changes WHERE at < ?", before)
            await set_state(tx, BEGINS, max(before, await get_state(tx, BEGINS, 0)))

    def _kept_since(self) -> float:
        return time.time() - self.options.keep_days * DAY

    async def _net(
        self, scope: Scope, within: Sequence[str], clause: str, *values: object
    ) -> list[DocumentChange]:
        by_document = defaultdict(list)
        for entry in await self._visible(scope, clause, *values):
            by_document[entry.document].append(entry)
        present = {
            d.id: d for d in await Catalog(self.db).documents_by_id(scope, list(by_document))
        }
        changes = [net_change(entries, present.get(id)) for id, entries in by_document.items()]
        wanted = [
            change
            for change in filter(None, changes)
            if not within
            or any(is_under(path, top) for top in within for path in (change.path, change.old_path))
        ]
        return sorted(wanted, key=lambda change: -change.at)

    async def _visible(self, scope: Scope, clause: str, *values: object) -> list[RecordEntry]:
        rows = await self.db.rows(f"SELECT * FROM changes WHERE {clause} ORDER BY id", *values)
        viewers = await self.present_viewers(self.db)

        def in_scope() -> list[RecordEntry]:
            return [
                entry
                for entry in map(RecordEntry.of, rows)
                if all(location.was_seen_by(scope, viewers) for location in entry.locations)
            ]

        return await asyncio.to_thread(in_scope)


async def drop_history(db: Queries, document: Document) -> None:
    """Deletes a document's former text, and sees to it that its present text will not be kept."""
    await db.execute("DELETE FROM former_texts WHERE document = ?", document.id)
    sql = "INSERT OR IGNORE INTO dropped_texts SELECT id FROM documents WHERE id = ?"
    await db.execute(sql, document.id)


def midnight(days_ago: int) -> float:
    """Returns the start of an earlier day in the machine's time zone."""
    today = datetime.datetime.now(datetime.UTC).astimezone().date()
    day = today - datetime.timedelta(days_ago)
    return datetime.datetime.combine(day, datetime.time()).timestamp()


def _read_alike(
    old: PackedPassages, new: PackedPassages
) -> tuple[PackedPassages, PackedPassages, set[int]]:
    """Takes out the pages that wait for the second pass in only one of two texts."""
    in_old, in_new = ({p.page for p in side if p.page and p.is_provisional} for side in (old, new))
    if pages := in_old ^ in_new:
        old, new = (PackedPassages(p for p in side if p.page not in pages) for side in (old, new))
    return old, new, pages
