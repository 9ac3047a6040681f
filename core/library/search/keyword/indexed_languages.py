"""Tells which languages the keyword index holds."""

from collections.abc import Mapping
from functools import lru_cache

from tantivy import Searcher


@lru_cache(1)
def languages_in(searcher: Searcher) -> Mapping[str, int]:
    """Returns the number of documents in each language. They are counted once for each commit."""
    return dict(searcher.terms_with_prefix("language", ""))
