"""Keeps one page, one document or its many versions from filling the top places."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse

from core.library.documents import Hit, Passage
from core.library.search.catalog_cache import CachedDocument
from core.library.search.ranking import Candidate
from core.library.search.versions.current_version import are_versions
from core.library.search.weights import Weights

MOST_REPEATS = 2
LONG_TEXT = 200
"""A shorter passage may well be a different fact in each file, as `Notice: 3 months` is."""


def diversify(
    ranked: Iterable[tuple[Candidate, Passage]], weights: Weights, limit: int | None = None
) -> list[Hit]:
    """Turns ranked passages into hits, lowering those whose text, page or document ranks above.

    A passage that another version of its document has already given word for word is dropped.
    """
    scored: list[tuple[float, int, Candidate, Passage]] = []
    above: dict[object, int] = defaultdict(int)
    holders: dict[tuple[str, str], list[CachedDocument]] = defaultdict(list)
    for candidate, passage in ranked:
        entry = candidate.entry
        score = candidate.score
        if limit and len(scored) >= limit and -scored[limit - 1][0] >= score:
            break  # Scores only fall, so nothing from here on can take one of the places.
        same_text = holders[entry.version.base_name, passage.text]
        if any(other is not entry and are_versions(entry, other) for other in same_text):
            continue
        same_text.append(entry)
        # Old versions count as one document, and so do the dated files of a series.
        is_one_of_many = candidate.label or (entry.version.date and not candidate.named)
        group = entry.version.base_name, candidate.label or entry.version.folder
        document = group if is_one_of_many else entry
        body = "\n".join(filterfalse(passage.headings.__contains__, passage.text.split("\n")))
        if not candidate.named:
            score *= weights.same_document ** above[document]
            if len(body) >= LONG_TEXT and above[body] >= MOST_REPEATS:
                score *= weights.same_text
        if passage.page:
            score *= weights.same_page ** above[entry, passage.page]
        above[document] += 1
        above[body] += 1
        above[entry, passage.page] += 1
        insort(scored, (-score, len(scored), candidate, passage))
    return [Hit(one.entry.document, passage, one.label) for _, _, one, passage in scored[:limit]]
