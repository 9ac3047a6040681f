"""The home's record of restricted paths, which outlasts the entries in the settings.

A path enters the record when an entry names it, and leaves only when someone releases it.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from core.access import is_same_path, is_under
from core.store.database import Queries
from core.store.state import get_state, set_state

RECORD = "folder.restricted_paths"
MATCHED = "folder.restrictions_matched"

Grants = Mapping[str, Collection[str]]
"""For each path that the settings restrict, the ids of the channels and people who see it."""


@dataclass(frozen=True, slots=True)
class RestrictedPath:
    """A path that is restricted, or that was and has not been released."""

    path: str
    viewers: tuple[str, ...] = ()
    """The channels and people who see it."""
    released: tuple[str, ...] = ()
    """The paths inside it that were released after its entry had gone."""


RECORDS = TypeAdapter(list[RestrictedPath], config={"defer_build": True})


async def load(db: Queries) -> list[RestrictedPath]:
    """Read the record. A home that has none yet knows which paths its entries once matched."""
    stored = await get_state(db, RECORD)
    if stored is not None:
        return RECORDS.validate_python(stored)
    kept = await db.rows("SELECT DISTINCT kept_under FROM documents WHERE kept_under IS NOT NULL")
    paths = {*await get_state(db, MATCHED, []), *(row[0] for row in kept)}
    return [RestrictedPath(path) for path in sorted(paths)]


async def store(db: Queries, record: Iterable[RestrictedPath]) -> None:
    await set_state(db, RECORD, RECORDS.dump_python(sorted(record, key=lambda one: one.path)))


def updated(record: Iterable[RestrictedPath], grants: Grants) -> list[RestrictedPath]:
    """Return the record with the settings' present entries in it.

    A path whose entry has gone keeps those of its viewers whom another entry still names. So a
    team goes on working through a rename, and taking a name out of the file still shuts it out.
    """
    named = {viewer for viewers in grants.values() for viewer in viewers}
    listed = [RestrictedPath(path, tuple(sorted(viewers))) for path, viewers in grants.items()]
    former = [
        replace(one, viewers=tuple(viewer for viewer in one.viewers if viewer in named))
        for one in unlisted(record, grants)
    ]
    return sorted([*listed, *former], key=lambda one: one.path)


def unlisted(record: Iterable[RestrictedPath], paths: Collection[str]) -> list[RestrictedPath]:
    """Return the part of the record that none of these paths names."""
    return [one for one in record if not any(is_same_path(one.path, path) for path in paths)]


def after_release(former: Iterable[RestrictedPath], path: str) -> list[RestrictedPath]:
    """Return what is left of some paths without an entry once `path` has been released."""
    return [
        replace(one, released=tuple(sorted({*one.released, path})))
        if is_under(path, one.path)
        else one
        for one in former
        if not is_under(one.path, path)
    ]
