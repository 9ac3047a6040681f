"""Tells a share that is not mounted from a folder whose files were deleted."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from core.library.folder.disk_scan import FolderMissing, cause_of, identity, scan_disk
from core.library.folder.ignore_rules import IGNORE_FILE, IgnoreRules
from core.store.database import Queries
from core.store.state import get_state, set_state

IDENTITY = "folder.identity"
SECONDS = 10
# A share that hangs holds this one thread, however often it is asked after.
PROBE = ThreadPoolExecutor(1, "probe")


async def why_missing(db: Queries, folder: Path) -> str | None:
    """Says why the folder cannot be read just now, or returns None.

    It is cheap enough for a health check.
    """
    try:
        await asyncio.wait_for(check_present(db, folder), SECONDS)
    except FolderMissing as cause:
        return str(cause)
    except TimeoutError:
        return f"it did not answer in {SECONDS} seconds"
    return None


async def check_present(db: Queries, folder: Path) -> list[int]:
    """Returns the folder's identity, or raises `FolderMissing`.

    A folder that is suddenly empty counts as missing, unless its only document was deleted.
    """
    current, is_empty = await asyncio.wrap_future(PROBE.submit(_probe, folder))
    if is_empty:
        documents = len(await db.rows("SELECT 1 FROM documents LIMIT 2"))
        is_same_folder = current == await get_state(db, IDENTITY)
        may_be_deleted = 1 if is_same_folder else 0
        if documents > may_be_deleted:
            raise FolderMissing("it is empty, as a share is when it is not mounted")
    return current


async def note_present(db: Queries, folder: Path) -> None:
    """Checks that the folder is present, and stores its identity for the next check."""
    current = await check_present(db, folder)
    if current != await get_state(db, IDENTITY):
        await set_state(db, IDENTITY, current)


def _probe(folder: Path) -> tuple[list[int], bool]:
    """Returns the folder's identity, and whether it holds nothing but hidden and system files."""
    scan_disk(folder, [])
    try:
        with os.scandir(folder) as entries:
            is_empty = all(
                entry.name != IGNORE_FILE and IgnoreRules().skips(entry.name, True)
                for entry in entries
            )
    except OSError as error:
        raise FolderMissing(cause_of(error)) from error
    return identity(folder), is_empty
