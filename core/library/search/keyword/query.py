"""Reads a question as weighted terms. No query language is involved, so none can be injected."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase

from tantivy import Searcher

from core.library.search.keyword.languages import ENGLISH, language_of, stems
from core.library.search.keyword.terms import RUN, grams, telling_words, terms_of, words
from core.library.search.named.name_tokens import YEAR
from core.library.search.weights import Weights

MOST_WORDS = 60
MOST_PHRASES = 24
MOST_TYPOS = 2
TYPO_LENGTHS = range(5, 20)
CHARACTER = 0.3
"""One Chinese, Japanese or Korean character, where a pair counts 1."""
CODE = re.compile(r"\d{3}|\d[^\w\s,]\w|[a-z]\W?\d|\w_\w|\w\w\.\w\w", re.IGNORECASE)

Term = tuple[str, str]
"""A field and its value."""
Phrase = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Wording:
    terms: dict[Term, float]
    pairs: list[Phrase]
    codes: list[Phrase]
    """Such as SKU-4471, 101(2) or ERR_TIMEOUT."""


def read_wording(
    searcher: Searcher, question: str, earlier: Sequence[tuple[str, float]], weights: Weights
) -> Wording:
    """`earlier` holds the thread's questions, with what each counts for."""
    languages = [language for language, _ in searcher.terms_with_prefix("language", "")]
    asked = _telling(question)
    terms = _terms(question, languages, weights.grams)
    for text, weight in earlier:
        for term, share in _terms(text, languages, weights.grams).items():
            terms[term] = terms.get(term, 0) + weight * share
    if weights.typos and ENGLISH in languages:
        unknown = [word for word in asked if _may_be_typo(searcher, word, languages)]
        for word in unknown[:MOST_TYPOS]:
            if meant := _meant(searcher, word):
                terms.setdefault(("text", meant), weights.typos)
    spaced = RUN.sub(" ", question)
    coded = [chunk for chunk in spaced.split() if CODE.search(YEAR.sub("", chunk))]
    codes = [
        _phrase(telling_words(chunk, language), language)
        for chunk in coded
        for language in languages
    ]
    pairs = [pair for language in languages for pair in pairwise(_phrase(asked, language))]
    return Wording(terms, _some(pairs), _some(codes))


@lru_cache(64)
def _telling(text: str) -> tuple[str, ...]:
    language = language_of(words(text))
    # Capitals mark IT and WHO as names, unless all of it is shouted.
    chunks = text.lower().split() if text.isupper() and text.count(" ") > 2 else text.split()
    return tuple(word for chunk in chunks for word in telling_words(chunk, language))[:MOST_WORDS]


def _terms(text: str, languages: Sequence[str], pieces: float) -> dict[Term, float]:
    """A few words cannot show their language, so they are stemmed for each that the folder has."""
    terms: dict[Term, float] = {}
    foreign = set(languages) - {ENGLISH} and language_of(words(text), unsure="") != ENGLISH
    for word in _telling(text):
        for term in (term for language in languages for term in terms_of(word, language)):
            terms["text", term] = CHARACTER if len(term) == 1 and RUN.match(term) else 1
            if term.isdigit():
                terms["figures", term] = 1
        for gram in grams(word) if foreign and pieces else ():
            terms["grams", gram] = pieces / len(grams(word))
    return terms


def _phrase(found: Sequence[str], language: str) -> Phrase:
    return tuple(term for word in found if not RUN.match(word) for term in terms_of(word, language))


def _some(phrases: Sequence[Phrase]) -> list[Phrase]:
    return list(dict.fromkeys(filter(None, phrases)))[:MOST_PHRASES]


def _may_be_typo(searcher: Searcher, word: str, languages: Sequence[str]) -> bool:
    if not (word.isascii() and word.isalpha() and len(word) in TYPO_LENGTHS):
        return False
    spellings = {term for language in languages for term in terms_of(word, language)}
    return not any(searcher.doc_freq("text", term) for term in spellings)


def _meant(searcher: Searcher, word: str) -> str | None:
    """The commonest term that is one slip away. Other languages have their grams for this."""
    found = Counter({term: searcher.doc_freq("text", term) for term in stems(set(_slips(word)))})
    return min(+found, key=lambda term: (-found[term], term), default=None)


def _slips(word: str) -> Iterator[str]:
    for cut in range(len(word) + 1):
        left, right = word[:cut], word[cut:]
        yield left + right[1:]
        yield left + right[1:2] + right[:1] + right[2:]
        for letter in ascii_lowercase:
            yield left + letter + right
            yield left + letter + right[1:]
