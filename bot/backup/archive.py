"""Makes and restores backups: zip files of all in a home that the folder cannot give again."""

import shutil
import sqlite3
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from bot.backup.newer_access import keep_newer_access
from bot.config.home_location import prepare_home
from bot.errors import UserError
from bot.service import locks
from core.chat import inbox
from core.chat.sending import outbox
from core.dispatch.jobs.catch_up import start_afresh
from core.store.database import Database, open_database
from core.store.home import Home
from core.store.migrate import copy_database, format_of

REPLACED = "replaced-"
"""How the name begins of a directory in the home that holds what a restore replaced."""


def back_up(home: Home, file: Path) -> None:
    """Write a backup of a home to a file.

    It needs no valid settings and migrates nothing, so it also serves before an upgrade.
    """
    if not home.database.exists():
        raise UserError(f"{home.root} holds no database yet, so there is nothing to back up.")
    with TemporaryDirectory(dir=file.parent, prefix=".writing-") as scratch:
        copy = Path(scratch, home.database.name)
        draft = Path(scratch, "backup")
        try:
            with closing(sqlite3.connect(home.database, timeout=30)) as connection:
                copy_database(connection, copy)
        except sqlite3.OperationalError as error:
            raise UserError(f"The database cannot be copied to {file.parent}: {error}.") from None
        if damage := damage_in(copy):
            raise UserError(f"{home.database} is damaged ({damage}), so no backup was made.")
        draft.touch(0o600)
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.write(copy, copy.name)
            for top in _beside_the_database(home):
                for path in filter(Path.is_file, (top, *top.rglob("*"))):
                    with suppress(FileNotFoundError):  # The service has just removed it.
                        archive.write(path, path.relative_to(home.root))
        draft.replace(file)


async def restore(
    file: Path, folder: Path, home: Home, replace: bool, tell: Callable[[str], object] | None = None
) -> Path | None:
    """Restore a backup into a home, and return where the home's earlier files now are.

    A bad backup changes nothing. The home's newer access rules hold, and `tell` is told which.
    """
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        for lock in (locks.SERVICE, locks.INDEX):
            if not stack.enter_context(locks.try_lock(home, lock, seconds=1)):
                raise UserError(f"Threadlore is running on {home.root}. Stop it first.")
        if home.database.exists() and not replace:
            raise UserError(
                f"{home.root} already holds a database. Pass --replace to move it aside, "
                "or set THREADLORE_HOME to another place."
            )
        scratch = stack.enter_context(TemporaryDirectory(dir=home.root, prefix=".writing-"))
        staged = Home(Path(scratch))
        _unpack(file, staged)
        async with open_database(staged.database) as db:
            await _rejoin(db)
            kept = await keep_newer_access(home, staged, db)
        prepare_home(folder, home)
        aside = _swap(staged, home)
    if tell:
        for line in kept:
            tell(line)
    return aside


def damage_in(database: Path) -> str | None:
    """Describe the first damage that SQLite finds in a database, if any."""
    try:
        with closing(sqlite3.connect(database, timeout=30)) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


def _beside_the_database(home: Home) -> list[Path]:
    return [home.settings, home.guidelines, home.outputs, home.root / "private"]


def _unpack(file: Path, staged: Home) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            if staged.database.name not in archive.namelist():
                raise zipfile.BadZipFile(f"it holds no {staged.database.name}")
            archive.extractall(staged.root)
        if damage := damage_in(staged.database):
            raise zipfile.BadZipFile(damage)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{file} is damaged, or is no Threadlore backup: {error}.") from None
    with closing(sqlite3.connect(staged.database)) as connection:
        if not format_of(connection, file):
            raise UserError(f"{file} is no Threadlore backup: its database is empty.")


async def _rejoin(db: Database) -> None:
    """Prepare a restored database for the platforms, where life has gone on.

    What waited at the backup may have been posted since, so each post is looked for first.
    """
    async with db.transaction() as tx:
        await start_afresh(tx)
        for message in await inbox.waiting_messages(tx):
            await outbox.assume_replied(tx, message)
        await outbox.assume_interrupted(tx)


def _swap(staged: Home, home: Home) -> Path | None:
    """Move the home's files aside and the restored ones in.

    The database goes first and comes last, so that a restore that was cut off can be rerun.
    """
    journals = [Path(f"{home.database}-{suffix}") for suffix in ("wal", "shm")]
    earlier = [p for p in (home.database, *journals, *_beside_the_database(home)) if p.exists()]
    prefix = f"{REPLACED}{time.strftime('%Y%m%d')}-"
    aside = Path(mkdtemp(prefix=prefix, dir=home.root)) if earlier else home.root
    for path in earlier:
        _move(path, aside / path.relative_to(home.root))
    for derived in filter(Path.exists, (home.index, home.wiki / "sources")):
        shutil.rmtree(derived)
    for page in home.wiki.glob("*.md"):
        page.unlink()
    for path in filter(Path.exists, (*_beside_the_database(staged), staged.database)):
        _move(path, home.root / path.relative_to(staged.root))
    return aside if earlier else None


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
