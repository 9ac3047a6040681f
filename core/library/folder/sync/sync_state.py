"""Stores what `status` says about syncing: when it last ran, and what it could not open."""

from collections.abc import Collection

from core.library.folder.disk_scan import LINK, DiskScan
from core.store.database import Queries
from core.store.state import get_state, set_state

CHECKED_AT = "folder.checked_at"
FAILED = "folder.failed"


async def store_checked_at(db: Queries, moment: float) -> None:
    """Stores when the catalog was last compared with the disk."""
    await set_state(db, CHECKED_AT, moment)


async def store_failed_paths(db: Queries, scan: DiskScan, scanned: Collection[str]) -> None:
    """Replaces the stored failures at and below the scanned paths with those of this scan."""
    old = await get_state(db, FAILED, {})
    prefixes = tuple(f"{path}/" if path else "" for path in scanned)
    elsewhere = {path: cause for path, cause in old.items() if not f"{path}/".startswith(prefixes)}
    links = {path: cause for path, cause in scan.skipped.items() if cause == LINK}
    new = elsewhere | scan.failed | links
    if new != old:
        await set_state(db, FAILED, new)
