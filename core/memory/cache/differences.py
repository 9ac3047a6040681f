"""Finds the differences that keep two questions apart, whatever a model makes of them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.figures.extraction import find_figures
from core.figures.figure import Amount, Figure
from core.library.sources.links import addresses_in

WORD = re.compile(r"[^\W_]+(?:[+#]+|(?:[.&][^\W_](?![^\W_]))+)?")
NEGATION = re.compile(
    r"\b(?:not|no|non|never|none|neither|nor|nobody|nothing|without|cannot|except|unless"
    r"|\w+n['’]t|(?:do|does|did|ca|wo|is|are|was|has|have|should)nt"
    r"|nicht|kein\w{0,2}|nie|ohne|pas|jamais|sans|sin|nunca|senza|não|sem|niet|geen|zonder"
    r"|не|нет|без)\b|[不没沒无無]|ない|ません",
    re.IGNORECASE,
)
WEEKDAY = re.compile(r"\b(mon|tues|wednes|thurs|fri|satur|sun)days?\b", re.IGNORECASE)
FROM = frozenset({"from", "von", "aus", "depuis", "desde", "из"})
TO = frozenset({"to", "into", "nach", "vers", "hacia", "naar"})
ARTICLES = frozenset({"the", "a", "an", "my", "our", "der", "die", "das", "dem", "den"})
NO_NAMES = frozenset({"I", "OK"})
SENTENCE_BREAK = re.compile(r"(?<=\w\w)[.?!]\s|\n")
FEWEST_PASSAGES = 3


def difference(asked: str, earlier: str, answer: str, passages: Sequence[str]) -> str | None:
    """Name a way in which a question differs from an earlier one, or return None.

    `answer` is the earlier answer with its sources, and `passages` are what search found for the
    new question. They show which words are names.
    """
    if found := plain_difference(asked, earlier):
        return found
    if _differ_in_names(asked, earlier, answer, passages):
        return "name"
    written = _always_capitalised(passages) | _capitalised(f"{asked}\n{earlier}")
    if _is_reversed(asked, earlier, written):
        return "direction"
    return None


def plain_difference(asked: str, earlier: str) -> str | None:
    """Name a difference that shows in the two questions alone, or return None."""
    one, other = _particulars(asked), _particulars(earlier)
    if one.links != other.links:
        return "link"
    if one.weekdays != other.weekdays or not _agree_in_all(one.figures, other.figures):
        return "figure"
    if one.negations != other.negations:
        return "negation"
    return None


class Particulars(NamedTuple):
    """What two questions must have in common to be the same."""

    links: set[str]
    weekdays: set[str]
    figures: list[Figure]
    negations: int


@lru_cache(2000)
def _particulars(text: str) -> Particulars:
    """Read a question once, since it is compared with many others."""
    links, weekdays = set(addresses_in(text)), set(WEEKDAY.findall(text.lower()))
    return Particulars(links, weekdays, _figures(text), len(NEGATION.findall(text)))


def _agree_in_all(ours: list[Figure], theirs: list[Figure]) -> bool:
    """Compare numbers, dates and times by what they mean: `two` is `2`."""
    return all(any(_agree(a, b) for b in theirs) for a in ours) and all(
        any(_agree(a, b) for a in ours) for b in theirs
    )


def _figures(text: str) -> list[Figure]:
    """Leave out a bare `one`, which seldom counts anything."""
    return [
        figure
        for figure in find_figures(text)
        if not (
            figure.in_words
            and all(a.value == 1 and not (a.units or a.power) for a in figure.amounts)
        )
    ]


def _agree(one: Figure, other: Figure) -> bool:
    for a in one.meanings:
        for b in other.meanings:
            if a == b:
                return True
            # "Under 18" leaves out the unit that "18 years" states.
            if isinstance(a, Amount) and isinstance(b, Amount):
                is_same_number = (a.value, a.power) == (b.value, b.power)
                if is_same_number and not (a.units and b.units):
                    return True
    return False


def _differ_in_names(asked: str, earlier: str, answer: str, passages: Sequence[str]) -> bool:
    """Tell whether either question names something that the other does not.

    The new one may add a name that the earlier answer speaks of. It may leave one out only if that
    goes without saying, because it stands in most of the passages too.
    """
    known = _always_capitalised([answer, *passages])
    ordinary = {word for text in passages for word in _words(text) if word.islower()} - known
    only_asked = _unmatched(asked, earlier, known, ordinary)
    only_earlier = _unmatched(earlier, asked, known, ordinary)
    if only_asked and only_earlier:
        return True
    counts = Counter(word for text in passages for word in _folded(text))
    usual = {word for word in _folded(answer) if counts[word] > len(passages) / 2}
    if len(passages) < FEWEST_PASSAGES:
        usual = set()
    unexplained = (only_asked - _folded(answer)) | (only_earlier - usual)
    return bool(unexplained & _capitalised(f"{asked}\n{earlier}"))


def _unmatched(text: str, other: str, known: set[str], ordinary: set[str]) -> set[str]:
    """Return the names in a text that the other lacks. `NY` stands for `New York`."""
    abbreviations = {word.casefold() for word in _words(text) if word.isupper()}
    names = _capitalised(text) - (ordinary - abbreviations) | (_folded(text) & known)
    theirs = _folded(other) | _initials(other).keys()
    spelled_out = {w for short, words in _initials(text).items() if short in theirs for w in words}
    return set(names - theirs - spelled_out)


def _initials(text: str) -> dict[str, list[str]]:
    """Return each run of two to four capitalised words, by its initials."""
    words = _words(text)
    runs = (words[at : at + size] for size in (2, 3, 4) for at in range(len(words) - size + 1))
    return {
        "".join(word[0] for word in run).casefold(): [word.casefold() for word in run]
        for run in runs
        if all(word.istitle() for word in run)
    }


def _is_reversed(one: str, other: str, names: set[str]) -> bool:
    """Tell whether two things have changed places, as in `UK to US` and `US to UK`."""
    (our_starts, our_ends), (their_starts, their_ends) = _ends_of(one), _ends_of(other)
    now_ends = (our_starts - our_ends) & (their_ends - their_starts)
    now_starts = (our_ends - our_starts) & (their_starts - their_ends)
    if (now_ends and now_starts) or (now_ends | now_starts) & names:
        return True
    if our_starts & their_starts & names and our_ends & their_ends & names:
        return False
    shared = _folded(one) & _folded(other)
    ordered = {word for word in shared if word in names or word.isdigit()}
    return _in_order(one, ordered) != _in_order(other, ordered)


def _ends_of(text: str) -> tuple[set[str], set[str]]:
    """Return the words that a text goes from, and those that it goes to."""
    words = [word for word in map(str.casefold, _words(text)) if word not in ARTICLES]
    starts = {after for word, after in pairwise(words) if word in FROM}
    ends = {after for word, after in pairwise(words) if word in TO}
    return starts or {word for word, after in pairwise(words) if after in TO}, ends


def _in_order(text: str, wanted: set[str]) -> list[str]:
    return list(dict.fromkeys(w for w in map(str.casefold, _words(text)) if w in wanted))


@lru_cache(64)
def _capitalised(text: str) -> frozenset[str]:
    """Return the words that have a capital for another reason than opening a sentence."""
    found = set()
    for sentence in SENTENCE_BREAK.split(text):
        for place, word in enumerate(_words(sentence)):
            rest = word if place else word[1:]
            if word not in NO_NAMES and rest != rest.lower():
                found.add(word.casefold())
    return frozenset(found)


def _always_capitalised(texts: Sequence[str]) -> set[str]:
    capitalised = {word for text in texts for word in _capitalised(text)}
    return capitalised.difference(*map(_words, texts))


@lru_cache(500)
def _words(text: str) -> tuple[str, ...]:
    return tuple(word.replace(".", "") for word in WORD.findall(text))


def _folded(text: str) -> set[str]:
    return {word.casefold() for word in _words(text)}
