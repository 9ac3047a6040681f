"""Keeps a home's newer folders, drives and MCP endpoint when a backup is restored over it.

An older entry could take in more of a drive, or bring back a folder that was taken out.
"""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import TypeAdapter, ValidationError

from bot.mcp import tokens
from core.access import is_same_path
from core.library.folder.carried_restrictions import Hidden
from core.library.folder.mount_check import EVERY_NAME, KNOWN_NAMES
from core.library.sources.options import FolderEntry
from core.store.database import Queries
from core.store.home import Home, write_atomically
from core.store.state import get_state, set_state

Table = dict[str, Any]
ENTRIES = TypeAdapter(list[FolderEntry])


async def keep_newer_sources(home: Home, staged: Home, db: Queries, hidden: Hidden) -> list[str]:
    """Write a home's `[[folders]]` and `[mcp]` into the backup that will replace it.

    `db` is the database of `staged`, and `hidden` was read from the home's. Says what was kept.
    """
    every_name = set(hidden.state.get(EVERY_NAME, []))
    await set_state(db, EVERY_NAME, sorted({*every_name, *await get_state(db, EVERY_NAME, [])}))
    present, older = _settings_in(home.settings), _settings_in(staged.settings)
    if older is None:
        return []
    # Without the present settings, the database knows which entries were last in use.
    decided = every_name if present else every_name - set(hidden.state.get(KNOWN_NAMES, []))
    ours, theirs = (present or {}).get("folders", []), older.get("folders", [])
    added = [
        entry
        for entry in theirs
        if entry["name"] not in decided and not any(_is_same(entry, other) for other in ours)
    ]
    changed: Table = {}
    told = []
    if names := [entry["name"] for entry in ours if entry not in theirs]:
        told.append(f"The newer [[folders]] entries were kept for: {', '.join(names)}.")
    listed = {entry["name"] for entry in (*ours, *added)}
    if names := [entry["name"] for entry in theirs if entry["name"] not in listed]:
        told.append(f"These [[folders]] entries of the backup were left out: {', '.join(names)}.")
    if told:
        changed["folders"] = [*ours, *added] or None
    # The tokens outlast a restore, so the backup's endpoint would let their clients in again.
    if present and (home.root / tokens.FILE).exists() and present.get("mcp") != older.get("mcp"):
        changed["mcp"] = present.get("mcp")
        told.append("The newer settings for MCP were kept.")
    if changed:
        replace_keys(staged.settings, changed)
    return told


def _settings_in(file: Path) -> Table | None:
    """Read a settings file, or return None if it or its `[[folders]]` have a mistake."""
    try:
        values = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        ENTRIES.validate_python(values.get("folders", []))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, ValidationError):
        return None
    return values


def _is_same(one: Table, other: Table) -> bool:
    """Tell whether two entries have the same name or the same place."""
    same_place = all(one.get(key) == other.get(key) for key in ("path", "remote"))
    return same_place or is_same_path(one["name"], other["name"])


def replace_keys(file: Path, values: Table) -> None:
    """Replace some keys of a settings file, and leave its other lines and comments as they are.

    A key whose value is None is taken out.
    """
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    for key, value in values.items():
        document.pop(key, None)
        if value is not None:
            document[key] = value
    write_atomically(file, tomlkit.dumps(document).encode())
