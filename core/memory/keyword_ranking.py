"""Orders small sets of remembered things by the words that they share with a question."""

from collections import Counter
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import lru_cache

from core.library.search.engine import keywords

LONGEST = 2000
MOST_TERMS = 32


def asked_terms(text: str) -> set[str]:
    """Return the first distinct keywords of a question."""
    return set(_first_keywords(text[:LONGEST].strip()))


@lru_cache(256)
def _first_keywords(text: str) -> list[str]:
    # The cache, the wiki, the notes and the saved answers each ask for those of one question.
    return list(dict.fromkeys(keywords(text)))[:MOST_TERMS]


def stored_terms(*texts: str) -> str:
    """Return the keywords of some texts as one string, to store beside them."""
    return " ".join(sorted({term for text in texts for term in keywords(text)}))


def most_listed(postings: Iterable[Sequence[int]], longest: int, limit: int) -> list[int]:
    """Return the ids that stand in the most lists. A short list weighs more."""
    scores = Counter[int]()
    for ids in postings:
        for one in ids:
            scores[one] += 1 + longest // len(ids)
    return [one for one, _ in scores.most_common(limit)]


def best(asked: AbstractSet[str], held: Sequence[AbstractSet[str]], least: int = 2) -> list[int]:
    """Rank the term sets in `held` by what they share with `asked`, and return their indexes.

    A set must have `least` of the terms, or half of them. Rare terms weigh more.
    """
    shared = [asked & terms for terms in held]
    holders = Counter(term for terms in shared for term in terms)
    needed = max(min(least, len(asked) / 2), 1)
    scores = {
        index: sum(1 + 1 / holders[term] for term in sorted(terms))
        for index, terms in enumerate(shared)
        if len(terms) >= needed
    }
    return sorted(scores, key=lambda index: -scores[index])
