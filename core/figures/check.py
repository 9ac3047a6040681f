"""The figure check: which of a sentence's figures need support, and where each may find it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from core.figures.derived import Derivations
from core.figures.equations import Equation, find_equations
from core.figures.extraction import find_figures
from core.figures.figure import Amount, Code, Day, Figure
from core.figures.matching import LONGEST_SCANNED, Source, Support

NUMBERING = re.compile(
    r"^[\s>#*_|-]*(?:(?:step|option|schritt|étape|paso|шаг) \d\d?\b|\d\d?[.)](?!\d)|\d\d?(?= \|))"
    r"|(?<![^\s*_])\(\d\)",
    re.I,
)
FALSE_FRIENDS = re.compile(r"due|cents?|seize|second|double|both|triple|mil|elf|mio|bio|tn", re.I)
"""Numerals in one language or sense, and everyday words in another."""
ORDINAL = re.compile(r"first|third|\w+th", re.I)
"""`The third quarter` is no span of three quarters."""
COMPARED = re.compile(r"(?:[<>≤≥]|\b(?:below|above|under|over|(?:less|greater) than))[\s*]*$", re.I)
SMALL = 12
SCALES = (3, 6, 9, 12)
MOST_LINES = 40
BEGINNING = re.compile(r"(?<![1-9])[1-9]\d{0,2}|[^\W\d]+|0")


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
    derivations: Derivations | None = None
    """What one operation on its cited figures can give. Without it, nothing counts as derived."""


@dataclass(frozen=True, slots=True)
class FigureFindings:
    """What the check found in one sentence, with the figures as they are written."""

    unsupported: tuple[str, ...] = ()
    miscalculated: tuple[str, ...] = ()
    """Results that do not follow from the arithmetic that is written before them."""
    results: tuple[str, ...] = ()
    """Results of right arithmetic on supported figures, on which other sentences may rest."""


def unsupported(sentence: str, grounds: Grounds) -> list[str]:
    """Return the figures that stand nowhere in their grounds or are miscalculated, as written."""
    findings = check_figures(sentence, grounds)
    return [*findings.unsupported, *findings.miscalculated]


def check_figures(sentence: str, grounds: Grounds) -> FigureFindings:
    """Look for each figure of a sentence in its grounds, and work out its arithmetic."""
    text = NUMBERING.sub(lambda label: " " * len(label[0]), sentence)
    own = Support(grounds.own, grounds.powers)
    figures = find_figures(text)
    equations = find_equations(text, figures)
    in_citation = bytearray(len(text))
    for start, end in grounds.cited:
        start, end = max(start, 0), min(end, len(text))
        in_citation[start:end] = b"\1" * (end - start)
    # Arithmetic brings together figures that were cited in other sentences.
    operands = {figure.start for equation in equations for figure in equation.operands}
    failed = {
        figure.start: figure.text
        for figure in figures
        if not _is_yardstick(text, figure, own)
        and not _is_supported(
            figure,
            own,
            grounds,
            cited=any(in_citation[figure.start : figure.end]) and figure.start not in operands,
        )
    }
    for equation in equations:
        bare = [operand for operand in equation.operands if operand.start in failed]
        if bare and _share_a_scale(bare, grounds):
            for operand in bare:
                failed.pop(operand.start, None)
    miscalculated, results = _follow_arithmetic(equations, failed, own)
    return FigureFindings(
        tuple(dict.fromkeys(failed.values())),
        tuple(dict.fromkeys(miscalculated)),
        tuple(dict.fromkeys(results)),
    )


def _share_a_scale(operands: Sequence[Figure], grounds: Grounds) -> bool:
    """Whether these operands only leave out one scale, as `3.2 / 9` does for sums in millions."""
    sources = [*grounds.own, *grounds.others]
    return any(all(map(Support(sources, frozenset({power})).backs, operands)) for power in SCALES)


def _follow_arithmetic(
    equations: Sequence[Equation], failed: dict[int, str], own: Support
) -> tuple[list[str], list[str]]:
    """Return the wrong results and the sound ones, and take both out of `failed`."""
    miscalculated: list[str] = []
    results: dict[str, None] = {}
    for equation in equations:
        if not equation.is_right and own.copies(equation.text.lower()):
            continue  # The source itself says so, as in `2 adults + 1 child = 1 family ticket`.
        for figure in (*equation.constants, *equation.results):
            failed.pop(figure.start, None)
        written = [figure.text for figure in equation.results]
        if not equation.is_right:
            miscalculated += written
        elif all(o.start not in failed or o.text in results for o in equation.operands):
            results |= dict.fromkeys(written)
    for start in [start for start, text in failed.items() if text in results]:
        del failed[start]
    return miscalculated, list(results)


def _is_yardstick(text: str, figure: Figure, own: Support) -> bool:
    """Whether a figure only puts a judgement in numbers: `about 0%` for flat, a ratio `below 1`.

    No source need hold it. Whether the judgement is right is for the sentence check.
    """
    if any(amount.hedged and amount.percent and not amount.value for amount in figure.amounts):
        return True
    is_compared = bool(COMPARED.search(text, max(figure.start - 20, 0), figure.start))
    return _is_bare_one(figure) and is_compared and not own.counts(figure.noun)


def _is_bare_one(figure: Figure) -> bool:
    return any(one.value == 1 and not (one.units or one.power) for one in figure.amounts)


def _is_supported(figure: Figure, own: Support, grounds: Grounds, cited: bool) -> bool:
    if _is_copied(figure, own) or not _is_claimed(figure, own) or own.backs(figure):
        return True
    if not cited and _passes_uncited(figure, own, grounds):
        return True
    return bool(grounds.derivations and grounds.derivations.give(figure, grounds.powers))


def _is_copied(figure: Figure, own: Support) -> bool:
    """Whether a source holds the figure letter for letter, with its unit.

    Most figures are copied, and this spares parsing their sources.
    """
    if figure.in_words or any(amount.currency for amount in figure.amounts):
        return False
    words = figure.text.lower()
    if words[-1].isdecimal() and not re.fullmatch(r"(?:.*\D)?20\d\d", words):
        if not figure.noun:
            return False
        words = f"{words} {figure.noun}"
    return own.copies(words)


def _is_claimed(figure: Figure, own: Support) -> bool:
    """Whether a figure needs support at all.

    `two options` and `in March` are the model's own words, unless they rival the source's.
    """
    meaning = figure.meanings[0] if figure.meanings else None
    if isinstance(meaning, Day):
        return bool(meaning.day or meaning.year)
    if figure.in_words and isinstance(meaning, Amount):
        if FALSE_FRIENDS.fullmatch(figure.text):
            return False
        if not ORDINAL.fullmatch(figure.text) and own.gives_in_other_unit(meaning):
            return True
        if meaning.value == 1:
            return False
        return own.counts(figure.noun) or (meaning.value > 100 and " " in figure.text)
    return not figure.in_words


def _passes_uncited(figure: Figure, own: Support, grounds: Grounds) -> bool:
    """Whether a figure outside the cited parts stands in anything that was shown."""
    if grounds.has_pictures or (_is_a_count(figure) and not own.counts(figure.noun)):
        return True
    if _is_bare_one(figure):
        return True  # What a ratio is held against, as in `below 1.0`.
    if Support([*grounds.own, *grounds.others], grounds.powers).backs(figure):
        return True
    meaning = figure.meanings[0] if figure.meanings else None
    if isinstance(meaning, Code):
        return any(Source(text).holds(meaning.text) for text in grounds.shown)
    # Reading all that was shown would take too long, and a copied figure keeps its first digits.
    beginning = re.search(r"[1-9]\d{0,2}|[^\W\d]+|0", figure.text)
    wanted = (beginning[0] if beginning else figure.text).lower()
    lines = (line for text in grounds.shown for line in _lines_by_beginning(text).get(wanted, ()))
    return Support(list(islice(lines, MOST_LINES)), grounds.powers).backs(figure)


@lru_cache(512)
def _lines_by_beginning(text: str) -> dict[str, list[Source]]:
    """List a text's lines under each word, and under the first digits of each number."""
    found: dict[str, list[Source]] = {}
    surroundings = text[:LONGEST_SCANNED]
    for line in text.splitlines():
        source = Source(line, surroundings)
        beginnings = set(BEGINNING.findall(f"{line} {line.replace(',', '')}".lower()))
        beginnings |= {b[:length] for b in beginnings if b.isdecimal() for length in (1, 2)}
        for beginning in beginnings:
            found.setdefault(beginning, []).append(source)
    return found


def _is_a_count(figure: Figure) -> bool:
    """Whether a figure is a small count of things, as in `I found 3 policies`."""
    return bool(figure.noun) and any(
        meaning == Amount(meaning.value) and meaning.value <= SMALL and not meaning.value % 1
        for meaning in figure.meanings
        if isinstance(meaning, Amount)
    )
