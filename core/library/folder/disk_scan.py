"""Lists the files on disk with their sizes and times. It all blocks, so run it in a thread."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from core.access import is_same_path
from core.library.folder.ignore_rules import IGNORE_FILE, IgnoreRules, load_ignore_rules
from core.library.reading import Unreadable

WHOLE = ""
"""The path of the folder itself."""
LINK = "a link, and links are not followed"


class FolderMissing(Exception):
    """The folder cannot be read just now. The message says why."""

    name = ""
    """Which folder it is. The main one has no name."""


class FileState(NamedTuple):
    """A file's size and times. While they stay the same, it is taken to hold the same bytes."""

    size: int
    modified_ns: int
    changed_ns: int

    @property
    def size_and_time(self) -> tuple[int, int]:
        """The part of the state that a move leaves as it is."""
        return self.size, self.modified_ns


@dataclass
class DiskScan:
    """The files that a scan found, and the paths that it left out or could not open."""

    folder: Path
    rules: IgnoreRules
    reserved: Sequence[str] = ()
    """Names that belong to other folders. What has one at the top is not looked at."""
    taken: set[str] = field(default_factory=set)
    """What has such a name."""
    files: dict[str, FileState] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """What is left out on purpose, and why."""
    failed: dict[str, str] = field(default_factory=dict)
    """What could not be looked at, and why."""
    unknown: list[str] = field(default_factory=list)
    """Those among the failed that may well be there still, as after a network error."""
    _listed: dict[str, set[str]] = field(default_factory=dict)

    def visit(self, path: str) -> None:
        """Scans one file, or a folder with all that is in it."""
        above = WHOLE
        parts = path.split("/") if path else []
        for part in parts:
            # Listed, since a disk that ignores case would also answer to a file's former name.
            if above not in self._listed:
                self._listed[above] = set(self._children(above))
            above = f"{above}/{part}" if above else part
            if above not in self._listed[above.rpartition("/")[0]] or not self._enters(above):
                return
        waiting = [path]
        while waiting:
            waiting += filter(self._enters, self._children(waiting.pop()))

    def lacks(self, path: str) -> bool:
        """Tells whether a path that was scanned is surely no file to index."""
        unknown = any(f"{path}/".startswith(f"{failed}/") for failed in self.unknown)
        return path not in self.files and not unknown

    def _enters(self, path: str) -> bool:
        """Notes what stands at the path, and tells whether it is a folder to look into."""
        try:
            status = os.lstat(f"{self.folder}/{path}")
        except OSError as error:
            self._fail(path, error)
            return False
        is_folder = stat.S_ISDIR(status.st_mode)
        shown = path.encode(errors="replace").decode()
        if cause := self.rules.skips(shown, is_folder):
            self.skipped[shown] = cause
        elif "/" not in path and any(is_same_path(path, name) for name in self.reserved):
            self.taken.add(shown)
        elif shown != path:
            self.failed[shown] = "its name is not valid UTF-8, so rename it"
        elif is_folder:
            return True
        elif stat.S_ISREG(status.st_mode):
            self.files[path] = _state_of(status)
        else:
            self.skipped[path] = LINK if stat.S_ISLNK(status.st_mode) else "not a regular file"
        return False

    def _children(self, path: str) -> list[str]:
        try:
            names = os.listdir(f"{self.folder}/{path}")  # noqa: PTH208
        except OSError as error:
            if path == WHOLE:
                raise FolderMissing(cause_of(error)) from error
            self._fail(path, error)
            return []
        return [f"{path}/{name}" for name in names] if path else names

    def _fail(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.failed[path] = cause_of(error)
            if not isinstance(error, PermissionError):
                self.unknown.append(path)


def scan_disk(
    folder: Path,
    paths: Iterable[str] = (WHOLE,),
    ignore: Sequence[str] = (),
    reserved: Sequence[str] = (),
) -> DiskScan:
    """Scans some paths of the folder, or all of it. Raises `FolderMissing`."""
    identity(folder)
    try:
        scan = DiskScan(folder, load_ignore_rules(folder, ignore), reserved)
    except (OSError, Unreadable) as error:
        raise FolderMissing(f"{IGNORE_FILE} cannot be read ({cause_of(error)})") from error
    for path in paths:
        scan.visit(path)
    return scan


def identity(folder: Path) -> list[int]:
    """Returns the folder's device and inode, which change when it is mounted or replaced."""
    try:
        status = folder.stat()
    except OSError as error:
        raise FolderMissing(cause_of(error)) from error
    if not stat.S_ISDIR(status.st_mode):
        raise FolderMissing("not a directory")
    return [status.st_dev, status.st_ino]


def file_state(file: Path) -> FileState | None:
    """Returns the state of a regular file, or None if there is none at that path."""
    try:
        status = file.lstat()
    except OSError:
        return None
    return _state_of(status) if stat.S_ISREG(status.st_mode) else None


def cause_of(error: Exception) -> str:
    """Words an error for a person, without its number and path."""
    return str(getattr(error, "strerror", None) or error).lower()


def _state_of(status: os.stat_result) -> FileState:
    # A broken clock can give a time that SQLite cannot hold.
    times = (min(max(ns, 0), 2**63 - 1) for ns in (status.st_mtime_ns, status.st_ctime_ns))
    return FileState(status.st_size, *times)
