"""Writes the changes that need no parsing to the catalog: moved files and deleted ones."""

import asyncio
from pathlib import Path

from core.library.folder import rename_tracking
from core.library.folder.disk_scan import scan_disk
from core.library.folder.mount_check import check_present
from core.library.folder.sync.catalog_writer import CatalogWriter
from core.library.folder.sync.diff import Diff

PATHS_AT_ONCE = 200


async def write_moves(writer: CatalogWriter, diff: Diff) -> None:
    """Gives moved documents their new paths, and notes the vanished ones, which may yet turn up."""
    for old_paths in _chunks(list(diff.moved)):
        async with writer.lock, writer.update() as update:
            for old_path in old_paths:
                await update.move(old_path, diff.moved[old_path])
    for paths in _chunks(diff.gone + diff.maybe_renamed):
        async with writer.db.transaction() as db:
            for path in paths:
                await rename_tracking.note(db, path)


async def write_deletions(writer: CatalogWriter, folder: Path, gone: list[str]) -> None:
    """Removes from the catalog those of the paths that a second scan still does not find."""
    for paths in _chunks(gone):
        async with writer.lock:
            scan = await asyncio.to_thread(scan_disk, folder, paths)
            await check_present(writer.db, folder)
            async with writer.update() as update:
                for path in paths:
                    if scan.lacks(path):
                        await update.remove(path)


def _chunks(paths: list[str]) -> list[list[str]]:
    """Splits the paths, so that no transaction is so long that a question waits for it."""
    return [paths[at : at + PATHS_AT_ONCE] for at in range(0, len(paths), PATHS_AT_ONCE)]
