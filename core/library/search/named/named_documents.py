"""Recognises the documents that a question names, from their paths and first pages."""

from collections import Counter
from collections.abc import Mapping
from math import fsum
from operator import attrgetter
from typing import NamedTuple

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.named.mentions import Mentions
from core.library.search.versions.current_version import label_of
from core.library.search.versions.requested_version import years_about

CANDIDATES = 100
MOST = 6
MOST_OF_A_NAME = 0.6
EARLIER_YEAR = 0.5
"""A report on one year also covers those before it, so the latest that is named counts most."""
TIED = 0.9
RIVAL = 0.6
"""How close to the best fit another document must come to be searched too."""


class NamedDocument(NamedTuple):
    """A document that a question may name, and how well the name fits."""

    entry: CachedDocument
    fit: float
    """How well it fits, where the best counts 1."""
    covered: float
    """How much of its file name the question has."""
    sure: bool
    """Whether the question means this very document, and does not just share its subject."""
    tokens: set[str]
    """The question's name tokens that its path or its first page has."""
    is_spelt_out: bool = False
    """Whether the question has its whole file name."""


def find_named(
    view: CatalogView,
    asked: Mentions,
    first_pages: Mapping[str, Mapping[str, int]],
    first_page: float,
) -> list[NamedDocument]:
    """Returns the documents that a question names, best first.

    `first_pages` has the question's name tokens on each content's first page, and `first_page` is
    their weight.
    """
    candidates = _candidates(view, asked)
    candidates.update(entry for content in first_pages for entry in view.copies(content))
    judged = (
        _score(view, asked, entry, first_pages.get(entry.document.content, {}), first_page)
        for entry in candidates
    )
    fitting = list(filter(None, judged))
    found = sorted(
        [named for named in fitting if named.is_spelt_out] or fitting,
        key=lambda named: (not named.sure, -named.fit, named.entry.document.path),
    )
    scaled = [named._replace(fit=named.fit / found[0].fit) for named in found[:MOST]]
    rivals = [named for named in scaled if named.fit > RIVAL or named.is_spelt_out]
    return [named for named in rivals if named.sure == found[0].sure]


def _candidates(view: CatalogView, asked: Mentions) -> set[CachedDocument]:
    """Returns the documents whose paths have the most tokens, and among equals the rarest."""
    counts: Counter[CachedDocument] = Counter()
    for holders in sorted(filter(None, map(view.with_token, asked.sources)), key=len):
        # Equals keep the order in which they came, and that of a set differs between processes.
        counts.update(sorted(holders, key=attrgetter("document.id"), reverse=True))
    return {entry for entry, _ in counts.most_common(CANDIDATES)}


def _score(
    view: CatalogView,
    asked: Mentions,
    entry: CachedDocument,
    on_page: Mapping[str, int],
    first_page: float,
) -> NamedDocument | None:
    """Scores how well the question names one document, or returns None if it does not."""
    in_path = asked.sources.keys() & (entry.name | entry.folders)
    # A first page mentions other years too, so a year in the path overrules it.
    in_page = on_page.keys() - in_path - (asked.years if entry.version.date else set())
    is_spelt_out = asked.spells(entry.file)
    if not is_spelt_out:
        stray = asked.years - _naming_years(view, asked, entry, in_page | in_path)
        in_path, in_page = in_path - stray, in_page - stray
    found = in_page | in_path
    lettered = (found & asked.proper) | (found & entry.name)
    sure = is_spelt_out or bool(found & asked.years and not all(map(str.isdigit, lettered)))
    if not sure and 2 * len(in_path) < len(entry.name):
        return None
    rarity = view.token_rarity
    whole = fsum(map(rarity, entry.name))
    covered = fsum(map(rarity, entry.name & in_path)) / whole if whole else 0
    if not sure and covered < MOST_OF_A_NAME:
        return None
    weights = {token: rarity(token) for token in in_path}
    for token in in_page:
        weights[token] = first_page * view.rarity(on_page[token])
    for year in found.intersection(sorted(asked.years)[:-1]):
        weights[year] *= EARLIER_YEAR
    # An exact sum, so that the order of a set cannot settle a tie.
    matched = fsum(weights.values())
    bonus = 1 if is_spelt_out else 0
    fit = (matched + bonus) * (1 + covered + bonus)
    return NamedDocument(entry, fit, covered, sure, found, is_spelt_out)


def _naming_years(
    view: CatalogView, asked: Mentions, entry: CachedDocument, found: set[str]
) -> set[str]:
    """Returns the question's years that may help to name this document."""
    if not found & asked.years:
        return asked.years
    if label_of(view, entry):
        return years_about(asked, entry)
    has_proper_name = not all(map(str.isdigit, found & asked.proper))
    return asked.years if has_proper_name else asked.years - asked.asides


def is_meant(named: NamedDocument) -> bool:
    """Tells whether the question names this document, and no other clearly better."""
    has_whole_name = named.covered > TIED and len(named.entry.name) > 1
    return named.is_spelt_out or (named.fit >= TIED and (named.sure or has_whole_name))


def is_asked_about(view: CatalogView, named: NamedDocument) -> bool:
    """Tells whether the question has the very word that sets this file's name apart.

    "Acme's 2022 report" shares two words with `bluefin-2022-report.pdf`, but not that one.
    """
    holders = {token: view.holders(token) for token in named.entry.name if not token.isdigit()}
    fewest = min(holders.values(), default=0)
    has_rarest = any(holders.get(token) == fewest for token in named.tokens)
    return named.is_spelt_out or (has_rarest and named.fit == 1)
