"""Chooses from a drive's listing what is worth downloading, before anything is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from core.library.drives.rclone import Listed
from core.library.folder.ignore_rules import IGNORE_FILE, IgnoreRules
from core.library.folder.sync.ingest import most_bytes_read
from core.library.readers.registry import is_supported
from core.library.reading import ReadingOptions
from core.library.secret_detection import credential_by_name

LONGEST_NAME_BYTES = 255
SYSTEM_FOLDERS = ("System Volume Information/**", "$RECYCLE.BIN/**", "lost+found/**")
"""What a share shows and lets nobody open."""
PLAIN_FOLDER = re.compile(r"[^#*?\[\]{}\\]+/")


@dataclass(slots=True)
class Selection:
    """What the mirror should hold, and what it lacks for a cause that is worth telling."""

    files: dict[str, list[Listed]] = field(default_factory=lambda: defaultdict(list))
    """By path. On Google Drive several files can have the same."""
    folders: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)
    held_back: dict[str, str] = field(default_factory=dict)


def select(listing: Sequence[Listed], rules: IgnoreRules, options: ReadingOptions) -> Selection:
    """Applies the ignore rules, the check of names for credentials and the limits on size."""
    chosen = Selection()

    @cache
    def enters(folder: str) -> bool:
        return not folder or (enters(folder.rpartition("/")[0]) and not rules.skips(folder, True))

    for entry in sorted(listing, key=lambda entry: (not entry.is_folder, entry.path)):
        path = entry.path
        parent, _, name = path.rpartition("/")
        is_skipped = not entry.is_folder and path != IGNORE_FILE and rules.skips(path)
        if is_skipped or not enters(parent):
            continue
        if not all(map(_can_be_name, path.split("/"))):
            chosen.left_out[path] = "no file here can have its name, so rename it"
        elif entry.is_folder:
            # Also an empty or ignored one, since a restricted path may name it.
            chosen.folders.add(path)
        elif path in chosen.folders:
            chosen.left_out[path] = "a folder on the drive has the same name, so rename one"
        elif (cause := credential_by_name(name)) and not rules.allows(path):
            chosen.held_back[path] = cause
        elif entry.size > most_bytes_read(path, options):
            chosen.left_out[path] = _too_large(path, options)
        else:
            chosen.files[path].append(entry)
    for path, alike in chosen.files.items():
        if len(alike) > 1:
            cause = f"{len(alike)} files on the drive have this name, and only one is read"
            chosen.left_out[f"{path} (duplicate)"] = cause
    return chosen


def _can_be_name(name: str) -> bool:
    is_plain = name not in ("", ".", "..") and not re.search(r"[\0\r\n]", name)
    return is_plain and len(name.encode()) <= LONGEST_NAME_BYTES


def _too_large(path: str, options: ReadingOptions) -> str:
    if is_supported(path):
        return f"too large: more than {options.max_file_mb} MB (max_file_mb)"
    return "not a type of file that is read, so it was not downloaded"


def never_listed(ignore: Sequence[str]) -> list[str]:
    """Returns rclone's patterns for the folders that need not even be opened.

    One folder that cannot be opened fails a listing, so there must be a way to pass over it.
    """
    if any(line.startswith("!") and line.endswith("/") for line in ignore):
        return list(SYSTEM_FOLDERS)
    plain = [line for line in ignore if PLAIN_FOLDER.fullmatch(line) and line[0] != "!"]
    # As in git, a slash before the end ties a line to the top.
    tied = [f"/{line.lstrip('/')}" if "/" in line[:-1] else line for line in plain]
    return [*SYSTEM_FOLDERS, *(f"{line}**" for line in tied)]
