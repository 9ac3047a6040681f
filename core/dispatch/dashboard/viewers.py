"""Stores whose dashboard shows something, so that it is cleared even after a restart."""

from core.chat.platform_ids import platform_of
from core.store.database import Database, Queries
from core.store.state import get_state, set_state

STATE = "dashboard.viewers"


async def on_platform(db: Queries, platform: str) -> list[str]:
    return [person for person in await get_state(db, STATE, []) if platform_of(person) == platform]


async def add(db: Database, person: str) -> None:
    async with db.transaction() as tx:
        await set_state(tx, STATE, sorted({*await get_state(tx, STATE, []), person}))


async def remove(db: Database, person: str) -> None:
    async with db.transaction() as tx:
        people = await get_state(tx, STATE, [])
        if person in people:
            await set_state(tx, STATE, [other for other in people if other != person])
