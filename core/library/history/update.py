"""Adds, changes and removes messages. Each update is one transaction and at most one revision."""

import hashlib
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from core.library.catalog import Catalog, raise_history_revision
from core.library.history.document_writer import write_document
from core.library.history.grouping import document_for
from core.library.history.messages import ChannelMessage, IndexedChannel, as_channel
from core.library.secret_detection import credential_by_text
from core.store.database import Transaction
from core.store.state import get_state, set_state

KEPT_SINCE = "history.kept_since"
WAS_ON = "history.was_on"
STORED = "SELECT * FROM history_messages WHERE channel = ? AND id = ?"
NEXT_FREE_NUMBER = (
    "SELECT number + 1 FROM history_messages AS taken WHERE number >= ? AND NOT EXISTS "
    "(SELECT 1 FROM history_messages WHERE number = taken.number + 1) ORDER BY number LIMIT 1"
)
IS_LEFT_OUT = "SELECT 1 FROM history_left_out WHERE key = ? OR (key = ? AND at >= ?)"


@dataclass
class HistoryUpdate:
    """The writes that one transaction can make to channel history."""

    tx: Transaction
    revision: int
    kept_since: float
    """What was sent before this has passed the retention period."""
    stale: set[tuple[str, str]] = field(default_factory=set)
    """The channel and name of each document that must be written again."""

    async def set_channel(self, channel: IndexedChannel) -> None:
        """Adds a channel, or follows a change of its name or its privacy."""
        old = await self._channel(channel.id)
        fields = (channel.id, channel.place, channel.name, channel.private)
        await self.tx.execute(
            "INSERT INTO history_channels VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET (place, name, private) = (?2, ?3, ?4)",
            *fields,
        )
        await set_state(self.tx, WAS_ON, True)
        if old is None or old == channel:
            return
        # The documents keep their ids, so all that was derived from them is hidden with them.
        await self.tx.execute(
            "UPDATE documents SET path = ?2 || substr(path, length(?1) + 1) "
            "WHERE path > ?1 || '/' AND path < ?1 || '0'",
            old.path,
            channel.path,
        )
        sql = "SELECT DISTINCT channel, document FROM history_messages WHERE channel = ?"
        self._touch(await self.tx.rows(sql, channel.id))

    async def put(self, message: ChannelMessage, checked_at: float) -> None:
        """Stores a new message or an edit, unless it is one that is left out."""
        stored = await self.tx.row(STORED, message.channel, message.id)
        if stored and message.edited_at < stored["edited_at"]:
            return
        text, name = _storable(message.text).strip(), _storable(message.name)
        if not text or credential_by_text(text):
            await self.remove(message.channel, [message.id])
        elif stored:
            is_edited = text != stored["text"]
            await self.tx.execute(
                "UPDATE history_messages SET text = ?, edited_at = ?, revision = ?, "
                "checked_at = max(checked_at, ?) WHERE number = ?",
                text,
                message.edited_at,
                self.revision if is_edited else stored["revision"],
                checked_at,
                stored["number"],
            )
            self._touch([stored] if is_edited else [])
        elif await self._is_wanted(message):
            await self._add(message, text, name, checked_at)

    async def remove(self, channel: str, ids: Collection[str]) -> None:
        where = "channel = ? AND id IN (SELECT value FROM json_each(?))"
        await self._remove(where, channel, json.dumps(list(ids)))

    async def remove_replies(self, channel: str, thread: str) -> None:
        await self._remove("channel = ?1 AND thread = ?2 AND id != ?2", channel, thread)

    async def remove_channel(self, channel: str) -> None:
        await self._remove("channel = ?", channel)
        await self.write_documents()
        await self.tx.execute("DELETE FROM history_channels WHERE id = ?", channel)

    async def leave_out(self, channel: str, ids: Collection[str], cause: str) -> None:
        """Removes messages, and turns them away from now on. They need not be stored yet."""
        await self.remove(channel, ids)
        await self.tx.execute_many(
            "INSERT OR IGNORE INTO history_left_out VALUES (?, ?, ?)",
            [(f"{channel}:{one}", cause, time.time()) for one in ids],
        )

    async def erase(self, person: str) -> list[int]:
        """Removes all that a person has said so far, for good, and returns its numbers."""
        sql = "REPLACE INTO history_left_out VALUES (?, 'erased', ?)"
        await self.tx.execute(sql, _hashed(person), time.time())
        return await self._remove("author = ?", person)

    async def prune(self, before: float) -> None:
        """Removes the messages from before a time, and turns such messages away from now on."""
        await set_state(self.tx, KEPT_SINCE, before)
        await self._remove("number < ?", before * 1000)
        sql = "DELETE FROM history_left_out WHERE cause = 'deleted' AND at < ?"
        await self.tx.execute(sql, before)

    async def write_documents(self) -> None:
        """Writes the documents whose messages have changed, and counts that as one revision."""
        for channel_id in {channel_id for channel_id, _ in self.stale}:
            if channel := await self._channel(channel_id):
                for name in sorted(name for one, name in self.stale if one == channel_id):
                    await write_document(self.tx, channel, name, self.revision)
        if self.stale:
            await raise_history_revision(self.tx)
            self.stale.clear()
            self.revision += 1

    async def _is_wanted(self, message: ChannelMessage) -> bool:
        if message.sent_at < self.kept_since or await self._channel(message.channel) is None:
            return False
        author = _hashed(message.author)
        return not await self.tx.row(IS_LEFT_OUT, message.key, author, message.sent_at)

    async def _add(self, message: ChannelMessage, text: str, name: str, checked_at: float) -> None:
        tx, channel = self.tx, message.channel
        if message.thread and message.thread != message.id:
            thread = message.thread
            await self._move_root(channel, thread)
        else:
            sql = "SELECT thread FROM history_messages WHERE channel = ? AND thread = ? LIMIT 1"
            thread = await tx.value(sql, channel, message.id) or ""
        number = int(message.sent_at * 1000)
        if await tx.row("SELECT 1 FROM history_messages WHERE number = ?", number):
            number = await tx.value(NEXT_FREE_NUMBER, number)
        document = await document_for(tx, channel, thread, number)
        await tx.execute(
            "INSERT INTO history_messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(number, channel, message.id, thread, document),
            *(message.author, name, text, message.link),
            *(message.sent_at, message.edited_at, checked_at, self.revision),
        )
        self.stale.add((channel, document))

    async def _move_root(self, channel: str, thread: str) -> None:
        """Takes a message out of its run and into the thread that its first reply opens."""
        root = await self.tx.row(STORED, channel, thread)
        if root is None or root["thread"]:
            return
        document = await document_for(self.tx, channel, thread, root["number"])
        sql = "UPDATE history_messages SET thread = id, document = ? WHERE number = ?"
        await self.tx.execute(sql, document, root["number"])
        self.stale |= {(channel, root["document"]), (channel, document)}

    async def _remove(self, where: str, *values: object) -> list[int]:
        sql = f"DELETE FROM history_messages WHERE {where} RETURNING number, channel, document"
        removed = await self.tx.execute(sql, *values)
        self._touch(removed)
        return [row["number"] for row in removed]

    async def _channel(self, channel: str) -> IndexedChannel | None:
        row = await self.tx.row("SELECT * FROM history_channels WHERE id = ?", channel)
        return as_channel(row) if row else None

    def _touch(self, messages: Collection[sqlite3.Row]) -> None:
        self.stale.update((row["channel"], row["document"]) for row in messages)


@asynccontextmanager
async def history_update(tx: Transaction) -> AsyncIterator[HistoryUpdate]:
    """Opens an update inside a transaction. On leaving, the documents are in line with it."""
    revision = await Catalog(tx).revision() + 1
    update = HistoryUpdate(tx, revision, await get_state(tx, KEPT_SINCE, 0))
    yield update
    await update.write_documents()


def _hashed(person: str) -> str:
    """Stands for an erased person, whose id must not stay in the database."""
    return hashlib.sha256(person.encode()).hexdigest()


def _storable(text: str) -> str:
    """Replaces half of a surrogate pair, which platforms can deliver and SQLite refuses."""
    return text.encode(errors="replace").decode()
