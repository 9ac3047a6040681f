"""Reads a question as weighted terms. No query language is involved, so none can be injected."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, filterfalse, pairwise, repeat
from string import ascii_lowercase

from tantivy import Searcher

from core.library.search.keyword.indexed_languages import languages_in
from core.library.search.keyword.languages import ENGLISH, language_of, stems
from core.library.search.keyword.name_tokens import LAST_DIGITS, YEAR
from core.library.search.keyword.terms import LONGEST, RUN, grams, telling_words, terms_of, words
from core.library.search.weights import Weights

MOST_WORDS = 60
MOST_PHRASES = 24
MOST_TYPOS = 2
MOST_ENDINGS = 3
TYPO_LENGTHS = range(5, 20)
CHARACTER = 0.3
"""One Chinese, Japanese or Korean character, where a pair counts 1."""
CODE = re.compile(r"\d{3}|\d[^\w\s,]\w|[a-z]\W?\d|\w_\w|\w\w\.\w\w", re.IGNORECASE)

Term = tuple[str, str]
"""A field and its value."""
Phrase = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class KeywordQuery:
    """What to look up for a question: weighted terms, pairs of adjacent words, and codes."""

    terms: dict[Term, float]
    pairs: list[Phrase]
    codes: list[Phrase]
    """Such as SKU-4471, 101(2) or ERR_TIMEOUT."""
    endings: Sequence[str] = ()
    """Runs of digits that may be the end of a long number."""


def build_query(
    searcher: Searcher,
    question: str,
    earlier: Sequence[tuple[str, float]],
    weights: Weights,
    with_pairs: bool = True,
) -> KeywordQuery:
    """Builds the query for a question, correcting typos against the index.

    `earlier` holds the thread's questions, with what each counts for.
    """
    languages = list(languages_in(searcher))
    asked = _significant_words(question)
    terms = _terms(question, languages, weights.grams)
    for text, weight in earlier:
        for term, share in _terms(text, languages, weights.grams).items():
            terms[term] = terms.get(term, 0) + weight * share
    if weights.typos and ENGLISH in languages:
        known = _known_words(searcher)
        unknown = [word for word in asked if _may_be_typo(word) and not known(word)]
        for word in unknown[:MOST_TYPOS]:
            if meant := _correction(searcher, word):
                terms.setdefault(("text", meant), weights.typos)
    chunks = filterfalse(str.isalpha, RUN.sub(" ", question).split())
    coded = [chunk for chunk in chunks if CODE.search(YEAR.sub("", chunk))]
    codes = [
        _phrase(telling_words(chunk, language), language)
        for chunk in coded
        for language in languages
    ]
    phrases = [_phrase(asked, language) for language in languages] if with_pairs else []
    pairs = [pair for phrase in phrases for pair in pairwise(phrase)]
    # A year ends some long number by chance, unless it is all that was typed.
    numbers = re.findall(
        r"(?<![\d,.])[0-9]+", question if len(asked) == 1 else YEAR.sub("", question)
    )
    endings = [number for number in numbers if LAST_DIGITS <= len(number) < LONGEST]
    return KeywordQuery(terms, _distinct(pairs), _distinct(codes), endings[:MOST_ENDINGS])


@lru_cache(64)
def _significant_words(text: str) -> tuple[str, ...]:
    """Returns the words of a question without its stop words."""
    language = language_of(words(text))
    # Capitals mark IT and WHO as names, unless all of it is shouted.
    chunks = text.lower().split() if text.isupper() and text.count(" ") > 2 else text.split()
    return tuple(word for chunk in chunks for word in telling_words(chunk, language))[:MOST_WORDS]


def _terms(text: str, languages: Sequence[str], gram_weight: float) -> dict[Term, float]:
    """Returns the terms of a text with their weights.

    A few words cannot show their language, so they are stemmed for each that the folder has.
    """
    terms: dict[Term, float] = {}
    has_other_languages = any(language != ENGLISH for language in languages)
    foreign = has_other_languages and language_of(words(text), unsure="") != ENGLISH
    for word in _significant_words(text):
        for term in chain.from_iterable(map(terms_of, repeat(word), languages)):
            terms["text", term] = CHARACTER if len(term) == 1 and RUN.match(term) else 1
            if term.isdigit():
                terms["figures", term] = 1
        if foreign and gram_weight:
            for gram in grams(word):
                terms["grams", gram] = gram_weight / len(grams(word))
    return terms


def _phrase(found: Sequence[str], language: str) -> Phrase:
    return tuple(term for word in found if not RUN.match(word) for term in terms_of(word, language))


def _distinct(phrases: Sequence[Phrase]) -> list[Phrase]:
    return list(dict.fromkeys(filter(None, phrases)))[:MOST_PHRASES]


def _may_be_typo(word: str) -> bool:
    return len(word) in TYPO_LENGTHS and word.isascii() and word.isalpha()


@lru_cache(1)
def _known_words(searcher: Searcher) -> Callable[[str], bool]:
    """Returns a test of whether the index has a word. It remembers until the next commit."""

    @lru_cache(10_000)
    def is_known(word: str) -> bool:
        spellings = (terms_of(word, language) for language in languages_in(searcher))
        return any(searcher.doc_freq("text", term) for terms in spellings for term in terms)

    return is_known


def _correction(searcher: Searcher, word: str) -> str | None:
    """Returns the commonest indexed term that is one typo away from an English word.

    Other languages have their grams for this.
    """
    counts = {term: searcher.doc_freq("text", term) for term in stems(set(_typos_of(word)))}
    known = [term for term, count in counts.items() if count]
    return min(known, key=lambda term: (-counts[term], term), default=None)


def _typos_of(word: str) -> Iterator[str]:
    """Yields the word with one letter dropped, swapped, added or replaced."""
    for cut in range(len(word) + 1):
        left, right = word[:cut], word[cut:]
        yield left + right[1:]
        yield left + right[1:2] + right[:1] + right[2:]
        for letter in ascii_lowercase:
            yield left + letter + right
            yield left + letter + right[1:]
