"""Brings the mirrors in line with their drives, once or on a timer."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import structlog
from filelock import FileLock, Timeout

from core import supervision
from core.library.drives import mirror_files
from core.library.drives.mirror_files import downloaded, version_of
from core.library.drives.rclone import Listed, Rclone, RcloneError, RcloneTimeout
from core.library.drives.remotes import Remote
from core.library.drives.selection import Selection, never_listed, select
from core.library.folder.disk_scan import cause_of, file_state
from core.library.folder.ignore_rules import IGNORE_FILE, IgnoreRules, load_ignore_rules
from core.library.folder.mount_check import count_up_to_two, is_sign_of_life
from core.library.reading import ReadingOptions, Unreadable
from core.library.sources import Sources
from core.library.sources.mirror import LastSync, Manifest, Mirror, MirroredFile
from core.store.database import Queries
from core.store.home import write_atomically

log = structlog.get_logger()

FAILING = (
    "A drive cannot be synced, so answers from it may be out of date. "
    "`threadlore status` names the drive and the cause."
)
NOT_DOWNLOADED = "it could not be downloaded"
RETRY_SECONDS = 60
POLL_SECONDS = 0.2


class SyncFailed(Exception):
    """A mirror is not as its drive is. The message says why."""


@dataclass(frozen=True, slots=True)
class Drives:
    """Keeps the mirrors. Any process may, since each mirror has a lock of its own."""

    db: Queries
    sources: Sources
    directory: Path
    """The folder in the home that holds all mirrors."""
    rclone: Rclone
    reading: ReadingOptions
    _remotes: dict[str, Remote] = field(default_factory=dict, repr=False)
    """Each drive's kind and address, which are looked up once."""

    @property
    def mirrors(self) -> list[Mirror]:
        return [folder for folder in self.sources.named if isinstance(folder, Mirror)]

    async def sync(self, may_be_empty: Collection[str] = ()) -> None:
        """Syncs all mirrors side by side. Those that are named may lose all their files."""
        await asyncio.gather(*(self.sync_one(m, m.name in may_be_empty) for m in self.mirrors))

    async def wait_for_new(self, seconds: float) -> None:
        """Waits a little for the mirrors whose very first sync has yet to end."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not all(mirror.last_sync_file.exists() for mirror in self.mirrors):
                    await asyncio.sleep(POLL_SECONDS)

    async def follow(self) -> None:
        """Syncs each mirror on its own timer, until cancelled."""
        async with asyncio.TaskGroup() as group:
            for mirror in self.mirrors:
                work = partial(self._sync_and_wait, mirror)
                group.create_task(supervision.repeat("syncing a drive", work, every=0))

    async def _sync_and_wait(self, mirror: Mirror) -> None:
        last = await self.sync_one(mirror)
        seconds = mirror.sync_minutes * 60
        # Anyone may read health, so a number stands for the name.
        subject = f"drive {self.mirrors.index(mirror) + 1}"
        if last.problem:
            supervision.report(subject, FAILING)
        else:
            supervision.resolve(subject)
        await asyncio.sleep(min(seconds, RETRY_SECONDS) if last.problem else seconds)

    async def sync_one(self, mirror: Mirror, may_be_empty: bool = False) -> LastSync:
        """Syncs one mirror, and stores and returns how that went."""
        async with _locked(mirror.root.parent):
            before, started = mirror.last_sync(), time.time()
            try:
                await self.sync_mirror(mirror, may_be_empty)
                last = LastSync(at=started)
            except (RcloneError, SyncFailed) as error:
                last = LastSync(at=before.at, problem=str(error))
            except OSError as error:
                last = LastSync(at=before.at, problem=f"its mirror fails ({cause_of(error)})")
            if last.problem != before.problem:
                if last.problem:
                    log.warning("drive_not_synced", name=mirror.name, cause=last.problem)
                else:
                    log.info("drive_back", name=mirror.name)
            write_atomically(mirror.last_sync_file, last.model_dump_json().encode())
        return last

    async def sync_mirror(self, mirror: Mirror, may_be_empty: bool) -> None:
        """Makes a mirror hold what its drive holds. Raises `RcloneError` or `SyncFailed`."""
        if not mirror.root.is_dir():
            mirror.manifest_file.unlink(missing_ok=True)
        before = await asyncio.to_thread(mirror.manifest)
        known = before.files if before else {}
        staging = mirror.root.with_name("downloads")
        staging.mkdir(exist_ok=True)

        # 1. List the drive. Unless that listing is whole and plausible, nothing is changed.
        listing = await self.rclone.list_all(mirror.remote, never_listed(mirror.ignore))
        remote = self._remotes.get(mirror.name) or await self.rclone.describe(mirror.remote)
        self._remotes[mirror.name] = remote
        if not may_be_empty:
            await self._check_not_emptied(mirror, listing, known)

        # 2. Choose what to hold, by the drive's own ignore file.
        rules = await self._ignore_rules(mirror, listing, known, staging)
        chosen = await asyncio.to_thread(select, listing, rules, self.reading)
        kept = await asyncio.to_thread(_unchanged, mirror, chosen.files, known)

        # 3. Download what is new or edited. What a failed run has fetched waits for the next.
        wanted = [path for path in chosen.files if not (path in kept and kept[path].is_settled)]
        arrived, error = await self._download(mirror, chosen, wanted, staging)
        if error and not before and (isinstance(error, RcloneTimeout) or not arrived):
            raise error
        lacking = [path for path in wanted if path not in arrived and path not in kept]

        # 4. Change the mirror, all at once, so that the indexer sees a move as one.
        manifest = Manifest(
            backend=remote.backend,
            base_url=remote.base_url,
            files=kept | arrived,
            left_out=chosen.left_out | dict.fromkeys(lacking, NOT_DOWNLOADED),
            held_back=chosen.held_back,
        )
        await asyncio.to_thread(_apply, mirror, staging, manifest, arrived, chosen.folders)

        # A file that can never be downloaded is listed as such, and fails only the first sync.
        is_news = any(path not in before.left_out for path in lacking) if before else bool(lacking)
        if error and (is_news or isinstance(error, RcloneTimeout)):
            raise SyncFailed(f"not every file could be downloaded: {error}")

    async def _check_not_emptied(
        self, mirror: Mirror, listing: list[Listed], known: dict[str, MirroredFile]
    ) -> None:
        files = (entry.path for entry in listing if not entry.is_folder)
        if any(is_sign_of_life(path.partition("/")[0]) for path in files):
            return
        # After a restore there are documents and no mirror.
        if known or (not mirror.manifest() and await count_up_to_two(self.db, mirror)):
            raise SyncFailed(
                "it is suddenly empty, as a drive is to someone who has lost access. If that is "
                f'meant, run `threadlore index --accept-empty "{mirror.name}"`'
            )

    async def _ignore_rules(
        self, mirror: Mirror, listing: list[Listed], known: dict[str, MirroredFile], staging: Path
    ) -> IgnoreRules:
        """Reads the drive's ignore file, or fails, since going on would index what it names."""
        alike = [entry for entry in listing if entry.path == IGNORE_FILE and not entry.is_folder]
        if not alike:
            return IgnoreRules("\n".join(mirror.ignore))
        kept = _unchanged(mirror, {IGNORE_FILE: alike}, known).get(IGNORE_FILE)
        folder = mirror.root if kept and kept.is_settled else staging
        if folder is staging:
            (staging / IGNORE_FILE).unlink(missing_ok=True)
            await self.rclone.download(mirror.remote, [IGNORE_FILE], staging)
        if not (folder / IGNORE_FILE).is_file():
            raise SyncFailed(f"{IGNORE_FILE} could not be downloaded")
        try:
            return await asyncio.to_thread(load_ignore_rules, folder, mirror.ignore)
        except Unreadable as cause:
            raise SyncFailed(f"{IGNORE_FILE} cannot be read ({cause})") from None

    async def _download(
        self, mirror: Mirror, chosen: Selection, paths: list[str], staging: Path
    ) -> tuple[dict[str, MirroredFile], RcloneError | None]:
        """Downloads files. Returns those that arrived, and what went wrong with the others."""
        if not paths:
            return {}, None
        await asyncio.to_thread(_check_room, staging, chosen, paths)
        error = None
        try:
            await self.rclone.download(mirror.remote, paths, staging)
        except RcloneError as cause:
            error = cause

        def look() -> dict[str, MirroredFile]:
            files = {p: downloaded(staging / p, chosen.files[p], error is None) for p in paths}
            return {path: file for path, file in files.items() if file}

        return await asyncio.to_thread(look), error

    def remove_unused(self) -> None:
        """Deletes the mirrors that no entry names. It blocks."""
        used = {mirror.root.parent for mirror in self.mirrors}
        for directory in set(self.directory.glob("*/")) - used:
            with suppress(Timeout), FileLock(directory / "lock", timeout=0):
                shutil.rmtree(directory, ignore_errors=True)


def _unchanged(
    mirror: Mirror, listed: dict[str, list[Listed]], known: dict[str, MirroredFile]
) -> dict[str, MirroredFile]:
    """Returns the files that the mirror holds as the listing describes them."""
    return {
        path: known[path]
        for path, alike in listed.items()
        if path in known
        and known[path].version == version_of(alike)
        and file_state(mirror.root / path)
    }


def _check_room(staging: Path, chosen: Selection, paths: list[str]) -> None:
    """Refuses downloads that would fill the disk on which the database lies."""
    waiting = [path for path in paths if not file_state(staging / path)]
    needed = sum(max(0, chosen.files[path][0].size) for path in waiting)
    free = shutil.disk_usage(staging).free
    if 2 * needed > free:
        raise SyncFailed(
            f"its {needed >> 20:,} MB of new files would take over half of the {free >> 20:,} MB "
            "that are free in the home. Free some space, or ignore more"
        )


def _apply(
    mirror: Mirror,
    staging: Path,
    manifest: Manifest,
    arrived: Collection[str],
    folders: Collection[str],
) -> None:
    """Deletes first, so that a restricted file is missed before it turns up elsewhere.

    The ignore file comes before all else, or what it has just named could be indexed.
    """
    first = [path for path in arrived if path == IGNORE_FILE]
    failed = {**mirror_files.move_in(staging, mirror.root, first, ())}
    mirror_files.remove_others(mirror.root, manifest.files, folders)
    others = [path for path in arrived if path != IGNORE_FILE]
    failed |= mirror_files.move_in(staging, mirror.root, others, folders)
    for path, cause in failed.items():
        del manifest.files[path]
        manifest.left_out[path] = cause
    shutil.rmtree(staging)
    stored, is_first = manifest.model_dump_json().encode(), not mirror.manifest_file.exists()
    if is_first or stored != mirror.manifest_file.read_bytes():
        write_atomically(mirror.manifest_file, stored)


@asynccontextmanager
async def _locked(directory: Path) -> AsyncIterator[None]:
    """Waits until no other sync, in any process, is at work on a mirror."""
    directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(directory / "lock", timeout=0)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            await asyncio.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()
