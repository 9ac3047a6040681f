"""Compares the figures of two files, which tell a revision from the next of a series."""

import re
from functools import lru_cache
from itertools import islice
from pathlib import Path

from core.library.catalog import read_passages
from core.library.search.catalog_cache import CachedDocument

FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")
LEAD = 4
"""The characters before a figure that are compared with it, so that any 5 is not every 5."""
MOST_CHANGED = 50
MOST_PASSAGES = 400


def keeps_figures(database: Path, newer: CachedDocument, older: CachedDocument) -> bool:
    """Tells whether most figures of the older file stand in the newer.

    A revision changes a few figures. The next report or order from a template changes most.
    """
    before, after = _figures(database, older), _figures(database, newer)
    changed, kept = len(before - after), len(before & after)
    # Any revision may change one figure, but a title with a year speaks of that year alone.
    is_about_its_year = _year(older) and _year(older) in older.document.title
    return changed <= min(kept if is_about_its_year else kept + 1, MOST_CHANGED)


@lru_cache(64)
def _figures(database: Path, entry: CachedDocument) -> frozenset[str]:
    """Returns a file's figures, less the year in its name, which is bound to differ."""
    passages = islice(read_passages(database, [entry.document.content]), MOST_PASSAGES)
    text = "\n".join(passage.text for _, passage in passages)
    year = _year(entry)
    return frozenset(
        text[max(found.start() - LEAD, 0) : found.end()]
        for found in FIGURE.finditer(text)
        if found[0] != year
    )


def _year(entry: CachedDocument) -> str:
    return str(entry.version.date[0]) if entry.version.date else ""
