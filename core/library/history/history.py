"""Channel history as the chat side uses it: channels and messages go in, and come out again."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager

from core.library.history.messages import ChannelMessage, IndexedChannel, as_channel, as_message
from core.library.history.update import STORED, WAS_ON, HistoryUpdate, history_update
from core.library.search.engine import SearchEngine
from core.store.database import Database
from core.store.state import get_state

Verifier = Callable[[Sequence[ChannelMessage]], Awaitable[bool]]


class History:
    """Stores what people said in the indexed channels, as documents that search finds."""

    def __init__(self, db: Database, search: SearchEngine, vectors_due: asyncio.Event) -> None:
        self._db, self._search, self._vectors_due = db, search, vectors_due
        self.verifier: Verifier | None = None
        """Asks the platform about messages that are to be cited, and stores any edit or deletion.

        It returns False if it could not tell. Without one, what is stored counts as confirmed.
        """

    async def channels(self) -> list[IndexedChannel]:
        rows = await self._db.rows("SELECT * FROM history_channels ORDER BY id")
        return [as_channel(row) for row in rows]

    async def channel(self, channel: str) -> IndexedChannel | None:
        row = await self._db.row("SELECT * FROM history_channels WHERE id = ?", channel)
        return as_channel(row) if row else None

    async def was_ever_on(self) -> bool:
        """Tells whether a channel is or was indexed, so that its words may be in the indexes."""
        return bool(await get_state(self._db, WAS_ON, False))

    async def set_channel(self, channel: IndexedChannel) -> None:
        """Starts to index a channel, or follows a change of its name or its privacy."""
        if channel != await self.channel(channel.id):
            async with self._update() as update:
                await update.set_channel(channel)

    async def remove_channel(self, channel: str) -> None:
        """Removes a channel with all its messages."""
        async with self._update() as update:
            await update.remove_channel(channel)

    async def put(self, messages: Sequence[ChannelMessage]) -> None:
        """Stores new and edited messages, in any order and however often they come."""
        async with self._update() as update:
            for message in messages:
                await update.put(message, message.checked_at or time.time())

    async def delete(self, channel: str, ids: Collection[str], for_good: bool = True) -> None:
        """Removes messages. If `for_good`, a page that was fetched earlier cannot restore them."""
        async with self._update() as update:
            if for_good:
                await update.leave_out(channel, ids, "deleted")
            else:
                await update.remove(channel, ids)

    async def remove_thread(self, channel: str, thread: str) -> None:
        """Removes a thread's replies."""
        async with self._update() as update:
            await update.remove_replies(channel, thread)

    async def make_searchable(self) -> None:
        """Updates the keyword index, and has the vectors follow. It needs the index lock."""
        self._vectors_due.set()
        await self._search.sync_keywords()

    async def message(self, channel: str, message: str) -> ChannelMessage | None:
        row = await self._db.row(STORED, channel, message)
        return as_message(row) if row else None

    async def messages(
        self, channel: str, since: float = 0, until: float = math.inf, thread: str | None = None
    ) -> list[ChannelMessage]:
        """Returns the stored messages of a span of time, both ends included, oldest first.

        `thread` keeps to one thread with its root, or to the top level if it is empty.
        """
        sql = "SELECT * FROM history_messages WHERE channel = ? AND sent_at BETWEEN ? AND ?"
        values: tuple[object, ...] = (channel, since, until)
        if thread:
            sql, values = f"{sql} AND thread = ?", (*values, thread)
        elif thread is not None:
            sql += " AND thread IN ('', id)"
        return [as_message(row) for row in await self._db.rows(f"{sql} ORDER BY number", *values)]

    async def verify(self, numbers: Collection[int]) -> bool:
        """Has the platform confirm, edit or delete some messages. Tells whether it could."""
        if self.verifier is None:
            return True
        rows = await self._db.rows(
            "SELECT * FROM history_messages WHERE number IN (SELECT value FROM json_each(?))",
            json.dumps(list(numbers)),
        )
        return await self.verifier([as_message(row) for row in rows])

    @asynccontextmanager
    async def _update(self) -> AsyncIterator[HistoryUpdate]:
        async with self._db.transaction() as tx, history_update(tx) as update:
            yield update
