"""Compares the disk with the record."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass

from core.library.documents import extension
from core.library.folder.credentials import credential_by_name
from core.library.folder.sync.disk_scan import WHOLE, DiskScan, FileState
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
    moved: dict[str, str]
    """Old path to new."""
    gone: list[str]
    awaited: list[str]
    """Gone too, but perhaps to one of the `heirs`."""
    heirs: list[str]
    """New files with the size or the name of one that is gone."""
    edited: list[str]
    added: list[str]
    doubtful: list[str]
    """Probably as they were, but to be checked or read again."""


async def recorded_below(db: Queries, paths: Collection[str]) -> list[sqlite3.Row]:
    if WHOLE in paths:
        return await db.rows(RECORDED.format(""))
    return await db.rows(RECORDED.format(BELOW), json.dumps(list(paths)))


def compare(found: DiskScan, rows: list[sqlite3.Row], reader: str) -> Diff:
    new, lost, edited, doubtful = dict(found.files), {}, [], []
    for row in rows:
        path, recorded = row["path"], FileState(*row[1:4])
        version = new.pop(path, None)
        if version is None:
            if found.lacks(path):
                lost[path] = recorded
        elif version[:2] != recorded[:2] or _changes_sides(found, row):
            edited.append(path)
        elif version != recorded or row["reader"] != reader:
            doubtful.append(path)

    moved = _pair(lost, new, lambda path, version: (*version[:2], _name(path)))
    moved |= _pair(lost, new, lambda path, version: (*version[:2], extension(path)))
    heirs, awaited = _alike(new, lost), _alike(lost, new)
    return Diff(
        moved=moved,
        gone=sorted(lost.keys() - awaited),
        awaited=sorted(awaited),
        heirs=sorted(heirs),
        edited=edited,
        added=sorted(new.keys() - heirs),
        doubtful=[*doubtful, *moved.values()],
    )


def _changes_sides(found: DiskScan, row: sqlite3.Row) -> bool:
    """Whether a `!` line for a credential has come or gone."""
    is_credential = row["credential"] or credential_by_name(_name(row["path"]))
    return bool(is_credential) and found.rules.allows(row["path"]) == bool(row["held"])


def _pair(
    lost: dict[str, FileState], new: dict[str, FileState], key: Callable[[str, FileState], Hashable]
) -> dict[str, str]:
    """Takes out the lost and new files that alone share a key."""
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, files in enumerate((lost, new) if lost else ()):
        for path, version in files.items():
            groups[key(path, version)][side].append(path)
    pairs = {was[0]: now[0] for was, now in groups.values() if len(was) == len(now) == 1}
    for was, now in pairs.items():
        del lost[was], new[now]
    return pairs


def _alike(files: dict[str, FileState], others: dict[str, FileState]) -> set[str]:
    sizes, names = {version.size for version in others.values()}, set(map(_name, others))
    return {path for path, v in files.items() if v.size in sizes or _name(path) in names}


def _name(path: str) -> str:
    return path.rpartition("/")[2]
