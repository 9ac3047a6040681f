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
LOOP_READ_SECONDS = 0.002
"""How long a read may hold up the event loop before it is aborted and run on a thread."""


class Queries:
    """The queries that a database and an open transaction both offer."""

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run a statement that only reads, and return all its rows."""
        raise NotImplementedError

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run a statement that writes. Use RETURNING for a new row's id."""
        raise NotImplementedError

    async def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        """Return the first row, or None if there is none."""
        rows = await self.rows(sql, *values)
        return rows[0] if rows else None

    async def value(self, sql: str, *values: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        row = await self.row(sql, *values)
        return None if row is None else row[0]


class Transaction(Queries):
    """Runs queries inside one open transaction, whose reads see its own writes."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return list(await self._connection.execute_fetchall(sql, values))

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self.rows(sql, *values)

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._connection.executemany(sql, rows)


class _LoopReader:
    """Runs short reads on the event loop, since most cost far less than a trip to a thread.

    `benchmarks/database_reads.py` measures what this saves.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._deadline = 0.0
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA query_only = ON")
        connection.set_progress_handler(lambda: time.perf_counter() > self._deadline, 200)

    def rows(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row] | None:
        """Return the rows, or None if the read takes too long or would have to wait."""
        self._deadline = time.perf_counter() + LOOP_READ_SECONDS
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError:
            return None


class Database(Queries):
    """Runs queries on one writer behind a lock, and on readers that see only what is committed."""

    def __init__(
        self,
        writer: aiosqlite.Connection,
        readers: list[aiosqlite.Connection],
        loop_reader: _LoopReader,
        path: Path,
    ) -> None:
        self._path, self._inode = path, path.stat().st_ino
        self._loop_reader = loop_reader
        self._writer = writer
        self._writing = asyncio.Lock()
        self._readers: asyncio.LifoQueue[aiosqlite.Connection] = asyncio.LifoQueue()
        for reader in readers:
            self._readers.put_nowait(reader)

    def is_in_place(self) -> bool:
        """Whether its file is still at its path. SQLite goes on writing to one that was deleted."""
        return self._path.exists() and self._path.stat().st_ino == self._inode

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        await asyncio.sleep(0)  # A loop of reads must still let others run.
        rows = self._loop_reader.rows(sql, values)
        if rows is None:
            return await self.rows_on_thread(sql, *values)
        return rows

    async def rows_on_thread(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Read on one of the readers' threads, however long it takes."""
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
        """Commit the block's writes together, or none of them if it fails or is cancelled."""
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
    """Open the database, after creating it or bringing it to the current format."""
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
        on_loop = stack.enter_context(
            closing(sqlite3.connect(path, isolation_level=None, timeout=0))
        )
        yield Database(writer, readers, _LoopReader(on_loop), path)
