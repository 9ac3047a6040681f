"""Compares a scan of the disk with the catalog."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass

from core.library.documents import extension
from core.library.folder.disk_scan import WHOLE, FileState
from core.library.folder.mount_check import IN_MAIN
from core.library.folder.sync.tree_scan import TreeScan
from core.library.secret_detection import credential_by_name
from core.library.sources import MESSAGES, Sources
from core.store.database import Queries

RECORDED = """
    SELECT path, size, modified_ns, changed_ns, reader, credential, 0 AS held
    FROM documents JOIN contents ON hash = content {0}
    UNION ALL
    SELECT path, size, modified_ns, changed_ns, reader, cause, 1 FROM held_back {0}
"""
# "0" is the character after "/".
BELOW = """
    WHERE path IN (
        SELECT d.path FROM json_each(?1) j CROSS JOIN documents d
        WHERE d.path = j.value OR (d.path > j.value || '/' AND d.path < j.value || '0')
        UNION ALL
        SELECT h.path FROM json_each(?1) j CROSS JOIN held_back h
        WHERE h.path = j.value OR (h.path > j.value || '/' AND h.path < j.value || '0')
    )
"""


@dataclass(frozen=True, slots=True)
class Diff:
    """The paths at which the disk and the catalog differ, by what happened to them."""

    moved: dict[str, str]
    """Old path to new."""
    gone: list[str]
    maybe_renamed: list[str]
    """Gone too, but perhaps renamed to one of the `rename_targets`."""
    rename_targets: list[str]
    """New files with the size or the name of one that is gone."""
    edited: list[str]
    added: list[str]
    doubtful: list[str]
    """Probably as they were, but to be checked or read again."""


async def catalog_rows_below(
    db: Queries, sources: Sources, paths: Collection[str]
) -> list[sqlite3.Row]:
    """Returns the catalog's documents and held-back files at and below the paths."""
    rows: list[sqlite3.Row] = []
    if WHOLE in paths:
        names = json.dumps([folder.name for folder in sources.named])
        rows = await db.rows(RECORDED.format(f"WHERE {IN_MAIN}"), MESSAGES, names)
        paths = [path for path in paths if sources.of(path) is not sources.main]
    if paths:
        rows += await db.rows(RECORDED.format(BELOW), json.dumps(list(paths)))
    return rows


def compare(scan: TreeScan, rows: list[sqlite3.Row], reader: str) -> Diff:
    """Works out which files were added, edited, moved or deleted since the rows were written."""
    new = dict(scan.files)
    lost: dict[str, FileState] = {}
    edited: list[str] = []
    doubtful: list[str] = []
    for row in rows:
        path = row["path"]
        stored = FileState(row["size"], row["modified_ns"], row["changed_ns"])
        state = new.pop(path, None)
        if state is None:
            if scan.lacks(path):
                lost[path] = stored
        elif state.size_and_time != stored.size_and_time or _allowance_changed(scan, row):
            edited.append(path)
        elif state != stored or row["reader"] != reader:
            doubtful.append(path)

    moved = _pair(lost, new, lambda path, state: (state.size_and_time, _name(path)))
    moved |= _pair(lost, new, lambda path, state: (state.size_and_time, extension(path)))
    rename_targets = _alike(new, lost)
    maybe_renamed = _alike(lost, new)
    return Diff(
        moved=moved,
        gone=sorted(lost.keys() - maybe_renamed),
        maybe_renamed=sorted(maybe_renamed),
        rename_targets=sorted(rename_targets),
        edited=edited,
        added=sorted(new.keys() - rename_targets),
        doubtful=[*doubtful, *moved.values()],
    )


def _allowance_changed(scan: TreeScan, row: sqlite3.Row) -> bool:
    """Tells whether a `!` line for a credential has come or gone."""
    is_credential = row["credential"] or credential_by_name(_name(row["path"]))
    return bool(is_credential) and scan.allows(row["path"]) == bool(row["held"])


def _pair(
    lost: dict[str, FileState], new: dict[str, FileState], key: Callable[[str, FileState], Hashable]
) -> dict[str, str]:
    """Pairs the lost and new files that alone share a key, and takes them out of both."""
    if not lost:
        return {}
    lost_by_key, new_by_key = _grouped(lost, key), _grouped(new, key)
    pairs = {}
    for shared, old_paths in lost_by_key.items():
        new_paths = new_by_key.get(shared, [])
        if len(old_paths) == 1 and len(new_paths) == 1:
            pairs[old_paths[0]] = new_paths[0]
            del lost[old_paths[0]], new[new_paths[0]]
    return pairs


def _grouped(
    files: dict[str, FileState], key: Callable[[str, FileState], Hashable]
) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for path, state in files.items():
        groups[key(path, state)].append(path)
    return groups


def _alike(files: dict[str, FileState], others: dict[str, FileState]) -> set[str]:
    """Returns the files that have the size or the name of one of the others."""
    sizes = {state.size for state in others.values()}
    names = {_name(path) for path in others}
    return {path for path, state in files.items() if state.size in sizes or _name(path) in names}


def _name(path: str) -> str:
    return path.rpartition("/")[2]
