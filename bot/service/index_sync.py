"""Brings the index up to date for a command, itself or through the running service."""

import asyncio
import sys
from collections.abc import Collection
from functools import partial
from typing import Literal

from bot.errors import UserError
from bot.library_wiring import explaining_collisions
from bot.service.locks import do_or_queue, is_served
from bot.service.progress import progress_bar, spinner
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
    with progress_bar("Reading files", show) as on_progress:
        await library.indexer.sync(on_progress)
    if depth != "words":
        with progress_bar("Reading scans", show) as on_progress:
            await library.indexer.finish(vectors=False, on_progress=on_progress)
    if depth == "vectors":
        with progress_bar("Checking tables and columns", show) as on_progress:
            await library.indexer.check_layouts(on_progress)
        with progress_bar("Reading scans beside typed text", show) as on_progress:
            await library.indexer.finish(vectors=False, on_progress=on_progress)
        with progress_bar("Making vectors", show) as on_progress:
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
        with spinner("Syncing drives"):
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
