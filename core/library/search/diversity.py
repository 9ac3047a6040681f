"""Keeps one page, one document or its many versions from filling the top places."""

from collections import defaultdict
from collections.abc import Iterable

from core.library.documents import Hit, Passage
from core.library.search.catalog_cache import CachedDocument
from core.library.search.ranking import Candidate
from core.library.search.versions.current_version import are_versions
from core.library.search.weights import Weights

MOST_REPEATS = 2
LONG_TEXT = 200
"""A shorter passage may well be a different fact in each file, as `Notice: 3 months` is."""


def diversify(ranked: Iterable[tuple[Candidate, Passage]], weights: Weights) -> list[Hit]:
    """Turns ranked passages into hits, lowering those whose text, page or document ranks above.

    A passage that another version of its document has already given word for word is dropped.
    """
    scored = []
    above: dict[object, int] = defaultdict(int)
    holders: dict[tuple[str, str], list[CachedDocument]] = defaultdict(list)
    for candidate, passage in ranked:
        entry = candidate.entry
        score = candidate.score
        same_text = holders[entry.version.base_name, passage.text]
        if any(other is not entry and are_versions(entry, other) for other in same_text):
            continue
        same_text.append(entry)
        # Old versions count as one document, and so do the dated files of a series.
        is_one_of_many = candidate.label or (entry.version.date and not candidate.named)
        group = entry.version.base_name, candidate.label or entry.version.folder
        document = group if is_one_of_many else entry
        body = "\n".join(line for line in passage.text.split("\n") if line not in passage.headings)
        if not candidate.named:
            score *= weights.same_document ** above[document]
            if len(body) >= LONG_TEXT and above[body] >= MOST_REPEATS:
                score *= weights.same_text
        if passage.page:
            score *= weights.same_page ** above[entry, passage.page]
        above[document] += 1
        above[body] += 1
        above[entry, passage.page] += 1
        scored.append((score, Hit(entry.document, passage, candidate.label)))
    return [hit for _, hit in sorted(scored, key=lambda pair: -pair[0])]
