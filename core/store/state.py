"""Single named values, such as the heartbeat or the time of the last review."""

import json
from typing import Any

from core.store.database import Queries


async def get_state(db: Queries, name: str, default: Any = None) -> Any:
    value = await db.value("SELECT value FROM state WHERE name = ?", name)
    return default if value is None else json.loads(value)


async def set_state(db: Queries, name: str, value: object) -> None:
    await db.execute("REPLACE INTO state (name, value) VALUES (?, ?)", name, json.dumps(value))
