import sqlite3
from contextlib import closing

from tests.core.store.stored_home import HOMES


def format_9(path):
    """Open a new database that holds the stored home of format 9, with its one card."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript((HOMES / "format-9.sql").read_text(encoding="utf-8"))
    return closing(connection)
