"""Stores what `status` says about syncing: when it last ran, and what it could not open."""

from collections.abc import Collection

from core.library.folder.disk_scan import LINK, WHOLE
from core.library.folder.mount_check import IDENTITY, KNOWN_NAMES, PLACE, key_of
from core.library.folder.sync.tree_scan import TreeScan
from core.library.sources import Sources
from core.store.database import Queries
from core.store.state import get_state, set_state

CHECKED_AT = "folder.checked_at"
FAILED = "folder.failed"


async def store_checked_at(db: Queries, moment: float, name: str = "") -> None:
    """Stores when the catalog was last compared with the folder of this name."""
    await set_state(db, key_of(CHECKED_AT, name), moment)


async def checked_at(db: Queries, name: str = "") -> float | None:
    """Returns when the catalog was last compared with a folder, if it ever was."""
    moment: float | None = await get_state(db, key_of(CHECKED_AT, name))
    return moment


async def store_failed_paths(db: Queries, scan: TreeScan, scanned: Collection[str]) -> None:
    """Replaces the stored failures at and below the scanned paths with those of this scan."""
    prefixes = tuple(f"{path}/" for path in scanned)

    def was_scanned(path: str) -> bool:
        is_in_main = scan.sources.of(path) is scan.sources.main
        return (is_in_main and WHOLE in scanned) or f"{path}/".startswith(prefixes)

    old = await get_state(db, FAILED, {})
    elsewhere = {path: cause for path, cause in old.items() if not was_scanned(path)}
    links = {path: cause for path, cause in scan.skipped.items() if cause == LINK}
    new = elsewhere | scan.failed | links
    if new != old:
        await set_state(db, FAILED, new)


async def forget_removed_folders(db: Queries, sources: Sources) -> None:
    """Drops what is stored about folders that have no entry. Their documents must be gone."""
    names = [folder.name for folder in sources.named]
    removed = [name for name in await get_state(db, KNOWN_NAMES, []) if name not in names]
    for name in removed:
        for fact in (CHECKED_AT, IDENTITY, PLACE):
            await set_state(db, key_of(fact, name), None)
    if removed:
        await set_state(db, KNOWN_NAMES, names)
