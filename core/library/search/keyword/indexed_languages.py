"""Tells which languages the keyword index holds."""

from functools import lru_cache

from tantivy import Searcher


@lru_cache(1)
def languages_in(searcher: Searcher) -> dict[str, int]:
    """Returns the number of documents in each language. A searcher's never change."""
    return dict(searcher.terms_with_prefix("language", ""))
