"""Brings a database to the current format: the number of the last file in `migrations/`."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

MIGRATIONS = Path(__file__).with_name("migrations")


class NewerHome(Exception):
    """A later release wrote this home."""


def migrate(path: Path, migrations: Path = MIGRATIONS) -> None:
    steps = {int(file.name.partition("_")[0]): file for file in migrations.glob("*.sql")}
    with FileLock(f"{path}.migrating"), closing(sqlite3.connect(path, timeout=30)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > max(steps):
            raise NewerHome(
                f"{path} has format {version}, and this release reads up to {max(steps)}. "
                "Upgrade Threadlore, or restore a backup that this release made."
            )
        if version == 0:
            connection.execute("PRAGMA journal_mode = WAL")
        elif version < max(steps):
            with closing(sqlite3.connect(f"{path}.format-{version}")) as backup:
                connection.backup(backup)
        for number in sorted(number for number in steps if number > version):
            script = steps[number].read_text(encoding="utf-8")
            connection.executescript(f"BEGIN; {script}\nPRAGMA user_version = {number}; COMMIT;")
