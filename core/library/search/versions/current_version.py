"""Decides which versions of a document are current, and labels the others."""

import datetime
import time
from functools import lru_cache

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.version_names import EARLIER
from core.library.search.versions.figures import keeps_figures

ALIKE = 1 / 3

Age = tuple[tuple[int, ...], tuple[int, ...], int]


def label_of(view: CatalogView, entry: CachedDocument) -> str:
    """Returns `draft`, `archived` or `earlier version`, or "" for a current document.

    Only documents in view are compared, so that a label cannot betray a hidden one.
    """
    if entry.version.label:
        return entry.version.label
    day = today()
    known = view.labels.setdefault(entry.version.base_name, {})
    if entry not in known or known[entry][0] != day:
        known[entry] = day, EARLIER if _is_replaced(view, entry, day) else ""
    return known[entry][1]


def today() -> datetime.date:
    """Returns the date here or in UTC, whichever is later, since files are dated in UTC."""
    return _date_at(int(time.time()))


@lru_cache(1)
def _date_at(second: int) -> datetime.date:
    # One search asks a hundred times, and finding the local zone is slow.
    now = datetime.datetime.fromtimestamp(second, datetime.UTC)
    return max(now.date(), now.astimezone().date())


def is_in_force(entry: CachedDocument, day: datetime.date) -> bool:
    """Tells whether the dates in a document's name and text have come."""
    return entry.version.date <= (day.year, day.month, day.day) and entry.document.date <= day


def age(entry: CachedDocument, dated: bool) -> Age:
    """Returns a key that sorts versions from oldest to newest.

    The time of saving counts only against a date in a name: any touch can change it.
    """
    version = entry.version
    date = version.date or (entry.document.date.timetuple()[:3] if dated else ())
    return date, version.number or (1,), version.order


def present_of_series(view: CatalogView, entry: CachedDocument) -> CachedDocument | None:
    """Returns the latest in force of a document's series, unless that is the document itself."""
    version, day = entry.version, today()
    if not version.date or label_of(view, entry):
        return None
    series = [
        other
        for other in view.with_base_name(version.base_name)
        if other.version.folder == version.folder
        and not other.version.is_set_aside
        and is_in_force(other, day)
    ]
    latest = max(series, key=lambda one: (age(one, True), one.document.path), default=entry)
    return None if latest is entry else latest


def _is_replaced(view: CatalogView, entry: CachedDocument, day: datetime.date) -> bool:
    """Tells whether a later version of the same document is in force."""
    version = entry.version
    others = [
        other
        for other in view.with_base_name(version.base_name)
        if other is not entry and not other.version.is_set_aside and is_in_force(other, day)
    ]
    if version.order < 0:
        return bool(others)
    others = [other for other in others if other.version.folder == version.folder]
    dated = any(one.version.date for one in (entry, *others))
    later = [other for other in others if age(other, dated) > age(entry, dated)]
    later.sort(key=lambda other: (age(other, dated), other.document.path))
    same_date = [other for other in later if other.version.date == version.date]
    # The newest may have drifted far from it, so the very next one is tried too.
    successors = dict.fromkeys([*same_date[-1:], *later[-1:], *later[:1]])
    return any(_replaces(view, newer, entry, day) for newer in successors)


def _replaces(
    view: CatalogView, newer: CachedDocument, older: CachedDocument, day: datetime.date
) -> bool:
    """Tells whether the newer of two files is the older one, revised.

    A mark such as v2 or FINAL says so. A date does not, since a series is named by date too.
    """
    if newer.document.content == older.document.content:
        return False
    if older.authoritative and not newer.authoritative:
        return False
    if newer.version.date == older.version.date:
        return True
    if older.version.is_record:
        return False
    if not newer.version.date and older.version.date[0] < day.year:
        return True  # A past year's copy beside the plain name.
    ours, theirs = set(newer.sketch.split()), set(older.sketch.split())
    is_alike = len(ours & theirs) > ALIKE * min(len(ours), len(theirs))
    return is_alike and keeps_figures(view.database, newer, older)


def are_versions(one: CachedDocument, other: CachedDocument) -> bool:
    """Tells whether two files of one base name are versions of each other.

    The same name in another folder is another document, unless one of the two is set aside.
    """
    return (
        one.version.is_set_aside
        or other.version.is_set_aside
        or one.version.folder == other.version.folder
    )
