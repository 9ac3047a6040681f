"""Connections that run short statements on the event loop, and decline all others.

Most statements cost far less than a trip to a thread. `benchmarks/database_reads.py` measures what
this saves.
"""

import sqlite3
import time
from collections.abc import Sequence

LOOP_SECONDS = 0.002
"""How long a statement may hold up the event loop before it is left to a thread."""
LONGEST_ROW = 200_000
"""The bytes that a row may have on the loop, since copying one cannot be interrupted."""
WRITES_TO_A_CHECKPOINT = 200


class LoopReader:
    """Runs short reads on a connection that never waits for a lock."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("PRAGMA query_only = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_ROW)

    def rows(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row] | None:
        """Return the rows, or None if the read is long, large or would have to wait."""
        return _attempt(self._connection, sql, values)


class LoopWriter:
    """Runs short writes on a connection that never waits for a lock."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._writes = 0
        connection.execute("PRAGMA wal_autocheckpoint = 0")

    def begin(self) -> bool:
        """Begin a transaction, or return False.

        A checkpoint waits for the disk, so this connection makes none. It declines a write now and
        then, which lets the connection that takes over make one.
        """
        self._writes += 1
        if self._writes % WRITES_TO_A_CHECKPOINT == 0:
            return False
        if _attempt(self.connection, "BEGIN IMMEDIATE", ()) is None:
            self.connection.rollback()
            return False
        return True

    def execute(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row] | None:
        """Commit one statement and return its rows, or change nothing and return None."""
        # What is deleted is overwritten, however large it is. Others manage their own transaction.
        if not sql.lstrip().startswith(("INSERT", "REPLACE", "UPDATE")):
            return None
        # On its own, a statement may be interrupted after it has committed, and then run twice.
        if not self.begin():
            return None
        with self.connection:
            usual = self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_ROW)
            try:
                rows = _attempt(self.connection, sql, values)
            finally:
                self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, usual)
            if rows is None:
                self.connection.rollback()
        return rows


def _attempt(
    connection: sqlite3.Connection, sql: str, values: Sequence[object]
) -> list[sqlite3.Row] | None:
    deadline = time.perf_counter() + LOOP_SECONDS
    connection.set_progress_handler(lambda: time.perf_counter() > deadline, 1000)
    try:
        return connection.execute(sql, values).fetchall()
    except (sqlite3.OperationalError, sqlite3.DataError):
        return None
    finally:
        connection.set_progress_handler(None, 0)
