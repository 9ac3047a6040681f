"""Makes a platform's messages match one entry of the outbox, however often it is interrupted."""

import contextlib
import hashlib
import time
from dataclasses import dataclass, replace

from core.chat.platform import Gone, Platform, RateLimited, Refused
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.store.database import Database


class _DraftLost(Refused):
    """The draft was deleted or can no longer be edited, and the post is still owed."""


@dataclass(slots=True)
class Delivery:
    db: Database
    platform: Platform
    entry: QueuedPost

    async def run(self) -> None:
        try:
            await self._match()
        except _DraftLost:
            await self._start_afresh()
            await self._match()

    async def _match(self) -> None:
        parts = self._parts()
        rows = await self.db.rows(
            "SELECT message, shown FROM parts WHERE post = ? ORDER BY ordinal", self.entry.id
        )
        standing = [(row["message"], row["shown"]) for row in rows]
        if self.entry.sending_since and (found := await self._recover(len(standing), parts)):
            standing.append((found, ""))
        for ordinal, part in enumerate(parts):
            if ordinal >= len(standing):
                standing.append((await self._send(ordinal, part), _hash(part)))
            elif standing[ordinal][1] != _hash(part) and not part.file:
                standing[ordinal] = (await self._edit(ordinal, part, standing[ordinal][0]), "")
        for ordinal in range(len(standing) - 1, len(parts) - 1, -1):
            await self._delete(ordinal, standing[ordinal][0])
        if parts and not self.entry.is_whole:
            for sign in self.entry.post.reactions:
                await self.platform.react(self.entry.address, standing[len(parts) - 1][0], sign)

    def _parts(self) -> list[Post]:
        post = self.entry.post
        texts = self.platform.render(post.text) or ([""] if post.file else [])
        if self.entry.is_draft:
            return [Post(text) for text in texts[:1]]
        if texts and self.entry.remark:
            texts[-1] += "\n\n" + self.platform.render(self.entry.remark)[0]
        parts = [Post(text) for text in texts]
        if parts:
            parts[-1] = replace(parts[-1], buttons=post.buttons, file=post.file)
            parts[0] = replace(parts[0], ping=post.ping)
        return parts

    async def _recover(self, ordinal: int, parts: list[Post]) -> str | None:
        """Look for the message of a send whose outcome was never recorded."""
        part = parts[ordinal] if ordinal < len(parts) else Post("")
        since = self.entry.sending_since or 0
        found = await self.platform.find(self.entry.address, part, self._key(ordinal), since)
        if found:
            await self._record(ordinal, found, "")
        return found

    async def _send(self, ordinal: int, part: Post) -> str:
        mark = "UPDATE outbox SET sending_since = coalesce(sending_since, ?) WHERE id = ?"
        await self.db.execute(mark, time.time(), self.entry.id)
        try:
            message = await self.platform.send(self.entry.address, part, self._key(ordinal))
        except (RateLimited, Refused):
            if not self.entry.sending_since:
                unmark = "UPDATE outbox SET sending_since = NULL WHERE id = ?"
                await self.db.execute(unmark, self.entry.id)
            raise
        # A platform may answer a repeated key with the earlier message, whose text was a draft.
        await self._record(ordinal, message, "" if self.entry.sending_since else _hash(part))
        if self.entry.sending_since and not part.file:
            return await self._edit(ordinal, part, message)
        return message

    async def _edit(self, ordinal: int, part: Post, message: str) -> str:
        try:
            await self.platform.edit(self.entry.address, message, part)
        except Refused as error:
            if self.entry.is_whole or self.entry.is_draft:
                raise
            raise _DraftLost(str(error)) from error
        await self._record(ordinal, message, _hash(part))
        return message

    async def _start_afresh(self) -> None:
        """Under a new key, since a platform would take the old one for a repeat."""
        for message in await outbox.messages(self.db, self.entry):
            with contextlib.suppress(Refused):
                await self.platform.delete(self.entry.address, message)
        starts = self.entry.fresh_starts + 1
        async with self.db.transaction() as tx:
            await tx.execute("DELETE FROM parts WHERE post = ?", self.entry.id)
            sql = "UPDATE outbox SET fresh_starts = ?, sending_since = NULL WHERE id = ?"
            await tx.execute(sql, starts, self.entry.id)
        self.entry = replace(self.entry, fresh_starts=starts, sending_since=None)

    async def _delete(self, ordinal: int, message: str) -> None:
        with contextlib.suppress(Gone):
            await self.platform.delete(self.entry.address, message)
        sql = "DELETE FROM parts WHERE post = ? AND ordinal = ?"
        await self.db.execute(sql, self.entry.id, ordinal)

    async def _record(self, ordinal: int, message: str, shown: str) -> None:
        """A trigger clears `sending_since` with it."""
        sql = "REPLACE INTO parts SELECT id, ?, ?, ? FROM outbox WHERE id = ?"
        await self.db.execute(sql, ordinal, message, shown, self.entry.id)

    def _key(self, ordinal: int) -> str:
        key = self.entry.key + "+" * self.entry.fresh_starts
        return f"{key}#{ordinal}" if ordinal else key


def _hash(part: Post) -> str:
    return hashlib.sha256(repr((part.text, part.buttons, part.ping)).encode()).hexdigest()[:16]
