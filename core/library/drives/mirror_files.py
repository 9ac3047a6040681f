"""Changes the files of a mirror. It all blocks, so run it in a thread.

Downloads wait in a folder beside the mirror, so that the indexer never sees half a file.
"""

import filecmp
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from core.library.drives.rclone import Listed
from core.library.folder.disk_scan import cause_of, file_state
from core.library.folder.sync.ingest import CLOCK_TICK_NS
from core.library.sources.links import id_in_links
from core.library.sources.mirror import MirroredFile

SECOND_NS = 10**9


def version_of(alike: Sequence[Listed]) -> str:
    """Sums up what a listing says of the files at one path."""
    return ", ".join(sorted(f"{one.size} {one.modified.timestamp()} {one.id}" for one in alike))


def downloaded(file: Path, alike: Sequence[Listed], is_whole: bool) -> MirroredFile | None:
    """Describes a download, or returns None if it did not arrive.

    Unless the run `is_whole`, a file that differs from the listing may have been cut short.
    """
    state = file_state(file)
    if state is None:
        return None
    version = version_of(alike)
    for listed in alike:
        modified_ns = max(0, listed.modified.timestamp() * SECOND_NS)
        if listed.size in (-1, state.size) and abs(state.modified_ns - modified_ns) < SECOND_NS:
            is_settled = abs(state.changed_ns - modified_ns) > CLOCK_TICK_NS
            return MirroredFile(version=version, id=id_in_links(listed.id), is_settled=is_settled)
    if not is_whole:
        return None
    # It was edited after the listing.
    return MirroredFile(version=version, id=id_in_links(alike[0].id), is_settled=False)


def remove_others(root: Path, files: Collection[str], folders: Collection[str]) -> None:
    """Deletes all of a mirror but these files and folders."""
    for top, subfolders, names in os.walk(root, topdown=False):
        for file in (Path(top, name) for name in names):
            if file.relative_to(root).as_posix() not in files:
                file.unlink()
        for folder in (Path(top, name) for name in subfolders):
            if folder.relative_to(root).as_posix() not in folders:
                with suppress(OSError):  # It holds a file, and the drive lists no folders.
                    folder.rmdir()


def move_in(
    staging: Path, root: Path, files: Collection[str], folders: Collection[str]
) -> Mapping[str, str]:
    """Moves downloads into a mirror, and returns path and cause of those that it cannot hold."""
    root.mkdir(exist_ok=True)
    for folder in folders:
        with suppress(OSError):
            (root / folder).mkdir(parents=True, exist_ok=True)
    failed = {}
    for path in files:
        new, old = staging / path, root / path
        try:
            old.parent.mkdir(parents=True, exist_ok=True)
            if not _is_same(new, old):
                new.replace(old)
        except OSError as error:
            failed[path] = cause_of(error)
    return failed


def _is_same(new: Path, old: Path) -> bool:
    filecmp.clear_cache()
    is_as_old = old.is_file() and old.stat().st_mtime_ns == new.stat().st_mtime_ns
    return is_as_old and filecmp.cmp(new, old, shallow=False)
