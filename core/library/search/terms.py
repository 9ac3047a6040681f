"""Turns text in any script into the terms that are indexed and looked up."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from core.library.search.languages import common_in, language_of, stem

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no spaces between words, or none before endings.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
)
MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
LETTERS = f"(?:[^\\W_{UNSPACED}]|[{MARKS}])+"
WORD = re.compile(f"[{UNSPACED}]+|{LETTERS}")
RUN = re.compile(f"[{UNSPACED}]+")
ACCENT = re.compile("(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u05b0-\u05bd\u0640\u064b-\u065f]")
LONGEST = 64


def terms(text: str, language: str = "") -> list[str]:
    """Stems without case or accents, in order. Unspaced scripts give characters and their pairs."""
    found = words(text)
    language = language or language_of(found)
    return list(chain.from_iterable(terms_of(word, language) for word in found))


def keywords(text: str) -> list[str]:
    """The terms without the language's stop words. "Not" is one, so these never show sameness."""
    found = words(text)
    language = language_of(found)
    kept = [word for word in found if language not in common_in(word)]
    return [term for word in kept for term in terms_of(word, language)]


def words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).lower())


@lru_cache(100_000)
def terms_of(word: str, language: str) -> tuple[str, ...]:
    if RUN.match(word):
        return (*word, *(word[start : start + 2] for start in range(len(word) - 1)))
    word = fold(word)[:LONGEST]
    if not word:
        return ()
    return (word if any(map(str.isdigit, word)) else stem(word, language),)


def fold(word: str) -> str:
    bare = ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare)
