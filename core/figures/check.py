"""The figure check: which of a sentence's figures need support, and where each may find it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from core.figures.extraction import find_figures
from core.figures.figure import Amount, Code, Day, Figure
from core.figures.matching import Source, Support

NUMBERING = re.compile(
    r"^[\s>#*_|-]*(?:(?:step|option|schritt|étape|paso|шаг) \d\d?\b|\d\d?[.)](?!\d)|\d\d?(?= \|))"
    r"|(?<![^\s*_])\(\d\)",
    re.I,
)
FALSE_FRIENDS = re.compile(r"due|cents?|seize|second|double|both|triple|mil|elf|mio|bio|tn", re.I)
"""Numerals in one language or sense, and everyday words in another."""
SMALL = 12
MOST_LINES = 40


@dataclass(frozen=True, slots=True)
class Grounds:
    """The texts that the figures of one sentence may come from."""

    cited: Sequence[tuple[int, int]]
    """The parts of the sentence that carry a citation."""
    own: Sequence[Source]
    """Its quotes, the question and the calculations. A figure in a cited part must stand here."""
    others: Sequence[Source] = ()
    """The quotes of the answer's other sentences."""
    shown: Sequence[str] = ()
    """Whatever else a figure outside the cited parts may have come from."""
    powers: frozenset[int] = frozenset()
    """The powers of ten that the answer states itself, as in the header of its own table."""
    has_pictures: bool = False
    """Whether a figure outside the cited parts may have been read from a picture."""


def unsupported(sentence: str, grounds: Grounds) -> list[str]:
    """Return the figures that stand nowhere in their grounds, as they are written."""
    text = NUMBERING.sub(lambda label: " " * len(label[0]), sentence)
    own = Support(grounds.own, grounds.powers)
    failed = []
    for figure in find_figures(text):
        if _is_copied(figure, grounds.own) or not _is_claimed(figure, own) or own.backs(figure):
            continue
        cited = any(start < figure.end and figure.start < end for start, end in grounds.cited)
        if cited or not _passes_uncited(figure, own, grounds):
            failed.append(figure.text)
    return list(dict.fromkeys(failed))


def _is_copied(figure: Figure, sources: Sequence[Source]) -> bool:
    """Whether a source holds the figure letter for letter, with its unit.

    Most figures are copied, and this spares parsing their sources.
    """
    words = figure.text.lower()
    if words[-1].isdecimal() and not re.fullmatch(r"(?:.*\D)?20\d\d", words):
        if not figure.noun:
            return False
        words = f"{words} {figure.noun}"
    return not figure.in_words and any(source.holds(words) for source in sources)


def _is_claimed(figure: Figure, own: Support) -> bool:
    """Whether a figure needs support at all.

    `two options` and `in March` are the model's own words, unless they rival the source's.
    """
    meaning = figure.meanings[0] if figure.meanings else None
    if isinstance(meaning, Day):
        return bool(meaning.day or meaning.year)
    if figure.in_words and isinstance(meaning, Amount):
        if meaning.value == 1 or FALSE_FRIENDS.fullmatch(figure.text):
            return False
        return own.counts(figure.noun) or (meaning.value > 100 and " " in figure.text)
    return True


def _passes_uncited(figure: Figure, own: Support, grounds: Grounds) -> bool:
    """Whether a figure outside the cited parts stands in anything that was shown."""
    if grounds.has_pictures or (_is_a_count(figure) and not own.counts(figure.noun)):
        return True
    if Support([*grounds.own, *grounds.others], grounds.powers).backs(figure):
        return True
    meaning = figure.meanings[0] if figure.meanings else None
    if isinstance(meaning, Code):
        return Source("\n".join(grounds.shown)).holds(meaning.text)
    # Reading all that was shown would take too long, and a copied figure keeps its first digits.
    digits = re.search(r"[1-9]\d{0,2}|[^\W\d]+|0", figure.text)
    wanted = re.compile(rf"(?<![1-9]){re.escape(digits[0] if digits else figure.text)}", re.I)
    lines = (
        Source(line, text)
        for text in grounds.shown
        for line in text.splitlines()
        if wanted.search(line.replace(",", "")) or wanted.search(line)
    )
    return Support(list(islice(lines, MOST_LINES)), grounds.powers).backs(figure)


def _is_a_count(figure: Figure) -> bool:
    """Whether a figure is a small count of things, as in `I found 3 policies`."""
    return bool(figure.noun) and any(
        meaning == Amount(meaning.value) and meaning.value <= SMALL and not meaning.value % 1
        for meaning in figure.meanings
        if isinstance(meaning, Amount)
    )
