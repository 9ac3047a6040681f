"""Follows restricted files and folders that cannot be opened, and so are in no catalog.

When one turns up at an open path, that path is hidden until it is released. That covers its name,
and whatever is in it once it can be read.
"""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from core.library.folder import rename_tracking
from core.library.folder.restrictions import Restrictions
from core.library.folder.sync.sync_state import FAILED
from core.library.folder.sync.tree_scan import TreeScan
from core.library.sources import Sources
from core.store.database import Queries
from core.store.state import get_state, set_state

FOLLOWED = "folder.unopened_restricted"


async def follow_unopened(
    db: Queries, restrictions: Restrictions, scan: TreeScan, new_files: Collection[str]
) -> None:
    """Hide the new path of each that has moved. Call this before the scan's failures are stored."""
    if not restrictions.paths:
        return
    stored = await get_state(db, FOLLOWED, {})
    failed_before = await get_state(db, FAILED, {})
    if not (stored or failed_before or scan.failed):
        return
    now = time.time()
    # One that has gone is waited for as long as a document is.
    followed = {path: {"inode": None} for path in filter(restrictions.over, failed_before)} | {
        path: facts
        for path, facts in stored.items()
        if path in failed_before or facts.get("gone_at", now) > now - rename_tracking.SECONDS
    }
    newly_failed = scan.failed.keys() - failed_before.keys()
    arrivals = newly_failed | (_with_parents(new_files) if followed else set())
    inodes = await asyncio.to_thread(_inodes, scan.sources, {*arrivals, *scan.failed, *followed})
    gone = {path: facts["inode"] for path, facts in followed.items() if path not in inodes}
    by_inode = {inode: path for path, inode in gone.items() if inode}
    # A move to another disk, and some shares, give a new inode.
    by_name = {PurePosixPath(path).name: path for path in gone}
    for path in sorted(arrivals):
        old = by_inode.get(inodes.get(path))
        top = None
        if path in newly_failed:
            old = old or by_name.get(PurePosixPath(path).name)
            top = await restrictions.of_neighbours(db, path)
        if top := restrictions.after_move(old, None, path) if old else top:
            await restrictions.hold(path, like=top)
    present = {
        path: {"inode": inodes.get(path)}
        for path in {*scan.failed, *(followed.keys() & failed_before.keys() & inodes.keys())}
        if restrictions.over(path)
    }
    present |= {path: {"gone_at": now, **followed[path]} for path in gone}
    if present != stored:
        await set_state(db, FOLLOWED, present)


def _with_parents(paths: Iterable[str]) -> set[str]:
    return {str(one) for path in paths for one in (path, *PurePosixPath(path).parents[:-1])}


def _inodes(sources: Sources, paths: Iterable[str]) -> dict[str, int]:
    """Look up those of the paths that exist, in listings, which need no right to open them."""
    by_parent = defaultdict(set)
    for path in paths:
        by_parent[path.rpartition("/")[0]].add(path)
    found = {}
    for parent, wanted in by_parent.items():
        with suppress(OSError), os.scandir(sources.existing_file(parent)) as entries:
            for entry in entries:
                path = str(PurePosixPath(parent, entry.name.encode(errors="replace").decode()))
                if path in wanted:
                    found[path] = entry.inode()
    return found
