"""Connections to the one SQLite file."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from core.store.loop_connections import LOOP_SECONDS, LoopReader, LoopWriter
from core.store.migrate import migrate

READERS = 3
BUSY_SECONDS = 30
CACHED_STATEMENTS = 500
# secure_delete overwrites what was erased, so that it does not linger in free pages.
WRITER_PRAGMAS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"

T = TypeVar("T")


class Queries:
    """The queries that a database and an open transaction both offer."""

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run a statement that only reads, and return all its rows."""
        raise NotImplementedError

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run a few reads on one connection: on a thread, unless in a small transaction."""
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


class _Turns:
    """Lets other tasks run now and then during a series of statements that never wait."""

    def __init__(self) -> None:
        self._task = 0
        self._ends = 0.0

    async def give_way(self) -> None:
        """Yield if this task has had its time. Another task's statement starts a new turn."""
        task = id(asyncio.current_task())
        if task == self._task:
            if time.perf_counter() <= self._ends:
                return
            await asyncio.sleep(0)
        self._task, self._ends = task, time.perf_counter() + LOOP_SECONDS


class ThreadConnection:
    """A connection that does its work on a thread of its own, in the order given."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._thread = ThreadPoolExecutor(1, "database")
        self._turns = _Turns()
        self._last: Future[Any] | None = None

    @property
    def is_idle(self) -> bool:
        """Whether all its work is done. Work goes on when its task is cancelled."""
        return self._last is None or self._last.done()

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run work as `run` does, but hold the event loop for it if it is done in a moment.

        The writer is taken while its task waits. Were that a round of a busy event loop for each
        statement, the writer would be the ceiling of the whole service.
        """
        await self._turns.give_way()
        done = self._submit(work)
        with suppress(TimeoutError):
            return done.result(LOOP_SECONDS)
        return await asyncio.wrap_future(done)

    def run(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._submit(work))

    def _submit(self, work: Callable[[sqlite3.Connection], T]) -> Future[T]:
        self._last = future = self._thread.submit(work, self._connection)
        return future

    async def close(self) -> None:
        closed = self.run(sqlite3.Connection.close)
        self._thread.shutdown(wait=False)
        await asyncio.shield(closed)


class _HeldConnection:
    """A connection that already holds the write lock, and does its work on the event loop."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._turns = _Turns()

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        await self._turns.give_way()
        return work(self._connection)


class Transaction(Queries):
    """Runs queries inside one open transaction, whose reads see its own writes."""

    def __init__(self, connection: ThreadConnection | _HeldConnection) -> None:
        self._write = connection.write

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await self._write(work)

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self._write(lambda writer: writer.execute(sql, values).fetchall())

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self.rows(sql, *values)

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._write(lambda writer: writer.executemany(sql, rows).close())

    async def write_blob(self, table: str, column: str, row_id: int, data: bytes) -> None:
        """Fill a `zeroblob` of the same length. Unlike a statement, this lets other threads run."""

        def write(writer: sqlite3.Connection) -> None:
            with writer.blobopen(table, column, row_id) as blob:
                blob.write(data)

        await self._write(write)


class Database(Queries):
    """Runs queries on one writer behind a lock, and on readers that see only what is committed."""

    def __init__(
        self,
        writer: ThreadConnection,
        loop_reader: LoopReader,
        loop_writer: LoopWriter,
        path: Path,
        stack: AsyncExitStack,
    ) -> None:
        self.path, self._inode = path.absolute(), path.stat().st_ino
        self._stack = stack
        self._loop_reader, self._loop_writer = loop_reader, loop_writer
        self._turns = _Turns()
        self._writer = writer
        self._writing = asyncio.Lock()
        self._readers: asyncio.LifoQueue[ThreadConnection] = asyncio.LifoQueue()
        for _ in range(READERS):
            self._readers.put_nowait(self.add_reader())

    def is_in_place(self) -> bool:
        """Whether its file is still at its path. SQLite goes on writing to one that was deleted."""
        return self.path.exists() and self.path.stat().st_ino == self._inode

    def add_reader(self) -> ThreadConnection:
        """Open a reader for work that computes between its reads. It closes with the database."""
        connection = _connect(self.path, BUSY_SECONDS)
        connection.execute("PRAGMA query_only = ON")
        reader = ThreadConnection(connection)
        self._stack.push_async_callback(reader.close)
        return reader

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        await self._turns.give_way()
        rows = self._loop_reader.rows(sql, values)
        if rows is None:
            return await self.rows_on_thread(sql, *values)
        return rows

    async def rows_on_thread(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Read on one of the readers' threads, however long it takes."""
        return await self.read(lambda reader: reader.execute(sql, values).fetchall())

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        reader = await self._readers.get()
        try:
            return await reader.run(work)
        finally:
            self._readers.put_nowait(reader)

    async def read_blob(self, table: str, column: str, row_id: int) -> bytes | None:
        """Return a value of any size without holding up other threads, or None if it is gone."""
        sql = f"SELECT CAST({column} AS BLOB) FROM {table} WHERE rowid = ?"
        if (rows := self._loop_reader.rows(sql, [row_id])) is not None:
            return bytes(rows[0][0]) if rows else None

        def read(reader: sqlite3.Connection) -> bytes | None:
            with snapshot(reader):
                if not reader.execute(
                    f"SELECT 1 FROM {table} WHERE rowid = ?", [row_id]
                ).fetchall():
                    return None
                with reader.blobopen(table, column, row_id, readonly=True) as blob:
                    return blob.read()

        return await self.read(read)

    async def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run one statement that writes, as a transaction of its own."""
        await self._turns.give_way()
        async with self._writing:
            rows = self._loop_writer.execute(sql, values) if self._writer.is_idle else None
            if rows is None:
                return await Transaction(self._writer).execute(sql, *values)
            return rows

    @asynccontextmanager
    async def transaction(self, is_small: bool = False) -> AsyncIterator[Transaction]:
        """Commit the block's writes together, or none of them if it fails or is cancelled.

        If it `is_small`, it runs on the event loop unless it would have to wait, so each of its
        statements must be sure to be short.
        """
        async with self._writing:
            if is_small and self._writer.is_idle and self._loop_writer.begin():
                with self._loop_writer.connection as connection:
                    yield Transaction(_HeldConnection(connection))
                return
            try:
                await Transaction(self._writer).execute("BEGIN IMMEDIATE")
                yield Transaction(self._writer)
                await self._writer.write(sqlite3.Connection.commit)
            except BaseException:
                # A cancelled statement still runs, and would leave the transaction open.
                await asyncio.shield(self._writer.run(sqlite3.Connection.rollback))
                raise


@contextmanager
def snapshot(connection: sqlite3.Connection) -> Iterator[None]:
    """Let all of the block's reads see one state of the database, inside a transaction or not."""
    connection.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        connection.execute("RELEASE snapshot")


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    """Open the database, after creating it or bringing it to the current format."""
    await asyncio.to_thread(migrate, path)
    async with AsyncExitStack() as stack:

        def connect_on_loop() -> sqlite3.Connection:
            return stack.enter_context(closing(_connect(path, busy_seconds=0)))

        writer = ThreadConnection(_connect(path, BUSY_SECONDS))
        stack.push_async_callback(writer.close)
        await writer.run(lambda opened: opened.executescript(WRITER_PRAGMAS).close())
        loop_writer = connect_on_loop()
        loop_writer.executescript(WRITER_PRAGMAS)
        yield Database(writer, LoopReader(connect_on_loop()), LoopWriter(loop_writer), path, stack)


def _connect(path: Path, busy_seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path,
        timeout=busy_seconds,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=CACHED_STATEMENTS,
    )
    connection.row_factory = sqlite3.Row
    return connection
