"""Checks of the home and its disk. They change nothing, and need no settings."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile

from bot.backup.archive import damage_in
from bot.doctor.findings import Note
from bot.service.health.problems import LOW_DISK_BYTES
from core.chat.platform import Finding
from core.store.home import Home
from core.store.migrate import NewerHome, current_format, format_of

MOUNTS = Path("/proc/mounts")
REMOTE = ("cifs", "smb3", "nfs", "nfs4", "9p", "virtiofs", "fuse.sshfs", "fuse.rclone")
ROOMY_BYTES = 2**30
ELSEWHERE = "or set THREADLORE_HOME to another place."


def check_home(home: Home) -> Finding:
    nearest = _nearest(home.root)
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        detail = f"{nearest} cannot be written ({error.strerror})"
        return Finding("Home", detail, f"Let this user write there, {ELSEWHERE}")
    if kind := remote_kind(nearest):
        detail = f"{home.root} is on a {kind} mount, where SQLite is not safe"
        return Finding("Home", detail, "Set THREADLORE_HOME to a place on a local disk.")
    if nearest != home.root:
        return Finding("Home", f"{home.root} will be made at the first start")
    if home.root.stat().st_mode & 0o077:
        return Note("Home", f"others can open {home.root}", "The next start makes it private.")
    return Finding("Home", str(home.root))


def check_disk(home: Home) -> Finding:
    free = shutil.disk_usage(_nearest(home.root)).free
    detail, fix = f"{free / 2**30:,.2f} GB free", f"Free some space, {ELSEWHERE}"
    if free < LOW_DISK_BYTES:
        return Finding("Disk", detail, fix)
    return Note("Disk", detail, fix) if free < ROOMY_BYTES else Finding("Disk", detail)


def check_database(home: Home) -> Finding:
    """It passes only for a database that can be opened as it is."""
    path = home.database
    if not os.path.lexists(path):
        return Note("Database", "there is none yet", "`threadlore run` makes it.")
    try:
        if damage := damage_in(path):
            fix = f"Run `threadlore restore --replace BACKUP`, or move {path} away to start afresh."
            return Finding("Database", f"{path} is damaged ({damage})", fix)
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            version = format_of(connection, path)
    except NewerHome as error:
        detail, _, fix = str(error).rpartition(". ")
        return Finding("Database", detail, fix)
    except sqlite3.OperationalError as error:
        fix = "Let this user read and write it, and make sure that the disk has room."
        return Finding("Database", f"{path} cannot be opened ({error})", fix)
    if version < current_format():
        fix = f"The next start copies it, then brings it to format {current_format()}."
        return Note("Database", f"format {version}", fix)
    return Finding("Database", f"sound, format {version}, {path.stat().st_size / 2**20:,.1f} MB")


def remote_kind(path: Path) -> str | None:
    """The file system that holds `path`, if other machines write to it. Known only on Linux."""
    lines = os.fsdecode(MOUNTS.read_bytes()).splitlines() if MOUNTS.exists() else []
    kinds = {Path(line.split()[1].replace("\\040", " ")): line.split()[2] for line in lines}
    kind = next((kinds[place] for place in (path, *path.parents) if place in kinds), None)
    return kind if kind in REMOTE else None


def _nearest(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.lexists(place))
