"""Decides whether a figure is one operation on two cited figures."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import islice, permutations

from core.figures.figure import Amount, Figure
from core.figures.matching import Source, rounds

MOST_OPERANDS = 24
FEW_OPERANDS = 8
"""Among more than these, chance alone gives most figures of two digits."""

Result = tuple[Decimal, frozenset[str]]
"""A value, with the units in which it may be given. With none, any but a percentage will do."""
SHARE = frozenset("%")


class Derivations:
    """The sums, differences, products, ratios and changes in percent of some sources' figures."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def give(self, figure: Figure, powers: frozenset[int]) -> bool:
        """Whether a figure is one of the results, or a right rounding of one.

        `powers` are those that the answer states for its bare numbers.
        """
        return any(
            self._give(said, power)
            for said in figure.amounts
            for power in {said.power, *(() if said.power or said.percent else powers)}
            if not said.doubtful
        )

    def _give(self, said: Amount, power: int) -> bool:
        digits = len(said.value.as_tuple().digits)
        is_few = len(self._operands) <= FEW_OPERANDS
        may_round = digits >= 3 or (is_few and (digits == 2 or said.value < 1))
        value = said.value.scaleb(power)
        for units, values in self._results.items():
            if not _fits(said, units):
                continue
            at = bisect(values, value)
            for exact in values[max(at - 1, 0) : at + 1]:
                if exact == value or (may_round and rounds(said, power, exact, computed=True)):
                    return True
        return False

    @cached_property
    def _operands(self) -> list[list[Amount]]:
        """Each figure's readings, at each scale that its source may give it."""
        readings = (
            [
                replace(amount, power=power)
                for amount in figure.amounts
                for power in {amount.power, *(() if _is_scaled(amount) else source.powers)}
                if amount.value and not amount.doubtful and (amount.units or not amount.is_year)
            ]
            for source in dict.fromkeys(self._sources)
            for figure in source.figures
        )
        return list(islice(filter(None, readings), MOST_OPERANDS))

    @cached_property
    def _results(self) -> dict[frozenset[str], list[Decimal]]:
        found: dict[frozenset[str], set[Decimal]] = {}
        for firsts, seconds in permutations(self._operands, 2):
            for results in (_operations(first, second) for first in firsts for second in seconds):
                for value, units in results:
                    found.setdefault(units, set()).add(value)
        return {units: sorted(values) for units, values in found.items()}


def _operations(first: Amount, second: Amount) -> Iterator[Result]:
    """Yield what makes sense to work out of two amounts. Days are not added to dollars."""
    a, b = first.value.scaleb(first.power), second.value.scaleb(second.power)
    units = _units(first) | _units(second)
    if second.percent and not first.percent:
        for value in (a * b / 100, a * (100 + b) / 100, abs(a * (100 - b)) / 100):
            yield value, _units(first)
        return
    if len(units) <= 1 and first.percent == second.percent:
        for value in (a + b, abs(a - b)):
            yield value, units
            if first.percent:
                yield value, frozenset()  # Percentage points, or basis points.
        yield a / b * 100, SHARE
        yield abs(a - b) / b * 100, SHARE
    if first.percent or second.percent:
        return
    if _units(first) and _units(first) == _units(second):
        yield a / b, frozenset(["ratio"])
    else:
        yield a * b, units
        yield a / b, _units(first)


def _units(amount: Amount) -> frozenset[str]:
    """Return an amount's units, telling weeks from days."""
    if amount.duration and not amount.currency:
        return frozenset([str(amount.duration)])
    return amount.units - {"time"}


def _fits(said: Amount, units: frozenset[str]) -> bool:
    if said.percent or units == SHARE:
        return said.percent and units == SHARE
    return not (units and _units(said)) or not units.isdisjoint(_units(said))


def _is_scaled(amount: Amount) -> bool:
    return bool(amount.power or amount.percent or amount.duration)
