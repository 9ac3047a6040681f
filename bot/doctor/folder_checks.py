"""Checks of the folders and drives, and of the paths in them that the settings name."""

import asyncio

from bot.config.settings import Settings
from bot.doctor.findings import Advisory
from bot.doctor.home_checks import remote_kind
from core.access import is_under
from core.chat.platform import Finding
from core.library.drives.rclone import Rclone, RcloneError
from core.library.drives.remotes import shown
from core.library.folder.mount_check import why_missing
from core.library.folder.restrictions import Restrictions, UnknownRestriction
from core.library.folder.sync.tree_scan import NAME_TAKEN, TreeScan, scan_tree
from core.library.sources import Folder
from core.library.sources.mirror import Mirror
from core.store.database import Database

MOST_FAILED = 5
INSTALL = "Install it from https://rclone.org/install or with `apt install rclone`."
RECONNECT = "Try it with `rclone lsd`. An expired sign-in needs `rclone config reconnect`."


async def check_folder(
    db: Database, restrictions: Restrictions, settings: Settings
) -> list[Finding]:
    """Check that each folder can be read and watched, and that the settings' paths are in them."""
    sources = restrictions.sources
    found: list[Finding] = []
    paths: list[str] = []
    unread = []
    for folder in sources.folders:
        if cause := await why_missing(db, folder):
            unread.append(folder)
            if not isinstance(folder, Mirror):
                found.append(_missing(folder, cause))
            continue
        seen = await asyncio.to_thread(scan_tree, sources, [folder.name])
        paths += seen.files
        if not isinstance(folder, Mirror):
            found += _check_files(folder, seen) + _check_watching(folder, settings)
    found += await _check_drives(
        [one for one in sources.named if isinstance(one, Mirror)], settings
    )
    if sources.main in unread:
        return found
    for served in settings.served:
        for top in served.paths or ():
            if sources.of(top) not in unread and not any(is_under(path, top) for path in paths):
                detail = f'the path "{top}" of {served.place} holds no file'
                found.append(Advisory("Served", detail, "Write it relative to the folder."))
    try:
        await restrictions.check()
    except UnknownRestriction as error:
        detail, _, fix = str(error).rpartition(". ")
        found.append(Finding("Restricted", detail, fix))
    return found


def _subject(folder: Folder) -> str:
    return f"{folder.kind.title()} {folder.name}".strip()


def _missing(folder: Folder, cause: str) -> Finding:
    other_place = "correct its path" if folder.name else "pass --folder with its present place"
    fix = f"Mount it, let this user read it, or {other_place}."
    return Finding(_subject(folder), f"{folder.root} cannot be read: {cause}", fix)


def _check_files(folder: Folder, seen: TreeScan) -> list[Finding]:
    subject = _subject(folder)
    found = [Finding(subject, f"{folder.root}, files: {len(seen.files):,}")]
    # The main folder may well be empty when all documents lie in the others.
    if not seen.files and (folder.name or not seen.sources.named):
        detail = f"{folder.root} holds no file to index"
        found = [Advisory(subject, detail, "Check that it is mounted.")]
    taken = [path for path, cause in seen.failed.items() if cause == NAME_TAKEN]
    for path in taken:
        detail = f"{folder.root / path} collides with a name in [[folders]], and is left out"
        found.append(Finding(subject, detail, "Rename one of the two."))
    for path in [path for path in seen.failed if path not in taken][:MOST_FAILED]:
        fix = "Let this user read it, or list it in .threadloreignore."
        found.append(Advisory(subject, f"{path}: {seen.failed[path]}", fix))
    return found


def _check_watching(folder: Folder, settings: Settings) -> list[Finding]:
    kind = remote_kind(folder.root)
    if not kind or (settings.folder.polling if folder.polling is None else folder.polling):
        return []
    detail = f"a {kind} mount does not report changes that are made elsewhere"
    if folder.name:
        return [Finding("Watching", detail, f'Set polling = true in the entry "{folder.name}".')]
    return [Finding("Watching", detail, "Set folder.polling = true in threadlore.toml.")]


async def _check_drives(mirrors: list[Mirror], settings: Settings) -> list[Finding]:
    """Check the program, and list the top of each remote."""
    if not mirrors:
        return []
    rclone = Rclone(settings.drives)
    try:
        program = Finding("rclone", await rclone.version())
    except RcloneError as error:
        return [Finding("rclone", str(error), INSTALL)]
    return [program, *await asyncio.gather(*(_check_drive(rclone, one) for one in mirrors))]


async def _check_drive(rclone: Rclone, mirror: Mirror) -> Finding:
    subject, place = _subject(mirror), shown(mirror.remote)
    try:
        top = await rclone.list_top(mirror.remote)
        remote = await rclone.describe(mirror.remote)
    except RcloneError as error:
        return Finding(subject, f"{place} cannot be read: {error}", RECONNECT)
    if problem := mirror.last_sync().problem:
        detail = f"{place} answers, but its last sync failed: {problem}"
        return Finding(subject, detail, "Run `threadlore index` to try again.")
    if not top:
        return Advisory(subject, f"{place} is empty", "Check its path and the account's access.")
    detail = f"{place}, entries at its top: {len(top):,}"
    if remote.needs_base_url and not mirror.base_url:
        return Advisory(subject, detail, "Give it a base_url, so that its sources become links.")
    return Finding(subject, detail)
