"""Records each change to a document, in the transaction that makes it in the catalog."""

import asyncio
import sqlite3
import time
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.library.catalog import Catalog
from core.library.changes import former_text
from core.library.changes.locations import LOCATIONS, Location
from core.library.folder.restrictions import Restrictions
from core.library.folder.sync.sync_state import checked_at
from core.library.packed_passages import PackedPassages
from core.store.database import Transaction

Position = tuple[str, str | None]
"""A document's path, and what it is kept under."""


@dataclass(frozen=True, slots=True)
class ChangeRecorder:
    """Is told what the catalog's writer does, and keeps what counts as a change."""

    db: Transaction
    restrictions: Restrictions
    keeps_text: bool

    async def placed(
        self, document: int, position: Position, content: str, old: sqlite3.Row | None
    ) -> None:
        """Notes that a document has this path and content. `old` is what it had before."""
        if old is None:
            # Until its folder has been synced once, every file is new only to the catalog.
            source = self.restrictions.sources.of(position[0])
            if await checked_at(self.db, source.name) is not None:
                await self._add("added", document, [position])
            return
        # It may only have been on its way, as when an editor saves by deleting and writing.
        sql = "DELETE FROM changes WHERE document = ? AND kind = 'removed' RETURNING old_text"
        removed_text = await self.db.value(sql, document)
        before = (old["path"], old["kept_under"])
        await self.moved(document, before, position)
        if old["content"] != content:
            await self._edited(document, [before, position], old["content"], content, removed_text)

    async def moved(self, document: int, old: Position, new: Position) -> None:
        """Notes a new name. The same name in another folder is no change."""
        if PurePosixPath(old[0]).name != PurePosixPath(new[0]).name:
            await self._add("renamed", document, [old, new])

    async def removed(self, document: int, position: Position, content: str) -> None:
        """Notes that a document is gone, and deletes all its former text."""
        await self.db.execute("DELETE FROM former_texts WHERE document = ?", document)
        _, text = await self._read(content)
        await self._add("removed", document, [position], old_text=text)

    async def read_again(self, content: str) -> None:
        """Follows OCR or the second pass, which may show that an edit changed nothing."""
        sql = "SELECT 1 FROM changes WHERE awaited = ?"
        if await self.db.row(sql, content):
            _, text = await self._read(content)
            awaited = content if await self._is_unfinished(content) else None
            await self.db.execute(
                "UPDATE changes SET new_text = ?, awaited = ? WHERE awaited = ?",
                text,
                awaited,
                content,
            )

    async def _edited(
        self, document: int, positions: list[Position], old: str, new: str, removed_text: str | None
    ) -> None:
        former, old_text = await self._read(old)
        _, new_text = await self._read(new)
        old_text = removed_text or old_text
        if old_text == new_text:
            return
        awaited = new if await self._is_unfinished(new) else None
        change = await self._add("edited", document, positions, old_text, new_text, awaited)
        sql = "DELETE FROM dropped_texts WHERE document = ? RETURNING 1"
        was_dropped = await self.db.value(sql, document)
        if self.keeps_text and former and not was_dropped:
            packed = await asyncio.to_thread(former_text.pack, former)
            await self.db.execute(
                "INSERT INTO former_texts SELECT ?, ?, reader, scans, zeroblob(?) FROM contents "
                "WHERE hash = ?",
                change,
                document,
                len(packed),
                old,
            )
            await self.db.write_blob("former_texts", "passages", change, packed)

    async def _read(self, content: str) -> tuple[PackedPassages, str]:
        """Returns a content's passages, and their fingerprint."""
        passages = await Catalog(self.db).whole_content(content)
        return passages, await asyncio.to_thread(former_text.fingerprint, content, passages)

    async def _is_unfinished(self, content: str) -> bool:
        sql = (
            "SELECT 1 FROM contents WHERE hash = ? AND "
            "(scans OR EXISTS (SELECT 1 FROM passages WHERE content = hash AND is_provisional))"
        )
        return bool(await self.db.value(sql, content))

    async def _locate(self, position: Position) -> Location:
        """Notes a position with the restrictions that are on it now."""
        everyone = self.restrictions.open_scope
        viewers = {
            top: names
            for top, names in (await self.restrictions.viewers(self.db)).items()
            if any(everyone.hides(top, place) for place in position if place)
        }
        return Location(*position, viewers)

    async def _add(
        self,
        kind: str,
        document: int,
        positions: list[Position],
        old_text: str | None = None,
        new_text: str | None = None,
        awaited: str | None = None,
    ) -> int:
        locations = [await self._locate(one) for one in positions]
        change: int = await self.db.value(
            "INSERT INTO changes (at, kind, document, locations, old_text, new_text, awaited) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
            time.time(),
            kind,
            document,
            LOCATIONS.dump_json(locations).decode(),
            old_text,
            new_text,
            awaited,
        )
        return change
