"""Recognises the documents that a question names, from their paths and first pages."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.library.search.listing import ListedDocument, View
from core.library.search.named.mentions import Mentions

CANDIDATES = 100
MOST = 6
MOST_OF_A_NAME = 0.6
EARLIER_YEAR = 0.5
"""A report on one year also covers those before it, so the latest that is named counts most."""
RIVAL = 0.6
"""How close to the best fit another document must come to be searched too."""


@dataclass(frozen=True, slots=True)
class Named:
    entry: ListedDocument
    fit: float
    """How well it fits, where the best counts 1."""
    covered: float
    """How much of its file name the question has."""
    sure: bool
    """Whether the question means this very document, and does not just share its subject."""
    marks: set[str]


def find_named(
    view: View, asked: Mentions, first_pages: Mapping[str, Mapping[str, int]], first_page: float
) -> list[Named]:
    """Best first. `first_pages` has the question's marks on each, and `first_page` their weight."""
    candidates = _candidates(view, asked)
    candidates.update(entry for content in first_pages for entry in view.copies(content))
    judged = (
        _judge(view, asked, entry, first_pages.get(entry.document.content, {}), first_page)
        for entry in candidates
    )
    found = sorted(filter(None, judged), key=lambda n: (-n.sure, -n.fit, n.entry.document.path))
    scaled = [replace(named, fit=named.fit / found[0].fit) for named in found[:MOST]]
    return [named for named in scaled if named.fit > RIVAL and named.sure == found[0].sure]


def _candidates(view: View, asked: Mentions) -> set[ListedDocument]:
    """Those whose paths have the most marks, and among equals the rarest."""
    counts: Counter[ListedDocument] = Counter()
    for holders in sorted(filter(None, map(view.marked, asked.sources)), key=len):
        counts.update(holders)
    return {entry for entry, _ in counts.most_common(CANDIDATES)}


def _judge(
    view: View,
    asked: Mentions,
    entry: ListedDocument,
    on_page: Mapping[str, int],
    first_page: float,
) -> Named | None:
    path = entry.name | entry.folders
    in_path = path.intersection(asked.sources)
    # A first page mentions other years too, so a year in the path overrules it.
    in_page = on_page.keys() - in_path - (asked.years if entry.edition.date else set())
    found = in_page | in_path
    lettered = (mark for mark in found if mark in asked.proper or mark in entry.name)
    typed = asked.spells(entry.file)
    sure = typed or bool(found & asked.years and not all(map(str.isdigit, lettered)))
    if not sure and 2 * len(in_path) < len(entry.name):
        return None
    rarity = {mark: view.rarity(view.holders(mark)) for mark in in_path | entry.name}
    whole = sum(rarity[mark] for mark in entry.name)
    covered = sum(rarity[mark] for mark in entry.name & in_path) / whole if whole else 0
    if not sure and covered < MOST_OF_A_NAME:
        return None
    rarity |= {mark: first_page * view.rarity(on_page[mark]) for mark in in_page}
    earlier = asked.years - {max(asked.years, default="")}
    evidence = sum(rarity[mark] * (EARLIER_YEAR if mark in earlier else 1) for mark in found)
    return Named(entry, (evidence + typed) * (1 + covered + typed), covered, sure, found)
