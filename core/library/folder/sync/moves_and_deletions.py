"""Writes the changes that need no parsing to the catalog: moved files and deleted ones."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from core.library.folder import rename_tracking
from core.library.folder.disk_scan import FolderMissing
from core.library.folder.mount_check import check_present
from core.library.folder.sync.catalog_writer import CatalogWriter
from core.library.folder.sync.diff import Diff
from core.library.folder.sync.tree_scan import scan_tree
from core.library.sources import Folder, Sources

PATHS_AT_ONCE = 200


async def write_moves(writer: CatalogWriter, diff: Diff) -> None:
    """Gives moved documents their new paths, and notes the vanished ones, which may yet turn up."""
    for old_paths in _chunks(list(diff.moved)):
        async with writer.lock, writer.update() as update:
            for old_path in old_paths:
                await update.move(old_path, diff.moved[old_path])
    await _note_departures(writer, diff.gone + diff.maybe_renamed)


async def write_deletions(writer: CatalogWriter, sources: Sources, gone: list[str]) -> None:
    """Removes from the catalog those of the paths that a second scan still does not find."""
    for paths in _chunks(gone):
        async with writer.lock:
            scan = await asyncio.to_thread(scan_tree, sources, paths)
            for folder in sources.folders_of(paths):
                await check_present(writer.db, folder)
            async with writer.update() as update:
                for path in paths:
                    if scan.lacks(path):
                        await update.remove(path)


async def note_restricted_departures(
    writer: CatalogWriter, sources: Sources, folders: Collection[Folder]
) -> None:
    """Notes the restricted documents that have vanished from some folders, ahead of their sync.

    One may be arriving in another folder just now, edited so that its bytes are not known.
    """
    db, restrictions = writer.db, writer.restrictions
    if not (folders and restrictions.paths):
        return
    restricted = await restrictions.hidden_paths()
    for folder in folders:
        paths = [path for path in restricted if sources.of(path) is folder]
        if not paths:
            continue
        with suppress(FolderMissing):
            await check_present(db, folder)
            scan = await asyncio.to_thread(scan_tree, sources, paths)
            await _note_departures(writer, list(filter(scan.lacks, paths)))


async def _note_departures(writer: CatalogWriter, gone: list[str]) -> None:
    for paths in _chunks(gone):
        async with writer.db.transaction() as db:
            for path in paths:
                await rename_tracking.note(db, path)


def _chunks(paths: list[str]) -> list[list[str]]:
    """Splits the paths, so that no transaction is so long that a question waits for it."""
    return [paths[at : at + PATHS_AT_ONCE] for at in range(0, len(paths), PATHS_AT_ONCE)]
