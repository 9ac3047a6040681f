"""Tells whether a question is in another language than most of the documents."""

from tantivy import Query, Searcher

from core.library.search.keyword.indexed_languages import languages_in
from core.library.search.keyword.keyword_index import SCHEMA
from core.library.search.keyword.languages import ENGLISH, OTHER, language_of
from core.library.search.keyword.terms import words
from core.library.search.passage_selection import PassageSelection

UNLISTED = "the language of these files"


def language_to_search_in(searcher: Searcher, among: PassageSelection, question: str) -> str:
    """Returns the language of most documents, or "" unless the question is clearly in another."""
    counts = languages_in(searcher)
    if len(counts) > 1 and among.others:
        in_scope = Query.term_set_query(SCHEMA, "content", among.contents)
        counts = dict(searcher.terms_with_prefix("language", "", in_scope))
    main = max(counts, key=counts.__getitem__, default="")
    asked = language_of(words(question), unsure=main)
    # A few foreign words with no stop word among them may be in any language but English.
    if asked == main or (asked == OTHER and main != ENGLISH):
        return ""
    return UNLISTED if main == OTHER else main.capitalize()
