"""A copy of the state that can be changed and thrown away, taken beside a running service."""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.setup import Setup
from bot.wiring import open_desk
from core.dispatch.desk import Desk
from core.store.home import Home
from core.store.jobs import cancel_all_jobs


@asynccontextmanager
async def open_scratch(setup: Setup) -> AsyncIterator[Desk]:
    """Open a desk on a temporary copy of the home.

    It has no platforms, and does not follow the folder.
    """
    with TemporaryDirectory(prefix="threadlore-") as directory:
        scratch = Home(Path(directory))
        await asyncio.to_thread(_copy, setup.home, scratch)
        async with open_desk(replace(setup, home=scratch)) as desk:
            # The real home will do these jobs, and some of them cost money.
            await cancel_all_jobs(desk.db)
            await desk.library.search.sync_keywords()
            yield desk


def _copy(home: Home, scratch: Home) -> None:
    """Copy the indexes, the guidelines and the database.

    Fingerprints go first and the database last, so that an index that changed meanwhile is rebuilt.
    """
    files = [file for file in home.index.glob("*/*") if file.is_file()]
    for file in [*sorted(files, key=lambda file: file.name != "stamp"), home.guidelines]:
        copy = scratch.root / file.relative_to(home.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(file, copy)
    scratch.mirrors.symlink_to(home.mirrors)  # Only read, since nothing here syncs.
    with (
        closing(sqlite3.connect(home.database)) as source,
        closing(sqlite3.connect(scratch.database)) as target,
    ):
        source.backup(target)
