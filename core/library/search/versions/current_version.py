"""Decides which versions of a document are current, and labels the others."""

from collections import defaultdict
from collections.abc import Collection

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.version_names import EARLIER

ALIKE = 1 / 3


def label_of(view: CatalogView, entry: CachedDocument) -> str:
    """Returns `draft`, `archived` or `earlier version`, or "" for a current document.

    Only documents in view are compared, so that a label cannot betray a hidden one.
    """
    return version_labels(view, entry.version.base_name).get(entry, "")


def version_labels(view: CatalogView, base_name: str) -> dict[CachedDocument, str]:
    """Returns the label of each document with this base name that is not current."""
    if base_name not in view.labels:
        versions = view.with_base_name(base_name)
        stated = {entry: entry.version.label for entry in versions if entry.version.label}
        view.labels[base_name] = dict.fromkeys(_superseded(versions), EARLIER) | stated
    return view.labels[base_name]


def _superseded(namesakes: Collection[CachedDocument]) -> list[CachedDocument]:
    """Returns the documents without a label of their own that a newer version replaces."""
    unlabelled = [entry for entry in namesakes if not entry.version.label]
    by_folder = defaultdict(list)
    for entry in unlabelled:
        if entry.version.order >= 0:
            by_folder[entry.version.folder].append(entry)
    found = [entry for entry in unlabelled if entry.version.order < 0 and by_folder]
    for versions in by_folder.values():
        dated = any(entry.version.date for entry in versions)
        ages = {entry: _age(entry, dated) for entry in versions}
        newest = max(versions, key=lambda entry: (ages[entry], entry.document.path))
        found += [
            other for other in versions if ages[other] < ages[newest] and _replaces(newest, other)
        ]
    return found


def _age(entry: CachedDocument, dated: bool) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """Returns a key that sorts versions from oldest to newest.

    The time of saving counts only against a date in a name: any touch can change it.
    """
    version = entry.version
    date = version.date or (entry.document.date.timetuple()[:3] if dated else ())
    return date, version.number or (1,), version.order


def _replaces(newer: CachedDocument, older: CachedDocument) -> bool:
    """Tells whether the newer of two files is a version that replaces the older.

    Minutes and reports are named by day or month too, so those must also share their text.
    """
    if newer.document.content == older.document.content:
        return False
    if older.authoritative and not newer.authoritative:
        return False
    if min(len(newer.version.date), len(older.version.date)) < 2:
        return True
    ours, theirs = set(newer.sketch.split()), set(older.sketch.split())
    return len(ours & theirs) > ALIKE * min(len(ours), len(theirs))


def are_versions(one: CachedDocument, other: CachedDocument) -> bool:
    """Tells whether two files of one base name are versions of each other.

    The same name in another folder is another document, unless one of the two is set aside.
    """
    return (
        one.version.is_set_aside
        or other.version.is_set_aside
        or one.version.folder == other.version.folder
    )
