"""Tells a text's language by its commonest words, and stems words to suit it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

ENGLISH = "english"
OTHER = "other"
LISTED = (
    ENGLISH,
    "german",
    "french",
    "spanish",
    "portuguese",
    "italian",
    "dutch",
    "swedish",
    "danish",
    "norwegian",
    "finnish",
    "hungarian",
    "russian",
)
# Tantivy's English list, unlike its others, has no pronouns, auxiliaries or question words.
MORE_ENGLISH = """
    i me my we our you your he him his she her its them what which who whom whose when where why how
    those am were been being have has had having do does did can could should would from about so
    than too very any some there here s t m d ll re ve
"""
SCRIPTS = {
    "russian": re.compile("[а-я]"),
    "greek": re.compile("[α-ω]"),
    "arabic": re.compile("[\u0621-\u064a]"),
    "tamil": re.compile("[\u0b80-\u0bff]"),
}
_ASCII = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.ascii_fold()).build()


def language_of(words: Iterable[str], unsure: str = ENGLISH) -> str:
    """Guesses the language of some words from the stop words among them.

    `unsure` is returned for words that give no sign, such as a list of names.
    """
    words = [word for word in words if word.isalpha() or not word.isascii()]
    votes = dict.fromkeys(LISTED, 0)
    for word in words:
        for language in common_in(word) if len(word) > 1 else ():
            votes[language] += 1
    best = max(votes, key=votes.__getitem__)
    # One stop word may be an English word too, as in "door code" or "per diem".
    if votes[best] > max(0.12 * len(words), 0 if best == ENGLISH else 1):
        return best
    non_ascii = [word for word in words if not word.isascii()]
    return OTHER if len(non_ascii) > 0.1 * len(words) else unsure


@lru_cache(10_000)
def common_in(word: str) -> tuple[str, ...]:
    """Returns the languages in which this is a stop word."""
    if _stopper(*LISTED).analyze(word):
        return ()
    return tuple(language for language in LISTED if not _stopper(language).analyze(word))


def stem(word: str, language: str) -> str:
    """Returns a word's stem, or the whole word if its language has no stemmer.

    A script that has only one stemmer picks that one, whatever the language given.
    """
    if not word.isascii():
        language = next((name for name, script in SCRIPTS.items() if script.match(word)), language)
    elif language in SCRIPTS:
        language = ENGLISH
    if language == OTHER:
        return word
    return "".join(_stemmer(language).analyze(word)) or word


def stems(english_words: Iterable[str]) -> set[str]:
    return set(_stemmer(ENGLISH).analyze(" ".join(english_words)))


def to_ascii(word: str) -> str:
    """Replaces Latin letters such as ł, ø and ß with ASCII ones, and leaves other scripts."""
    return "".join(_ASCII.analyze(word))


@cache
def _stopper(*languages: str) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.raw())
    for language in languages:
        builder = builder.filter(Filter.stopword(language))
    if ENGLISH in languages:
        builder = builder.filter(Filter.custom_stopword(MORE_ENGLISH.split()))
    return builder.build()


@cache
def _stemmer(language: str) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.whitespace())
    return builder.filter(Filter.stemmer(language)).build()
