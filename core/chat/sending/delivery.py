"""Makes a platform's messages match one post in the outbox, however often it is interrupted."""

import asyncio
import contextlib
import hashlib
import zlib
from dataclasses import dataclass, field, replace

import structlog

from core.chat.clock import time_on
from core.chat.platform import Gone, MissingPermission, Platform, RateLimited, Refused
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.parts import parts_of
from core.chat.sending.rate_limits import RateLimits
from core.store.database import Database

STORE_PART = "REPLACE INTO parts SELECT id, ?, ?, ? FROM outbox WHERE id = ?"
"""A trigger clears the post's `sending_since`."""

log = structlog.get_logger()


class _DraftLost(Refused):
    """The draft was deleted or can no longer be edited, and the post is still owed."""


class _RichFormRefused(Refused):
    """The platform will not show a part as it was laid out, and may take the plain form."""


@dataclass(slots=True)
class Delivery:
    """Sends, edits and deletes messages until they show the latest version of one post."""

    db: Database
    platform: Platform
    queued: QueuedPost
    limits: RateLimits = field(default_factory=RateLimits)

    async def run(self) -> None:
        try:
            await self._show()
        except _RichFormRefused as error:
            log.warning("outbox.sent_plain", cause=str(error))
            await self.db.execute("UPDATE outbox SET is_plain = 1 WHERE id = ?", self.queued.id)
            self.queued = replace(self.queued, is_plain=True)
            await self._show()

    async def _show(self) -> None:
        try:
            await self._update_messages()
        except _DraftLost:
            await self._start_afresh()
            await self._update_messages()

    async def _update_messages(self) -> None:
        parts = await asyncio.to_thread(parts_of, self.queued, self.platform)
        rows = await self.db.rows(
            "SELECT message, shown FROM parts WHERE post = ? ORDER BY ordinal", self.queued.id
        )
        messages = [row["message"] for row in rows]
        shown = {ordinal: row["shown"] for ordinal, row in enumerate(rows)}
        while self.queued.sending_since and (found := await self._recover(len(messages), parts)):
            messages.append(found)
        for ordinal, part in enumerate(parts):
            if ordinal >= len(messages):
                messages.append(await self._send(ordinal, part))
            elif shown.get(ordinal) != _hash(part) and not part.file:
                await self._edit(ordinal, part, messages[ordinal])
        for ordinal in reversed(range(len(parts), len(messages))):
            await self._delete(ordinal, messages[ordinal])
        if parts and not self.queued.is_whole:
            for sign in self.queued.post.reactions:
                with self._calling("react"):
                    await self.platform.react(self.queued.address, messages[len(parts) - 1], sign)

    async def _recover(self, ordinal: int, parts: list[Post]) -> str | None:
        """Look for the message of a send whose outcome was never recorded."""
        part = parts[ordinal] if ordinal < len(parts) else Post("")
        since = self.queued.sending_since or 0
        with self._calling("find"):
            found = await self.platform.find(self.queued.address, part, self._key(ordinal), since)
        if found:
            async with self.db.transaction() as tx:
                await tx.execute(STORE_PART, ordinal, found, "", self.queued.id)
                # After a restore the next part may stand there too, so the search is still owed.
                sql = "UPDATE outbox SET sending_since = ? WHERE id = ?"
                await tx.execute(sql, since, self.queued.id)
        return found

    async def _send(self, ordinal: int, part: Post) -> str:
        sql = "UPDATE outbox SET sending_since = coalesce(sending_since, ?) WHERE id = ?"
        await self.db.execute(sql, time_on(self.platform), self.queued.id)
        try:
            with self._calling("upload" if part.files else "send"):
                message = await self.platform.send(self.queued.address, part, self._key(ordinal))
        except (RateLimited, Refused) as error:
            if not self.queued.sending_since:
                sql = "UPDATE outbox SET sending_since = NULL WHERE id = ?"
                await self.db.execute(sql, self.queued.id)
            _blame_form(part, error)
            raise
        # A platform may answer a repeated key with the earlier message, whose text was a draft.
        await self._store_part(ordinal, message, "" if self.queued.sending_since else _hash(part))
        if self.queued.sending_since and not part.file:
            await self._edit(ordinal, part, message)
        return message

    async def _edit(self, ordinal: int, part: Post, message: str) -> None:
        with_key = replace(part, key=self._key(ordinal))
        try:
            with self._calling("edit"):
                await self.platform.edit(self.queued.address, message, with_key)
        except Refused as error:
            _blame_form(part, error)
            if self.queued.is_whole or self.queued.is_draft:
                raise
            raise _DraftLost(str(error)) from error
        await self._store_part(ordinal, message, _hash(part))

    async def _start_afresh(self) -> None:
        """Delete the post's messages, so that it is sent again from the start.

        It is sent under a new key, since a platform would take the old one for a repeat.
        """
        for message in await outbox.messages(self.db, self.queued):
            with contextlib.suppress(Refused), self._calling("delete"):
                await self.platform.delete(self.queued.address, message)
        starts = self.queued.fresh_starts + 1
        async with self.db.transaction() as tx:
            await tx.execute("DELETE FROM parts WHERE post = ?", self.queued.id)
            sql = "UPDATE outbox SET fresh_starts = ?, sending_since = NULL WHERE id = ?"
            await tx.execute(sql, starts, self.queued.id)
        self.queued = replace(self.queued, fresh_starts=starts, sending_since=None)

    async def _delete(self, ordinal: int, message: str) -> None:
        with contextlib.suppress(Gone), self._calling("delete"):
            await self.platform.delete(self.queued.address, message)
        sql = "DELETE FROM parts WHERE post = ? AND ordinal = ?"
        await self.db.execute(sql, self.queued.id, ordinal)

    async def _store_part(self, ordinal: int, message: str, shown: str) -> None:
        """Store a part's message and the hash of its text."""
        await self.db.execute(STORE_PART, ordinal, message, shown, self.queued.id)

    def _calling(self, kind: str) -> contextlib.AbstractContextManager[None]:
        return self.limits.calling(kind, self.queued.is_draft)

    def _key(self, ordinal: int) -> str:
        """Return the key that a part's message carries, with a `+` for each fresh start."""
        key = self.queued.key + "+" * self.queued.fresh_starts
        return f"{key}#{ordinal}" if ordinal else key


def _blame_form(part: Post, error: Exception) -> None:
    """Raise `_RichFormRefused` if the plain form of a part might not meet the same error."""
    if not (part.is_rich and isinstance(error, Refused)) or isinstance(error, Gone):
        return
    if part.attachments or not isinstance(error, MissingPermission):
        raise _RichFormRefused(str(error)) from error


def _hash(part: Post) -> str:
    # What a part lacks is left out, so that the hashes which earlier releases stored still match.
    files = [zlib.crc32(file.data) for file in part.attachments]
    extras = filter(None, (part.choices, len(part.pieces), files))
    shown = (part.text, part.buttons, part.ping, *extras)
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]
