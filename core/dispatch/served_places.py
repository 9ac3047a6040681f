"""The home's record of served places, so that a place stays narrowed when its entry has gone."""

from collections.abc import Iterable, Mapping

from core.dispatch.access_settings import Served
from core.store.database import Queries
from core.store.state import get_state, set_state

RECORD = "access.served_places"

PathsByPlace = Mapping[str, list[str] | None]
"""The paths that each place was last served. None stands for the whole folder."""


async def load(db: Queries) -> PathsByPlace:
    return dict(await get_state(db, RECORD, {}))


async def record(db: Queries, paths: PathsByPlace) -> PathsByPlace:
    """Add places to the record, and return all that it now holds."""
    earlier = await load(db)
    present = {**earlier, **paths}
    if present != earlier:
        await set_state(db, RECORD, present)
    return present


def paths_of(served: Iterable[Served]) -> PathsByPlace:
    return {entry.place: entry.paths for entry in served}
