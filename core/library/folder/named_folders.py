"""Makes the sources from the settings, and refuses folders whose names or places collide."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations
from pathlib import Path

from core.access import is_same_path, is_under
from core.library.folder.disk_scan import FolderMissing
from core.library.folder.mount_check import EVERY_NAME, KNOWN_NAMES, PLACE, in_time, key_of
from core.library.folder.restrictions import Restrictions
from core.library.sources import Folder, Sources
from core.library.sources.mirror import Mirror
from core.library.sources.options import FolderEntry
from core.store.database import Queries
from core.store.home import Home
from core.store.state import get_state, set_state


class FolderCollision(Exception):
    """An entry in `[[folders]]` cannot stand as it is. The message says what to change."""


async def make_sources(main: Folder, entries: Sequence[FolderEntry], home: Home) -> Sources:
    """Returns the sources, or raises `FolderCollision` if two hold the same files.

    A file with two paths could be restricted under one of them and open under the other.
    """
    places = {"the main folder": main.root, "the home": home.root}
    named: list[Folder] = []
    for entry in entries:
        name, base_url, ignore = entry.name, entry.base_url, tuple(entry.ignore)
        if entry.path:
            root = places[f'"{name}"'] = await _resolved(Path(entry.path))
            named.append(Folder(name, root, base_url, ignore, entry.polling))
        elif remote := entry.remote:
            if remote.startswith("/"):
                places[f'"{name}"'] = await _resolved(Path(remote))
            # Named after the remote, so that another remote never inherits the files.
            key = hashlib.sha256(remote.rstrip("/").encode()).hexdigest()[:16]
            root, minutes = home.mirrors / key / "files", entry.sync_minutes
            named.append(
                Mirror(name, root, base_url, ignore, False, remote=remote, sync_minutes=minutes)
            )
    _check_apart(places, [folder for folder in named if isinstance(folder, Mirror)])
    return Sources(main, named)


async def _resolved(path: Path) -> Path:
    with suppress(FolderMissing):
        return Path(await in_time(path, os.path.realpath))
    return path


def _check_apart(places: dict[str, Path], mirrors: Sequence[Mirror]) -> None:
    for (one, inner), (other, outer) in permutations(places.items(), 2):
        is_named = {one, other} != {"the main folder", "the home"}
        if is_named and inner.is_relative_to(outer):
            relation = "is the same folder as" if inner == outer else "lies inside"
            raise FolderCollision(
                f"{one} ({inner}) {relation} {other} ({outer}). Choose folders that do not overlap."
            )
    for mirror, wider in permutations(mirrors, 2):
        top = wider.remote.rstrip("/")
        if f"{mirror.remote}/".startswith(top if top.endswith(":") else f"{top}/"):
            raise FolderCollision(
                f'The remote of "{mirror.name}" lies inside that of "{wider.name}". '
                "Choose folders that do not overlap."
            )


async def claim_names(db: Queries, sources: Sources) -> None:
    """Notes the names in use, or raises `FolderCollision` if the main folder has a new one.

    What takes such a name later is only left out, or anyone on the share could stop the bot.
    """
    if not sources.named:
        return
    known = await get_state(db, KNOWN_NAMES, [])
    new = [folder.name for folder in sources.named if folder.name not in known]
    if new:
        await check_names(new, sources.main.root)
        earlier = await get_state(db, EVERY_NAME, [])
        await set_state(db, EVERY_NAME, sorted({*earlier, *known, *new}))
        await set_state(db, KNOWN_NAMES, [*known, *new])


async def follow_renames(db: Queries, restrictions: Restrictions) -> None:
    """Restricts under an entry's new name all that was restricted under its old one."""
    named = restrictions.sources.named
    if not named:
        return
    names_now = {folder.root.as_uri(): folder.name for folder in named}
    for old in await get_state(db, KNOWN_NAMES, []):
        new = names_now.get(await get_state(db, key_of(PLACE, old)), old)
        if is_same_path(new, old):
            continue
        for top in [top for top in restrictions.paths if is_under(top, old)]:
            await restrictions.hold("/".join([new, *top.split("/")[1:]]), like=top)
    for place, name in names_now.items():
        if place != await get_state(db, key_of(PLACE, name)):
            await set_state(db, key_of(PLACE, name), place)


async def check_names(names: Sequence[str], main: Path) -> None:
    """Raises `FolderCollision` if the main folder has one of the names at its top."""
    try:
        entries = await in_time(main, os.listdir)
    except (FolderMissing, OSError):
        return
    for name in names:
        if taken := next((entry for entry in entries if is_same_path(entry, name)), None):
            raise FolderCollision(
                f'The name "{name}" collides with {main / taken}, whose documents have the same '
                "paths. Choose another name."
            )
