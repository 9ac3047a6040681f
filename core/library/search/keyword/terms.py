"""Turns text in any script into the terms that are indexed and looked up."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain, repeat

from core.library.search.keyword.languages import common_in, language_of, stem, to_ascii

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no spaces between words, or none before endings.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
)
MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
LETTERS = f"(?:[^\\W\\d_{UNSPACED}]|[{MARKS}])+"
RUN = re.compile(f"[{UNSPACED}]+")
WORD = re.compile(f"{RUN.pattern}|{LETTERS}|\\d+")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
FOOTNOTE = re.compile(r"[¹²³⁰⁴-⁹]+")
ACCENT = re.compile("(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u05b0-\u05bd\u0640\u064b-\u065f]")
LONGEST = 64
GRAM = 4


def terms(text: str, language: str = "") -> list[str]:
    """Returns the stems of a text in order, without case or accents.

    Unspaced scripts give characters and their pairs.
    """
    found = words(text)
    language = language or language_of(found)
    return list(chain.from_iterable(terms_of(word, language) for word in found))


def keywords(text: str) -> list[str]:
    """Returns the terms of a text without its language's stop words.

    "Not" is a stop word, so equal keywords never show that two texts say the same.
    """
    language = language_of(words(text))
    return indexed(text, language).split()


def words(text: str) -> list[str]:
    """Splits a text into runs of letters and runs of digits, in lower case."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", FOOTNOTE.sub(r" \g<0>", text))
    return WORD.findall(THOUSANDS.sub("", text.lower()))


@lru_cache(5000)
def telling_words(chunk: str, language: str) -> tuple[str, ...]:
    """Returns the words between two spaces, less stop words.

    IT, plan B and 4(a) keep theirs.
    """
    found = words(chunk)
    if (chunk.isupper() and found not in (["i"], ["a"])) or any(map(str.isdigit, found)):
        return tuple(found)
    return tuple(word for word in found if language not in common_in(word))


def indexed(text: str, language: str) -> str:
    """Returns what the index stores for a text: its terms less stop words, joined by spaces."""
    return " ".join(map(_indexed, text.split(), repeat(language)))


@lru_cache(100_000)
def _indexed(chunk: str, language: str) -> str:
    telling = telling_words(chunk, language)
    return " ".join(term for word in telling for term in terms_of(word, language))


@lru_cache(10_000)
def terms_of(word: str, language: str) -> tuple[str, ...]:
    """Returns a word's stem, or the characters and their pairs for an unspaced script."""
    if RUN.match(word):
        return (*word, *(word[start : start + 2] for start in range(len(word) - 1)))
    word = fold(word)[:LONGEST]
    if not word:
        return ()
    return (word if word.isdigit() else stem(word, language),)


@lru_cache(20_000)
def grams(word: str) -> tuple[str, ...]:
    """Cuts a word into overlapping pieces, to match compounds and endings that stemming misses."""
    if word.isdigit() or RUN.match(word):
        return ()
    word = fold(word)[:LONGEST]
    return tuple(word[start : start + GRAM] for start in range(len(word) - GRAM + 1))


def fold(text: str) -> str:
    """Returns a text without case or accents."""
    if text.isascii():
        return text.lower()
    bare = ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return to_ascii(unicodedata.normalize("NFC", bare))
