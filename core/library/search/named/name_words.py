"""Finds the documents that only their name or folder ties to a word of the question."""

from collections import Counter

from tantivy import Searcher

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.keyword.bm25 import RARE, by_words
from core.library.search.keyword.name_tokens import LAST_DIGITS, name_tokens
from core.library.search.keyword.query import KeywordQuery
from core.library.search.named.mentions import Mentions
from core.library.search.passage_selection import PassageSelection

FEW_WORDS = 2
"""In a search this short, any word may be part of a name."""
MOST_WORDS = 4


def with_name_words(searcher: Searcher, view: CatalogView, question: str) -> list[CachedDocument]:
    """Returns the documents whose paths have most such words, the newest first."""
    asked = Mentions.of(question)
    typed = set(name_tokens(question))
    counts: Counter[CachedDocument] = Counter()
    telling = [
        token
        for token in sorted(typed if len(typed) == 1 else typed - asked.years)
        if view.with_token(token) and (len(typed) <= FEW_WORDS or _is_name(searcher, asked, token))
    ]
    for token in telling[:MOST_WORDS]:
        counts.update(_silent_on(searcher, view.with_token(token), token))
    most = max(counts.values(), default=0)
    entries = [entry for entry, count in counts.items() if count == most]
    return sorted(entries, key=lambda e: (e.document.date, e.document.path), reverse=True)


def _is_name(searcher: Searcher, asked: Mentions, token: str) -> bool:
    """Tells whether a word stands in no text, or has a capital and stands in few."""
    if token.isdigit() and len(token) < LAST_DIGITS:
        return False
    return searcher.doc_freq("text", token) <= (RARE if token in asked.proper else 0)


def _silent_on(
    searcher: Searcher, entries: set[CachedDocument], token: str
) -> list[CachedDocument]:
    """Returns those documents whose text lacks the word, or none if it is common among them."""
    among = PassageSelection({entry.document.content: entry.passages for entry in entries})
    found = by_words(searcher, KeywordQuery({("text", token): 1}, [], []), among, 0, RARE + 1)
    if len(found) > RARE:
        return []
    holding = set(among.contents_of(found))
    return [entry for entry in entries if entry.passages and entry.document.content not in holding]
