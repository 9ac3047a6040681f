"""Checks of the shared folder, and of the paths in it that the settings name."""

import asyncio
from pathlib import Path

from bot.config.settings import Settings
from bot.doctor.findings import Advisory
from bot.doctor.home_checks import remote_kind
from core.access import is_under
from core.chat.platform import Finding
from core.library.folder.disk_scan import scan_disk
from core.library.folder.mount_check import why_missing
from core.library.folder.restrictions import Restrictions, UnknownRestriction
from core.store.database import Database


async def check_folder(
    folder: Path, db: Database, restrictions: Restrictions, settings: Settings
) -> list[Finding]:
    """Check that the folder can be read and watched, and that the settings' paths are in it."""
    if cause := await why_missing(db, folder):
        fix = "Mount it, let this user read it, or pass --folder with its present place."
        return [Finding("Folder", f"{folder} cannot be read: {cause}", fix)]
    seen = await asyncio.to_thread(scan_disk, folder)
    found = [Finding("Folder", f"{folder}, files: {len(seen.files):,}")]
    if not seen.files:
        found = [
            Advisory("Folder", f"{folder} holds no file to index", "Check that it is mounted.")
        ]
    for path, cause in list(seen.failed.items())[:5]:
        fix = "Let this user read it, or list it in .threadloreignore."
        found.append(Advisory("Folder", f"{path}: {cause}", fix))
    kind = remote_kind(folder)
    if kind and not settings.folder.polling:
        detail = f"a {kind} mount does not report changes that are made elsewhere"
        found.append(Finding("Watching", detail, "Set folder.polling = true in threadlore.toml."))
    for served in settings.served:
        for top in served.paths or ():
            if not any(is_under(path, top) for path in seen.files):
                detail = f'the path "{top}" of {served.place} holds no file'
                found.append(Advisory("Served", detail, "Write it relative to the folder."))
    try:
        await restrictions.check()
    except UnknownRestriction as error:
        detail, _, fix = str(error).rpartition(". ")
        found.append(Finding("Restricted", detail, fix))
    return found
