"""Writes changes of the folder to the catalog. Each update is one transaction and one revision."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from core.library.catalog import Catalog, raise_revision
from core.library.folder import rename_tracking
from core.library.folder.change_listeners import Listeners
from core.library.folder.disk_scan import FileState
from core.library.folder.restrictions import Restrictions
from core.library.folder.sync.change_recorder import ChangeRecorder
from core.library.folder.sync.parsing import Parsed
from core.library.second_pass import queue_pages
from core.store.database import Database, Transaction


@dataclass
class CatalogUpdate:
    """The writes that one transaction can make to the catalog."""

    db: Transaction
    restrictions: Restrictions
    recorder: ChangeRecorder
    revision: int
    changed: bool = False
    maybe_unused: set[str] = field(default_factory=set)
    """Contents that may have lost their last document."""

    async def store(self, content: str, parsed: Parsed, reader: str) -> None:
        """Stores a parsed content with its passages, replacing any earlier reading of it."""
        fields = {
            "title": parsed.title,
            "date": parsed.date.isoformat() if parsed.date else None,
            "date_is_stated": parsed.date_is_stated,
            "pages": parsed.pages,
            "printed_numbers": json.dumps(parsed.printed_numbers),
            "problem": parsed.problem,
            "caveat": parsed.caveat,
            "revision": self.revision,
            "reader": reader,
            "passage_count": len(parsed.passages),
            "scans": len(parsed.scanned.scans) if parsed.scanned else 0,
            "credential": parsed.credential,
            "sketch": parsed.sketch,
        }
        columns = ", ".join(fields)
        placeholders = ", ".join("?" for _ in fields)
        await self.db.execute(
            f"INSERT INTO contents (hash, {columns}) VALUES (?, {placeholders}) "
            f"ON CONFLICT DO UPDATE SET ({columns}) = ({placeholders})",
            content,
            *fields.values(),
            *fields.values(),
        )
        was_read_before = await self.db.row(
            "SELECT 1 FROM passages WHERE content = ? LIMIT 1", content
        )
        await self.db.execute("DELETE FROM passages WHERE content = ?", content)
        await self.db.execute_many(
            "INSERT INTO passages (content, ordinal, page, locator, headings, text, "
            "is_provisional) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    content,
                    p.ordinal,
                    p.page,
                    p.locator,
                    "\n".join(p.headings),
                    p.text,
                    p.is_provisional,
                )
                for p in parsed.passages
            ),
        )
        if parsed.provisional or parsed.problem or was_read_before:
            await queue_pages(self.db, content, parsed.provisional)
        await self.recorder.read_again(content)
        self.changed = True

    async def place(self, path: str, state: FileState, content: str, start_revision: int) -> None:
        """Makes a stored content the document at a path.

        A document that has vanished elsewhere keeps its id if this is the same one. See
        `Restrictions.on_arrival` for `start_revision`.
        """
        old = await self.db.row("SELECT *, id AS document FROM documents WHERE path = ?", path)
        document, kept_under, revision = None, None, self.revision
        if old is None:
            sql = "DELETE FROM held_back WHERE path = ? RETURNING kept_under"
            kept_under = await self.db.value(sql, path)
            old = await rename_tracking.find(self.db, path, content)
            self.changed = True
        elif old["content"] != content or old["modified_ns"] != state.modified_ns:
            self.changed = True
        if old:
            document = old["document"]
            moved = self.restrictions.after_move(old["path"], old["kept_under"], path)
            kept_under = kept_under or moved
            await rename_tracking.cancel(self.db, document)
        if old and old["content"] == content:
            revision = old["revision"]
        else:
            if state.size and not kept_under:
                previous = old["content"] if old else ""
                kept_under = await self.restrictions.on_arrival(
                    self.db, path, content, previous, start_revision
                )
            if old:
                await self._detach_content(old["path"], old["kept_under"], old["content"])
            elif not kept_under:
                kept_under = await self.restrictions.of_neighbours(self.db, path)
        document = await self.db.value(
            "INSERT INTO documents (id, path, content, size, modified_ns, changed_ns, kept_under, "
            "revision) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE SET "
            "(path, content, size, modified_ns, changed_ns, kept_under, revision) "
            "= (?2, ?3, ?4, ?5, ?6, ?7, ?8) RETURNING id",
            document,
            path,
            content,
            *state,
            kept_under,
            revision,
        )
        await self.recorder.placed(document, (path, kept_under), content, old)

    async def hold_back(
        self, path: str, state: FileState, cause: str, content: str, reader: str
    ) -> None:
        """Lists a file as a credential, and removes the document that stood at its path."""
        await rename_tracking.note(self.db, path)
        kept_under = await self._remove_document(path)
        kept_under = kept_under or await self.restrictions.of_neighbours(self.db, path)
        old = await self.db.value("SELECT cause FROM held_back WHERE path = ?", path)
        if old != cause:
            self.changed = True
        await self.db.execute(
            "INSERT INTO held_back VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE "
            "SET (cause, content, reader, size, modified_ns, changed_ns) "
            "= (?2, ?3, ?4, ?5, ?6, ?7)",
            path,
            cause,
            content,
            reader,
            *state,
            kept_under,
        )

    async def move(self, old: str, new: str) -> None:
        """Gives a document or a held-back file a new path.

        The move was recognised by size and time alone, so the bytes are still to be checked.
        """
        for table in ("documents", "held_back"):
            if row := await self.db.row(f"SELECT * FROM {table} WHERE path = ?", old):
                moved = await self.db.execute(
                    f"UPDATE OR IGNORE {table} SET path = ?, kept_under = ?, changed_ns = 0 "
                    "WHERE path = ? RETURNING kept_under",
                    new,
                    self.restrictions.after_move(old, row["kept_under"], new),
                    old,
                )
                if moved:
                    self.changed = True
                if moved and table == "documents":
                    before, after = (old, row["kept_under"]), (new, moved[0]["kept_under"])
                    await self.recorder.moved(row["id"], before, after)

    async def remove(self, path: str) -> None:
        """Removes the document or the held-back file at a path."""
        await self._remove_document(path)
        if await self.db.execute("DELETE FROM held_back WHERE path = ? RETURNING 1", path):
            self.changed = True

    async def _remove_document(self, path: str) -> str | None:
        """Removes the document at a path, and returns what it was kept under."""
        deleted = await self.db.execute("DELETE FROM documents WHERE path = ? RETURNING *", path)
        if not deleted:
            return None
        row = deleted[0]
        await self.recorder.removed(row["id"], (path, row["kept_under"]), row["content"])
        await self._detach_content(path, row["kept_under"], row["content"])
        self.changed = True
        return str(row["kept_under"]) if row["kept_under"] else None

    async def _detach_content(self, path: str, kept_under: str | None, content: str) -> None:
        await self.restrictions.remember(self.db, path, kept_under, content)
        self.maybe_unused.add(content)


@dataclass
class CatalogWriter:
    """Opens updates of the catalog, and wakes the background work after each change."""

    db: Database
    restrictions: Restrictions
    listeners: Listeners
    keeps_former_text: bool = field(default=False, kw_only=True)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from a last scan of the disk until that is written. No transaction waits for a disk."""
    ocr_due: asyncio.Event = field(default_factory=asyncio.Event)
    """Set after each change, since it may have added scanned pages."""
    layouts_due: asyncio.Event = field(default_factory=asyncio.Event)
    """Set after each change, since it may have added pages whose layout is in doubt."""
    vectors_due: asyncio.Event = field(default_factory=asyncio.Event)
    """Set after each change, since it may have added passages."""

    @asynccontextmanager
    async def update(self) -> AsyncIterator[CatalogUpdate]:
        """Opens a transaction that raises the revision if anything in it changed."""
        async with self.db.transaction() as db:
            recorder = ChangeRecorder(db, self.restrictions, self.keeps_former_text)
            update = CatalogUpdate(
                db, self.restrictions, recorder, await Catalog(db).revision() + 1
            )
            yield update
            await db.execute_many(
                "DELETE FROM contents WHERE hash = ?1 "
                "AND NOT EXISTS (SELECT 1 FROM documents WHERE content = ?1)",
                [(content,) for content in update.maybe_unused],
            )
            if update.changed:
                await raise_revision(db)
        if update.changed:
            self.ocr_due.set()
            self.layouts_due.set()
            self.vectors_due.set()
            self.listeners.announce()
