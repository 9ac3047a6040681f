"""The words and numbers that a document is known by, in one spelling."""

import re
import unicodedata
from functools import lru_cache

from core.library.search.keyword.languages import ENGLISH, common_in
from core.library.search.keyword.terms import LETTERS, RUN, terms_of

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# 2022Q4, v2, 10-K and 3M each stay whole.
MARK = re.compile(
    f"{YEAR.pattern}|[qhv]\\d+|\\d+-?[a-z](?![a-z\\d])|\\d+|{RUN.pattern}|{LETTERS}",
)
QUARTERS = ("first", "second", "third", "fourth")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
QUARTER = re.compile(rf"\b({'|'.join(QUARTERS)})[ -]quarter\b", re.IGNORECASE)
FISCAL_YEAR = re.compile(r"(?<![a-z])FY ?'?(?:20)?(\d\d)(?!\d)", re.IGNORECASE)
VERSION = re.compile(r"(?<![a-z])(?:version|ver|revision|rev)[ ._-]?(?=\d)", re.IGNORECASE)
ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b", re.IGNORECASE)


@lru_cache(16)
def respell(text: str) -> str:
    """FY22 as 2022, second quarter as Q2, version 3 as v3 and 1st as 1."""
    text = unicodedata.normalize("NFKC", text)
    text = QUARTER.sub(lambda found: f"Q{QUARTERS.index(found[1].casefold()) + 1}", text)
    return ORDINAL.sub("", VERSION.sub("v", FISCAL_YEAR.sub(r"20\1", text)))


def marks(text: str) -> list[str]:
    return [mark for chunk in respell(text).split() for mark in chunk_marks(chunk)]


@lru_cache(20_000)
def chunk_marks(chunk: str) -> tuple[str, ...]:
    """For what stands between two spaces in text that has been respelt."""
    return tuple(mark for word in MARK.findall(chunk.lower()) for mark in _word_marks(word))


@lru_cache(20_000)
def _word_marks(word: str) -> tuple[str, ...]:
    if any(map(str.isdigit, word)):
        return (word.replace("-", "").lstrip("0")[:20] or "0",)
    if ENGLISH in common_in(word):
        return ()
    if word in MONTHS:
        return (str(MONTHS.index(word) + 1),)
    if RUN.match(word):
        return terms_of(word, ENGLISH)[len(word) :]
    return terms_of(word, ENGLISH)
