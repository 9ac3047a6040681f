"""Connections to the one SQLite file."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import Any

import aiosqlite

from core.store.migrate import migrate

READERS = 3
BUSY_SECONDS = 30
GLANCE_SECONDS = 0.002


class Queries:
    """What a database and an open transaction both offer. Use RETURNING for a new row's id."""

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        raise NotImplementedError

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        raise NotImplementedError

    async def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *values)), None)

    async def value(self, sql: str, *values: object) -> Any:
        row = await self.row(sql, *values)
        return None if row is None else row[0]


class Transaction(Queries):
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return list(await self._connection.execute_fetchall(sql, values))

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self.rows(sql, *values)

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._connection.executemany(sql, rows)


class _Glance:
    """Reads on the event loop, since most reads cost far less than a trip to a thread."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._deadline = 0.0
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA query_only = ON")
        connection.set_progress_handler(lambda: time.perf_counter() > self._deadline, 200)

    def rows(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row] | None:
        """None if the read would take a while, or would have to wait."""
        self._deadline = time.perf_counter() + GLANCE_SECONDS
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError:
            return None


class Database(Queries):
    """One writer behind a lock, and a few readers that see only what is committed."""

    def __init__(
        self, writer: aiosqlite.Connection, readers: list[aiosqlite.Connection], glance: _Glance
    ) -> None:
        self._glance = glance
        self._writer = writer
        self._writing = asyncio.Lock()
        self._readers: asyncio.LifoQueue[aiosqlite.Connection] = asyncio.LifoQueue()
        for reader in readers:
            self._readers.put_nowait(reader)

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        await asyncio.sleep(0)  # A loop of reads must still let others run.
        if (rows := self._glance.rows(sql, values)) is not None:
            return rows
        reader = await self._readers.get()
        try:
            return list(await reader.execute_fetchall(sql, values))
        finally:
            self._readers.put_nowait(reader)

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run one statement that writes, as a transaction of its own."""
        async with self._writing:
            return list(await self._writer.execute_fetchall(sql, values))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        async with self._writing:
            try:
                await self._writer.execute_fetchall("BEGIN IMMEDIATE")
                yield Transaction(self._writer)
                await self._writer.commit()
            except BaseException:
                # A cancelled statement still runs, and would leave the transaction open.
                await asyncio.shield(self._writer.rollback())
                raise


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    await asyncio.to_thread(migrate, path)
    async with AsyncExitStack() as stack:

        async def connect(pragmas: str) -> aiosqlite.Connection:
            opening = aiosqlite.connect(path, isolation_level=None, timeout=BUSY_SECONDS)
            connection = await stack.enter_async_context(opening)
            connection.row_factory = sqlite3.Row
            await connection.executescript(pragmas)
            return connection

        # secure_delete overwrites what was erased, so that it does not linger in free pages.
        writer = await connect(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
        )
        readers = [await connect("PRAGMA query_only = ON") for _ in range(READERS)]
        own = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None, timeout=0)))
        yield Database(writer, readers, _Glance(own))
