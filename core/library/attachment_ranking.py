"""Ranks the passages of attached files for a question, with no index."""

import asyncio
import heapq
import math
from collections import Counter
from collections.abc import Sequence
from operator import neg

from core.library.documents import Passage
from core.library.search.keyword.terms import keywords, terms
from core.library.workers import Workers

BATCH = 2000
"""The passages in one trip to a worker. No other thread runs while they are packed for it."""


async def best_of(
    workers: Workers, files: Sequence[Sequence[Passage]], question: str, limit: int
) -> list[tuple[int, Passage]]:
    """Returns the best passages, each with the position of its file. Earlier ones win a tie."""
    counts: list[dict[str, int]] = []
    for passages in files:
        for start in range(0, len(passages), BATCH):
            texts = [passage.text for passage in passages[start : start + BATCH]]
            counts += await workers.run(_count_keywords, texts, question)
    return await asyncio.to_thread(_best, files, counts, limit)


def _count_keywords(texts: list[str], question: str) -> list[dict[str, int]]:
    """Counts how often each keyword of the question stands in each text."""
    wanted = sorted(set(keywords(question)))
    counts = (Counter(terms(text)) for text in texts)
    return [{term: count[term] for term in wanted if term in count} for count in counts]


def _best(
    files: Sequence[Sequence[Passage]], counts: Sequence[dict[str, int]], limit: int
) -> list[tuple[int, Passage]]:
    """Scores by BM25, without its term for length, since passages are of about one size."""
    holders = Counter(term for count in counts for term in count)
    weights = {term: math.log(1 + len(counts) / number) for term, number in holders.items()}
    scores = [sum(weights[term] * n / (n + 1.2) for term, n in count.items()) for count in counts]
    places = (
        (ordinal, at) for at, passages in enumerate(files) for ordinal in range(len(passages))
    )
    best = heapq.nsmallest(limit, zip(map(neg, scores), places, strict=True))
    return [(at, files[at][ordinal]) for _, (ordinal, at) in best]
