"""Brings the index up to date for a command, itself or through the running service."""

import asyncio
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bot.errors import UserError
from bot.service.locks import do_or_queue, is_served
from bot.wiring import explaining_collisions
from core.dispatch import pending_settings
from core.library.folder.named_folders import claim_names
from core.library.folder.restrictions import Restrictions, UnknownRestriction
from core.library.library import Library
from core.store.home import Home

JOB = "index"
Depth = Literal["words", "scans", "vectors"]
"""How far a sync goes: the keyword index, then OCR too, then the second pass and vectors too."""
PATIENCE_SECONDS = 10
STILL_READING = "The service is still reading new or changed files, so these may be missing here."
NEEDS_RESTART = "The running service takes up the change to [[folders]] only when it is restarted."


async def sync_index(library: Library, home: Home, depth: Depth = "words") -> None:
    """Sync the folders, or wait for the process that holds the index lock to do so."""
    await check_names(library, home)
    work = partial(index, library, depth, show=True)
    await do_or_queue(library.db, home, f"{JOB}.{depth}", depth, work, is_slow=depth != "words")


async def sync_for_question(library: Library, home: Home) -> None:
    """Sync the words, but do not wait long for a running service that is taking in large files."""
    await check_names(library, home)
    work = partial(index, library, "words", show=True)
    kind = f"{JOB}.words"
    if not await do_or_queue(library.db, home, kind, "words", work, patience=PATIENCE_SECONDS):
        print(STILL_READING, file=sys.stderr)


async def index(library: Library, depth: Depth, show: bool = False) -> None:
    """Sync the folder to a depth, with progress bars if `show`. Needs the index lock."""
    with _bar("Reading files", show) as on_progress:
        await library.indexer.sync(on_progress)
    if depth != "words":
        with _bar("Reading scans", show) as on_progress:
            await library.indexer.finish(vectors=False, on_progress=on_progress)
    if depth == "vectors":
        with _bar("Checking tables and columns", show) as on_progress:
            await library.indexer.check_layouts(on_progress)
        with _bar("Reading scans beside typed text", show) as on_progress:
            await library.indexer.finish(vectors=False, on_progress=on_progress)
        with _bar("Making vectors", show) as on_progress:
            await library.indexer.finish(vectors=True, on_progress=on_progress)


async def sync_drives(library: Library, home: Home, may_be_empty: Collection[str] = ()) -> None:
    """Bring each drive's mirror up to date. Those that are named may lose all their files."""
    names = [mirror.name for mirror in library.drives.mirrors]
    if unknown := [name for name in may_be_empty if name not in names]:
        raise UserError(f'No entry in [[folders]] with a remote is named "{unknown[0]}".')
    await check_names(library, home)
    if not is_served(home):
        await asyncio.to_thread(library.drives.remove_unused)
    elif "folders" in (await pending_settings.load(library.db)).need_restart:
        print(NEEDS_RESTART, file=sys.stderr)
    if names:
        with Console(stderr=True).status("Syncing drives"):
            await library.drives.sync(may_be_empty)


async def check_names(library: Library, home: Home) -> None:
    """Refuse a new folder's name that the main folder has at its top."""
    with explaining_collisions(home):
        await claim_names(library.db, library.sources)


async def check_restrictions(restrictions: Restrictions, home: Home) -> None:
    """Refuse a restricted path that matches nothing, since it is probably misspelt."""
    try:
        await restrictions.check()
    except UnknownRestriction as error:
        raise UserError(f"{home.settings}: [[restricted]]: {error}") from None


@contextmanager
def _bar(title: str, show: bool) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that draws a progress bar on stderr, once there is something to do."""
    # While it shows, log lines are printed above it. They stay whole, to be copied or searched.
    console = Console(stderr=True, soft_wrap=True)
    columns = (TextColumn(title), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(*columns, console=console, redirect_stdout=False)
    task = progress.add_task(title)

    def advance(done: int, total: int) -> None:
        if show and total:
            progress.update(task, completed=done, total=total)
            progress.start()

    try:
        yield advance
    finally:
        if progress.live.is_started:
            progress.stop()
