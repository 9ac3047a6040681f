"""Finds the documents that only their name or folder ties to a word of the question."""

from collections import Counter

from tantivy import Searcher

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.keyword.bm25 import RARE, by_words
from core.library.search.keyword.indexed_languages import languages_in
from core.library.search.keyword.languages import common_in
from core.library.search.keyword.name_tokens import LAST_DIGITS, chunk_tokens, name_tokens
from core.library.search.keyword.query import KeywordQuery
from core.library.search.keyword.terms import terms_of, words
from core.library.search.named.mentions import Mentions
from core.library.search.passage_selection import PassageSelection

FEW_WORDS = 2
"""In a search this short, any word may be part of a name."""
MOST_WORDS = 4


def with_name_words(
    searcher: Searcher, view: CatalogView, question: str
) -> tuple[list[CachedDocument], bool]:
    """Returns the documents whose paths have most such words, the newest first.

    It also tells whether one of the words stands in no text at all, and so can only be a name.
    """
    asked = Mentions.of(question)
    typed = set(name_tokens(question))
    in_paths = [
        token
        for token in sorted(typed if len(typed) == 1 else typed - asked.years)
        if view.with_token(token)
    ]
    queries = {token: _in_text(searcher, question, token) for token in in_paths}
    telling = [
        token
        for token, query in queries.items()
        if query.terms
        and (len(typed) <= FEW_WORDS or _is_name(searcher, query, token, token in asked.proper))
    ]
    counts: Counter[CachedDocument] = Counter()
    for token in telling[:MOST_WORDS]:
        counts.update(_silent_on(searcher, view.with_token(token), queries[token]))
    most = max(counts.values(), default=0)
    entries = [entry for entry, count in counts.items() if count == most]
    entries.sort(key=lambda entry: (entry.document.date, entry.document.path), reverse=True)
    return entries, any(_is_name(searcher, queries[token], token, False) for token in telling)


def _in_text(searcher: Searcher, question: str, token: str) -> KeywordQuery:
    """Returns a query for the words behind a name token, as each language's text stems them."""
    typed = [word for word in words(question) if token in chunk_tokens(word)] or [token]
    languages = list(languages_in(searcher))
    # A stop word is in no index, however many texts have it.
    typed = [word for word in typed if not set(common_in(word)).intersection(languages)]
    terms = [term for word in typed for language in languages for term in terms_of(word, language)]
    return KeywordQuery({("text", term): 1 for term in terms}, [], [])


def _is_name(searcher: Searcher, query: KeywordQuery, token: str, has_capital: bool) -> bool:
    """Tells whether a word stands in no text, or has a capital and stands in few."""
    if token.isdigit() and len(token) < LAST_DIGITS:
        return False
    passages = sum(searcher.doc_freq(field, term) for field, term in query.terms)
    return passages <= (RARE if has_capital else 0)


def _silent_on(
    searcher: Searcher, entries: set[CachedDocument], query: KeywordQuery
) -> list[CachedDocument]:
    """Returns those documents whose text lacks the word, or none if it is common among them."""
    among = PassageSelection({entry.document.content: entry.passages for entry in entries})
    found = by_words(searcher, query, among, 0, RARE + 1)
    if len(found) > RARE:
        return []
    holding = set(among.contents_of(found))
    return [entry for entry in entries if entry.passages and entry.document.content not in holding]
