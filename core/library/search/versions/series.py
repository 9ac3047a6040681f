"""Puts the present one of a series first, where the question does not tell them apart."""

from collections import defaultdict
from collections.abc import Sequence

from core.library.documents import Passage
from core.library.search.indexed_text import in_context
from core.library.search.keyword.name_tokens import name_tokens
from core.library.search.named.mentions import Mentions
from core.library.search.ranking import BESIDE, Candidate
from core.library.search.versions.current_version import age, is_in_force, today

Ranked = tuple[Candidate, Passage]


def present_first(ranked: Sequence[Ranked], asked: Mentions) -> list[Ranked]:
    """Gives the latest of a series that is in force the place of another of that series.

    It must have every word of the question that the other has. So this year's calendar comes
    before next year's, but the one order for chairs stays ahead of all later orders.
    """
    series: dict[tuple[str, str], list[Ranked]] = defaultdict(list)
    for candidate, passage in ranked:
        version = candidate.entry.version
        if not candidate.label:
            series[version.base_name, version.folder].append((candidate, passage))
    scores = {}
    for (best, passage), *rest in series.values():
        if rest and (present := _present(best, passage, rest, asked)):
            scores[present.passage] = best.score / BESIDE
    lifted = [
        (c._replace(score=scores[c.passage]) if c.passage in scores else c, p) for c, p in ranked
    ]
    return sorted(lifted, key=lambda pair: -pair[0].score)


def _present(
    best: Candidate, passage: Passage, rest: Sequence[Ranked], asked: Mentions
) -> Candidate | None:
    """Returns the most recent passage of `rest` that can stand in for the best, if any."""
    day = today()
    dated = any(candidate.entry.version.date for candidate, _ in [(best, passage), *rest])

    def recency(candidate: Candidate) -> tuple[object, ...]:
        return is_in_force(candidate.entry, day), age(candidate.entry, dated)

    later = [pair for pair in rest if recency(pair[0]) > recency(best)]
    wanted = asked.sources.keys() - asked.asides
    # A later report mentions this year too, but it is not the one of this year.
    if not later or wanted & asked.years & (best.entry.name | best.entry.folders):
        return None
    matched = wanted & _tokens(best, passage)
    later.sort(key=lambda pair: recency(pair[0]), reverse=True)
    return next((c for c, p in later if matched and matched <= _tokens(c, p)), None)


def _tokens(candidate: Candidate, passage: Passage) -> frozenset[str]:
    entry = candidate.entry
    text = in_context(entry.document.title, "\n".join(passage.headings), passage.text)
    return entry.name.union(name_tokens(text))
