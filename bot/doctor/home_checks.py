"""Checks of the home and its disk. They change nothing, and need no settings."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile

from bot.backup.archive import damage_in
from bot.doctor.findings import Advisory
from bot.service.health.checks import LOW_DISK_BYTES
from core.chat.platform import Finding
from core.library.search.keyword.checksums import Checksums
from core.memory.guidelines import why_unreadable
from core.store.home import Home
from core.store.migrate import NewerHome, current_format, format_of

MOUNTS = Path("/proc/mounts")
REMOTE = ("cifs", "smb3", "nfs", "nfs4", "9p", "virtiofs", "fuse.sshfs", "fuse.rclone")
ROOMY_BYTES = 2**30
ELSEWHERE = "or set THREADLORE_HOME to another place."


def check_home(home: Home) -> Finding:
    """Check that the home can be written, is on a local disk and is private."""
    nearest = _nearest_existing(home.root)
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
        return Advisory("Home", f"others can open {home.root}", "The next start makes it private.")
    return Finding("Home", str(home.root))


def check_disk(home: Home) -> Finding:
    """Check the free space on the home's disk."""
    free = shutil.disk_usage(_nearest_existing(home.root)).free
    detail, fix = f"{free / 2**30:,.2f} GB free", f"Free some space, {ELSEWHERE}"
    if free < LOW_DISK_BYTES:
        return Finding("Disk", detail, fix)
    return Advisory("Disk", detail, fix) if free < ROOMY_BYTES else Finding("Disk", detail)


def check_database(home: Home) -> Finding:
    """Check the database for damage and its format. Only one that opens as it is passes."""
    path = home.database
    if not os.path.lexists(path):
        return Advisory("Database", "there is none yet", "`threadlore run` makes it.")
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
        return Advisory("Database", f"format {version}", fix)
    return Finding("Database", f"sound, format {version}, {path.stat().st_size / 2**20:,.1f} MB")


def check_files(home: Home) -> Iterator[Finding]:
    """Yield a finding for a damaged keyword index, and for guidelines that cannot be read."""
    words = home.index / "words"
    checksums = Checksums(words)
    # Twice, because a running service may replace a file during the first reading.
    if os.access(words / "meta.json", os.R_OK) and not (checksums.hold() or checksums.hold()):
        yield Advisory("Keyword index", "damaged", "The service or the next command rebuilds it.")
    if cause := why_unreadable(home.guidelines):
        yield Finding(
            "Guidelines", f"{home.guidelines} cannot be read ({cause})", "Let this user read it."
        )


def remote_kind(path: Path) -> str | None:
    """Name the file system of `path` if other machines write to it. This works only on Linux."""
    lines = os.fsdecode(MOUNTS.read_bytes()).splitlines() if MOUNTS.exists() else []
    kinds = {Path(line.split()[1].replace("\\040", " ")): line.split()[2] for line in lines}
    kind = next((kinds[place] for place in (path, *path.parents) if place in kinds), None)
    return kind if kind in REMOTE else None


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.lexists(place))
