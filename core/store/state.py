"""Single named values, such as the heartbeat or the time of the last review."""

import json
from typing import Any

from core.store.database import Queries

EVERY_STATE = "SELECT name, value FROM state"
"""Reads all values, as JSON, from a database that is not opened as a `Database`."""


async def get_state(db: Queries, name: str, default: Any = None) -> Any:
    """Return the value stored under a name, or `default` if there is none."""
    value = await db.value("SELECT value FROM state WHERE name = ?", name)
    return default if value is None else json.loads(value)


async def set_state(db: Queries, name: str, value: object) -> None:
    """Store a value under a name, as JSON."""
    await db.execute("REPLACE INTO state (name, value) VALUES (?, ?)", name, json.dumps(value))
