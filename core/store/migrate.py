"""Brings a database to the current format: the number of the last file in `migrations/`."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

MIGRATIONS = Path(__file__).with_name("migrations")


class NewerHome(Exception):
    """A later release wrote this home."""


def current_format(migrations: Path = MIGRATIONS) -> int:
    """Return the format that this release writes."""
    return max(_steps(migrations))


def format_of(connection: sqlite3.Connection, name: object, migrations: Path = MIGRATIONS) -> int:
    """Return a database's format, which is 0 if it is empty.

    Raises `NewerHome` for a format that this release cannot read. Its message calls the database
    `name`.
    """
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    current = current_format(migrations)
    if version > current:
        raise NewerHome(
            f"{name} has format {version}, and this release reads up to {current}. "
            "Upgrade Threadlore, or restore a backup that this release made."
        )
    return int(version)


def migrate(path: Path, migrations: Path = MIGRATIONS) -> None:
    """Back up the database, and apply the migrations that it lacks.

    It applies all or none, so that the earlier release still opens a home whose upgrade failed.
    """
    with FileLock(f"{path}.migrating"), closing(sqlite3.connect(path, timeout=30)) as connection:
        version = format_of(connection, path, migrations)
        due = {n: file for n, file in sorted(_steps(migrations).items()) if n > version}
        if not due:
            return
        if version:
            copy_database(connection, Path(f"{path}.format-{version}"))
        else:
            connection.execute("PRAGMA journal_mode = WAL")
        script = "\n".join(file.read_text(encoding="utf-8") for file in due.values())
        connection.executescript(f"BEGIN; {script}\nPRAGMA user_version = {max(due)}; COMMIT;")


def copy_database(connection: sqlite3.Connection, target: Path) -> None:
    """Copy the database as it is at one moment, while others go on writing.

    A failure leaves no half copy.
    """
    temporary = target.with_name(f".writing-{target.name}")
    try:
        temporary.unlink(missing_ok=True)
        with closing(sqlite3.connect(temporary)) as copy:
            connection.backup(copy)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _steps(migrations: Path) -> dict[int, Path]:
    return {int(file.name.partition("_")[0]): file for file in migrations.glob("*.sql")}
