"""Finds the arithmetic that a sentence writes out, such as `$25 + $3.75 = $28.75`, and tests it.

What cannot be read with certainty is no equation here, and its figures are checked like any other.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise, product

from core.figures.arithmetic import CalculationError, evaluate
from core.figures.figure import Amount, Figure
from core.figures.matching import ANY_POWER, rounds

LONGEST_GAP = 80
MOST_FIGURES = 40
MOST_READINGS = 32
CONSTANTS = frozenset((2, 3, 4, 7, 12, 24, 52, 60, 100, 360, 365, 1000, 1_000_000))
"""What averages, percentages and changes of unit multiply or divide by. They need no source."""
SIGNS = str.maketrans("×÷−–≈[]·", "*/--=()*")
DECORATION = re.compile(r"\*\*|[`\\$€£¥₹%~_]|/ ?[^\W\d]+(?=.*[-+*=])|\([^\W\d][^()+*/=]*\)")
WORD = re.compile(r"[^\W\d]+(?:[-&'’][^\W\d]+)*")
JOINT = re.compile(r"\)*(?:[-+*/^=])\(*-?\(*")
"""What stands between two figures of an equation, once words and decoration are gone."""
MOST_WORDS = 5


@dataclass(frozen=True, slots=True)
class Equation:
    """An expression, and what it is said to equal."""

    text: str
    operands: Sequence[Figure]
    constants: Sequence[Figure]
    """Those operands that need no source."""
    results: Sequence[Figure]
    is_right: bool


@dataclass(frozen=True, slots=True)
class _Side:
    """One side of an equals sign: its figures, and a formula with `{}` in the place of each."""

    figures: Sequence[Figure]
    formula: str


def find_equations(text: str, figures: Sequence[Figure]) -> list[Equation]:
    """Find the equations among a text's figures that are plainly right or plainly wrong."""
    if "=" not in text and "≈" not in text:
        return []
    # A year may be a label, as in `5 in 2022 + 3 in 2023`, or an operand.
    unlabelled = [figure for figure in figures if not _is_label(text, figure)]
    blanked = list(text)
    for figure in figures:
        if _is_label(text, figure):
            blanked[figure.start : figure.end] = "y" * len(figure.text)
    found: dict[int, Equation] = {}
    for words, among in (("".join(blanked), unlabelled), (text, figures)):
        for sides in _chains(words, among):
            for left, right in pairwise(sides):
                equation = _tested(text, left, right)
                if equation and (equation.is_right or among is unlabelled):
                    found[right.figures[0].start] = equation
    return [found[start] for start in sorted(found)]


def _is_label(text: str, figure: Figure) -> bool:
    if not figure.amounts or text[figure.start - 1 : figure.start].isupper():
        return not any(amount.currency for amount in figure.amounts)
    return any(amount.is_year and not amount.units for amount in figure.amounts)


def _chains(text: str, figures: Sequence[Figure]) -> Iterator[list[_Side]]:
    """Yield the sides of each run of figures that operators and equals signs join."""
    run: list[Figure] = []
    formula = ""
    end = 0
    for figure in figures:
        gap = text[end : figure.start]
        signs = _signs(gap) if len(gap) <= LONGEST_GAP else ""
        is_bracketed = formula.endswith("({}") and text.startswith(")", figure.end)
        if gap in ("-", "–") and not is_bracketed:
            signs = ""  # A range.
        if run and JOINT.fullmatch(signs) and len(WORD.findall(gap)) <= MOST_WORDS:
            formula += signs + "{}"
        else:
            yield _sides(run, formula + _closing(gap))
            run, formula = [], _opening(gap[-LONGEST_GAP:], is_first=not end) + "{}"
        formula += ")" * figure.text.count(")")  # A scale follows it, as in `(5 - 3) million`.
        run.append(figure)
        end = figure.end
    yield _sides(run, formula + _closing(text[end:]))


def _signs(gap: str) -> str:
    """Reduce what stands between two figures to its operators, brackets and punctuation."""
    signs = DECORATION.sub("", re.sub(r"\bx\b(?= .?\s?$)", "*", gap.translate(SIGNS)))
    return "".join(WORD.sub("", signs).split())


def _opening(before: str, is_first: bool) -> str:
    """Return the signs that a run begins with. An operator among them spoils its formula."""
    before = before.rpartition(" – ")[2]
    signs = _signs(before.lstrip("-*> ") if is_first and before[1:2] == " " else before)
    opening = re.split(r"[^-+*/^()]", signs)[-1]
    if opening.startswith("-") and not re.search(r"[-−–][$€£(]*$", before):
        return "?"  # A dash, or a minus after something that is no figure.
    return opening


def _closing(after: str) -> str:
    signs = _signs(after[:LONGEST_GAP])
    return signs[: len(signs) - len(signs.lstrip(")"))]


def _sides(run: Sequence[Figure], formula: str) -> list[_Side]:
    if len(run) > MOST_FIGURES or not all(figure.amounts for figure in run):
        return []
    figures = iter(run)
    parts = formula.split("=")
    # The whole equation may stand in brackets.
    if parts[0].startswith("(") and parts[0].count("(") > parts[0].count(")"):
        parts[0] = parts[0][1:]
    if parts[-1].count(")") > parts[-1].count("("):
        parts[-1] = parts[-1][:-1]
    return [_Side(list(islice(figures, part.count("{}"))), part) for part in parts]


def _tested(text: str, left: _Side, right: _Side) -> Equation | None:
    """Test two sides against each other. Returns None if there is no telling."""
    written = text[left.figures[0].start : right.figures[-1].end]
    verdict: bool | None
    if len(left.figures) == 1 and "/" not in left.figures[0].text:
        if len(right.figures) == 1:
            return None
        left, right = right, left  # The result comes first, as in `30 = 25 + 5`.
        verdict = _verdict(left, right) or None  # It may as well be a label: `Plan 2 = 25 + 5`.
    else:
        verdict = _verdict(left, right)
    if not verdict and len(right.figures) > 1:
        # People calculate on, as in `5 + 3 = 8 * 2 = 16`.
        right = _Side(right.figures[:1], "{}")
        verdict = _verdict(left, right) or None
    if verdict is None:
        return None
    return Equation(written, left.figures, list(_constants(left)), right.figures, verdict)


def _verdict(left: _Side, right: _Side) -> bool | None:
    values = set(_values(left))
    if len(right.figures) > 1:
        others = set(_values(right))
        is_near = (abs(value - other) <= value / 200 for value in values for other in others)
        return any(is_near) or None
    operands = [figure.amounts[0] for figure in left.figures]
    shifts = {0} if any(operand.power > 0 for operand in operands) else {0, *ANY_POWER}
    said = right.figures[0].amounts
    for value, result in product(values, said):
        # The operands may stand in a table of millions, and the result say so.
        exacts = [value.scaleb(shift) for shift in (shifts if result.power > 0 else {0})]
        exacts += [value * 100] if result.percent else []
        exacts += [value / result.duration[1]] if result.duration else []
        for exact, power in product(exacts, {0, result.power}):
            is_scale_kept = power == result.power or shifts != {0}
            if is_scale_kept and rounds(result, power, exact, computed=True):
                return True
    return False if values and _is_plain(left, operands, said[0], values) else None


def _is_plain(left: _Side, operands: list[Amount], said: Amount, values: set[Decimal]) -> bool:
    """Whether a result that differs is surely a mistake, and no change of unit or rounding."""
    adds = bool(re.search(r"\}\)*[-+]", left.formula))
    if len(operands) < 2 or (adds and len({operand.percent for operand in operands}) > 1):
        return False
    if said.currency and not any(operand.currency or operand.value > 12 for operand in operands):
        return False  # A price list's `2 adults + 1 child = $50`.
    if len({a.duration for a in (*operands, said) if a.duration}) > 1:
        return False
    # Rounded operands can move the last decimal.
    step = Decimal(1).scaleb(int(said.value.as_tuple().exponent))
    return step >= 1 or all(abs(value - said.value) > step for value in values)


def _values(side: _Side) -> Iterator[Decimal]:
    """Yield what a side comes to, without its sign, under each way to read its figures."""
    for amounts in islice(product(*(_readings(f) for f in side.figures)), MOST_READINGS):
        ways = [[a.value.scaleb(a.power - (2 if a.percent else 0)) for a in amounts]]
        if all(a.percent for a in amounts):
            ways.append([a.value for a in amounts])
        if all(a.duration for a in amounts):
            ways.append([a.value * a.duration[1] for a in amounts if a.duration])
        # A scale may be meant for the figures before it too, as in `1.2 + 1.3 billion`.
        scales = (next((b.power for b in amounts[at:] if b.power), 0) for at in range(len(amounts)))
        ways.append([a.value.scaleb(scale) for a, scale in zip(amounts, scales, strict=True)])
        for numbers in ways:
            try:
                value = evaluate(side.formula.format(*(f"{number:f}" for number in numbers)))
            except CalculationError:
                continue
            if isinstance(value, Decimal):
                yield abs(value)


def _readings(figure: Figure) -> list[Amount]:
    return sorted(dict.fromkeys(figure.amounts), key=lambda amount: amount.doubtful)


def _constants(side: _Side) -> Iterator[Figure]:
    signs = side.formula.split("{}")
    for figure, (before, after) in zip(side.figures, pairwise(signs), strict=True):
        scales = bool(re.search(r"[*/^]", before + after[:1]))
        values = {amount.value for amount in figure.amounts if not amount.currency}
        if (scales and values & CONSTANTS) or (1 in values and re.search(r"[*/^]", side.formula)):
            yield figure
