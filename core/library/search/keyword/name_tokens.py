"""Makes name tokens: the words and numbers that a document is known by, in one spelling."""

import re
import unicodedata
from functools import lru_cache

from core.library.search.keyword.languages import ENGLISH, common_in
from core.library.search.keyword.terms import LETTERS, RUN, terms_of

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# 2022Q4, v2, 10-K and 3M each stay whole.
TOKEN = re.compile(
    f"{YEAR.pattern}|[qhv]\\d+|\\d+-?[a-z](?![a-z\\d])|\\d+|{RUN.pattern}|{LETTERS}",
)
LAST_DIGITS, LEADING_DIGITS = 4, 3
"""A number is found by its last four digits or more, if at least three stand before them."""
QUARTERS = ("first", "second", "third", "fourth")
MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
QUARTER = re.compile(rf"\b({'|'.join(QUARTERS)})[ -]quarter\b", re.IGNORECASE)
FISCAL_YEAR = re.compile(r"(?<![a-z])FY ?'?(?:20)?(\d\d)(?!\d)", re.IGNORECASE)
VERSION = re.compile(r"(?<![a-z])(?:version|ver|revision|rev)[ ._-]?(?=\d)", re.IGNORECASE)
ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b", re.IGNORECASE)


@lru_cache(16)
def respell(text: str) -> str:
    """Rewrites FY22 as 2022, second quarter as Q2, version 3 as v3 and 1st as 1."""
    text = unicodedata.normalize("NFKC", text)
    text = QUARTER.sub(lambda found: f"Q{QUARTERS.index(found[1].casefold()) + 1}", text)
    text = FISCAL_YEAR.sub(lambda found: f"20{found[1]}", text)
    return ORDINAL.sub("", VERSION.sub("v", text))


def name_tokens(text: str) -> list[str]:
    """Returns the name tokens of a path, a title or a question."""
    return [token for chunk in respell(text).split() for token in chunk_tokens(chunk)]


@lru_cache(10_000)
def chunk_tokens(chunk: str) -> tuple[str, ...]:
    """Returns the name tokens of what stands between two spaces in respelt text."""
    return tuple(token for word in TOKEN.findall(chunk.lower()) for token in _word_tokens(word))


@lru_cache(10_000)
def _word_tokens(word: str) -> tuple[str, ...]:
    if any(map(str.isdigit, word)):
        return (word.replace("-", "").lstrip("0")[:20] or "0",)
    if ENGLISH in common_in(word):
        return ()
    if word in MONTHS:
        return (str(MONTHS.index(word) + 1),)
    if RUN.match(word):
        return terms_of(word, ENGLISH)[len(word) :]
    return terms_of(word, ENGLISH)
