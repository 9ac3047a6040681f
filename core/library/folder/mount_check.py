"""Tells a share that is not mounted from a folder whose files were deleted."""

import asyncio
import json
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from core.library.folder.disk_scan import FolderMissing, cause_of, identity, scan_disk
from core.library.folder.ignore_rules import IGNORE_FILE, IgnoreRules
from core.library.sources import MESSAGES, Folder
from core.library.sources.mirror import Mirror
from core.store.database import Queries
from core.store.state import get_state, set_state

T = TypeVar("T")
IDENTITY = "folder.identity"
KNOWN_NAMES = "folder.names"
"""The names of the further folders, and of removed ones whose documents have yet to go."""
PLACE = "folder.place"
"""Where each of those lay at its last sync."""
EVERY_NAME = "folder.every_name"
"""The names that further folders have ever had, so that a restore brings none of them back."""
SECONDS = 10
NEVER_SYNCED = "it waits for its first download, which `index` and `run` make"
IN_MAIN = """
    path NOT GLOB ?1 || '/*'
    AND substr(path, 1, instr(path || '/', '/') - 1) NOT IN (SELECT value FROM json_each(?2))
"""
"""The condition on a path of the main folder, given the messages' name and the other folders'."""
IN_NAMED = "SELECT 1 FROM documents WHERE path > ?1 || '/' AND path < ?1 || '0' LIMIT 2"

_hanging: dict[Path, Future[Any]] = {}


async def why_missing(db: Queries, folder: Folder) -> str | None:
    """Says why a folder cannot be read just now, or returns None.

    It is cheap enough for a health check.
    """
    try:
        await check_present(db, folder)
    except FolderMissing as cause:
        return str(cause)
    return None


async def check_present(db: Queries, folder: Folder) -> list[int]:
    """Returns a folder's identity, or raises `FolderMissing`.

    A folder that is suddenly empty counts as missing, unless its only document was deleted.
    A mirror is empty only after its sync has seen to that.
    """
    try:
        if isinstance(folder, Mirror) and not folder.manifest_file.exists():
            raise FolderMissing(NEVER_SYNCED)
        current, is_empty = await in_time(folder.root, _probe)
        if is_empty and not isinstance(folder, Mirror):
            is_same_folder = current == await get_state(db, key_of(IDENTITY, folder.name))
            may_be_deleted = 1 if is_same_folder else 0
            if await count_up_to_two(db, folder) > may_be_deleted:
                raise FolderMissing("it is empty, as a share is when it is not mounted")
    except FolderMissing as cause:
        cause.name = folder.name
        raise
    return current


async def note_present(db: Queries, folder: Folder) -> None:
    """Checks that a folder is present, and stores its identity for the next check."""
    current, key = await check_present(db, folder), key_of(IDENTITY, folder.name)
    if current != await get_state(db, key):
        await set_state(db, key, current)


async def count_up_to_two(db: Queries, folder: Folder) -> int:
    """Tells whether the catalog has none, one or more of a folder's documents."""
    if folder.name:
        return len(await db.rows(IN_NAMED, folder.name))
    names = json.dumps(await get_state(db, KNOWN_NAMES, []))
    return len(await db.rows(f"SELECT 1 FROM documents WHERE {IN_MAIN} LIMIT 2", MESSAGES, names))


def key_of(fact: str, name: str) -> str:
    """Returns the key under which a fact about the folder of this name is stored."""
    return f"{fact}:{name}" if name else fact


async def in_time(root: Path, look: Callable[[Path], T]) -> T:
    """Looks at a folder on a thread, or raises `FolderMissing` if it hangs.

    A share that hangs is not asked again until it has answered, and holds up no exit.
    """
    silent = FolderMissing(f"it did not answer in {SECONDS} seconds")
    if root in _hanging and not _hanging[root].done():
        raise silent
    answer: Future[T] = Future()
    answer.set_running_or_notify_cancel()

    def run() -> None:
        try:
            answer.set_result(look(root))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, name="probe", daemon=True).start()
    try:
        async with asyncio.timeout(SECONDS):
            return await asyncio.wrap_future(answer)
    except TimeoutError:
        _hanging[root] = answer
        raise silent from None


def _probe(folder: Path) -> tuple[list[int], bool]:
    """Returns the folder's identity, and whether it holds nothing but hidden and system files."""
    scan_disk(folder, [])
    try:
        with os.scandir(folder) as entries:
            is_empty = not any(is_sign_of_life(entry.name) for entry in entries)
    except OSError as error:
        raise FolderMissing(cause_of(error)) from error
    return identity(folder), is_empty


def is_sign_of_life(name: str) -> bool:
    """Tells whether a folder with this at its top is more than an empty mount point."""
    return name == IGNORE_FILE or not IgnoreRules().skips(name, True)
