"""Keeps a home's newer access rules in force when a backup is restored over it."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bot.backup.newer_sources import keep_newer_sources, replace_keys
from core.access import is_same_path
from core.dispatch import served_places
from core.dispatch.access_settings import AccessOptions, Restricted
from core.dispatch.commands.release import count_documents
from core.library.folder.carried_restrictions import Hidden, carry_over, read_hidden
from core.library.folder.restricted_paths import RestrictedPath, unlisted
from core.store.database import Database
from core.store.home import Home

LISTS = ("approvers", "report_channels")
KEYS = (*LISTS, "served", "restricted")
DAMAGED = (
    "The replaced database is damaged, so a document that left a restricted folder after the "
    "backup was made may no longer be hidden. Check the open folders before you start the service."
)


async def keep_newer_access(home: Home, staged: Home, db: Database) -> list[str]:
    """Write a home's access rules into the backup that will replace it, and say what was kept.

    `db` is the database of `staged`.
    """
    hidden = read_hidden(home.database)
    known_places = hidden.state.get(served_places.RECORD, {})
    async with db.transaction() as tx:
        await carry_over(tx, hidden)
        await served_places.record(tx, known_places)
    sources = await keep_newer_sources(home, staged, db, hidden)
    present, older = _access_in(home.settings), _access_in(staged.settings)
    if older is None:
        # Nothing starts on such a file, and whoever mends it finds the restricted paths closed.
        return [*_about_documents(hidden, AccessOptions()), *sources]
    narrowed = older.model_copy(update={"restricted": tuple(_narrowed(older, hidden.record))})
    merged = _merged(present or AccessOptions(), narrowed, set(known_places))
    changed = [key for key in KEYS if getattr(merged, key) != getattr(older, key)]
    if changed:
        _write(staged.settings, merged, changed)
    return [*_about_settings(merged, older), *_about_documents(hidden, merged), *sources]


def _access_in(file: Path) -> AccessOptions | None:
    """Read the access rules of a settings file, or return None if they have a mistake."""
    try:
        values = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        return AccessOptions.model_validate({key: values[key] for key in KEYS if key in values})
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, ValidationError):
        return None


def _narrowed(older: AccessOptions, record: list[RestrictedPath]) -> Iterator[Restricted]:
    """Yield the backup's entries without the viewers who have since lost their path.

    An entry that has lost them all is left out. Its path stays hidden, since it is in the record.
    """
    for entry in older.restricted:
        last = next((one for one in record if is_same_path(one.path, entry.path)), None)
        if last is None:
            yield entry
            continue
        viewers = {
            key: tuple(name for name in names if name in last.viewers)
            for key, names in (("channels", entry.channels), ("people", entry.people))
            if names
        }
        if not viewers or any(viewers.values()):
            yield entry.model_copy(update=viewers)


def _merged(present: AccessOptions, older: AccessOptions, known_places: set[str]) -> AccessOptions:
    """Let the present entries win, and add those of the backup that the home has no word on."""
    places = known_places | {entry.place for entry in present.served}
    served = [entry for entry in older.served if entry.place not in places]
    restricted = [
        entry
        for entry in older.restricted
        if not any(is_same_path(entry.path, path) for path in present.grants)
    ]
    has_approvers = "approvers" in present.model_fields_set
    # In settings that someone has filled in, a missing line may be one that they took out.
    is_filled_in = bool(present.model_fields_set)
    return AccessOptions(
        approvers=present.approvers if has_approvers else older.approvers,
        report_channels=present.report_channels if is_filled_in else older.report_channels,
        served=(*present.served, *served),
        restricted=(*present.restricted, *restricted),
    )


def _write(file: Path, access: AccessOptions, keys: list[str]) -> None:
    values: dict[str, Any] = access.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    # An empty list of ids is written, so that the next restore knows that it is meant.
    replace_keys(file, {key: values[key] if values[key] or key in LISTS else None for key in keys})


def _about_settings(merged: AccessOptions, older: AccessOptions) -> Iterator[str]:
    if paths := sorted(
        {entry.path for entry in merged.restricted if entry not in older.restricted}
    ):
        yield f"These restrictions are newer than the backup, and still hold: {', '.join(paths)}."
    if places := [entry.place for entry in merged.served if entry not in older.served]:
        yield f"The newer [[served]] entries were kept for: {', '.join(places)}."
    listed = {entry.place for entry in merged.served}
    if places := [entry.place for entry in older.served if entry.place not in listed]:
        yield f"These [[served]] entries of the backup were left out: {', '.join(places)}."
    if merged.approvers != older.approvers:
        yield "The newer list of approvers was kept."
    if channels := [one for one in older.report_channels if one not in merged.report_channels]:
        yield f"These report channels of the backup were left out: {', '.join(channels)}."


def _about_documents(hidden: Hidden, access: AccessOptions) -> Iterator[str]:
    if paths := [one.path for one in unlisted(hidden.record, access.grants)]:
        yield f"These restricted paths have no entry, and wait for release: {', '.join(paths)}."
    if hidden.kept:
        yield f"{count_documents(hidden.kept)} left a restricted folder, and will stay hidden."
    if not hidden.is_whole:
        yield DAMAGED
