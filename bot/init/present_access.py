"""Reads who may see what in a home. It makes no database, since `restore` may be next."""

import asyncio
from collections.abc import Mapping, Sequence

from bot.access.edits import AccessEdits
from bot.access.name_lookup import NameLookup
from bot.access.overview import Overview, describe_all
from bot.config.settings_file import SettingsFile
from bot.init.prompts import look_up
from bot.setup import Setup
from core.chat.names import Named
from core.dispatch import served_places
from core.dispatch.access_gate import Gate
from core.library.folder import restricted_paths
from core.store.database import open_database


def overview(setup: Setup) -> Overview:
    """Return the access settings with their names."""
    unreleased, narrowed = asyncio.run(_without_entries(setup))
    known = look_up(setup, lambda lookup: describe_all(lookup, setup.settings, narrowed))
    return Overview(setup.settings, known, unreleased, narrowed)


def served_workspaces(setup: Setup) -> list[Named]:
    """List the workspaces and servers that can be given an entry without seeing more for it."""

    async def every(lookup: NameLookup) -> list[Named]:
        return [one for name in lookup.platforms for one in await lookup.workspaces(name)]

    _, narrowed = asyncio.run(_without_entries(setup))
    edits = AccessEdits(SettingsFile(setup.home), narrowed)
    return [place for place in look_up(setup, every) if not edits.would_widen(place)]


async def _without_entries(setup: Setup) -> tuple[list[str], Mapping[str, Sequence[str]]]:
    """Return the paths that stay hidden and the places that stay narrowed, with no entry."""
    if not setup.home.database.exists():
        return [], {}
    gate = Gate(setup.settings)
    async with open_database(setup.home.database) as db:
        gate.follow(setup.settings, await served_places.load(db))
        former = restricted_paths.unlisted(await restricted_paths.load(db), setup.settings.grants)
    return [one.path for one in former], gate.still_narrowed
