"""A figure as it is written, and all that it could mean."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Amount:
    """A number, with the scale and the unit that were written beside it."""

    value: Decimal
    """The number without its sign. The exponent shows how exactly it was given."""
    power: int = 0
    """The power of ten that scales it: 6 for `1.2 million`."""
    percent: bool = False
    duration: tuple[str, int] | None = None
    """Its unit of time, as a base and a multiple: `("months", 12)` for years."""
    hedged: bool = False
    """Whether it follows a word such as `about`."""
    doubtful: bool = False
    """The unlikely reading of `1,234`, with three decimals. Nothing is rounded from it."""
    currency: str = ""
    """The sign of its currency, however that was written."""

    @property
    def units(self) -> frozenset[str]:
        """What it measures, as far as the text says: time, a share, or money in some currency."""
        stated = {"time": self.duration, "%": self.percent, self.currency: self.currency}
        return frozenset(unit for unit, is_stated in stated.items() if is_stated)

    def clashes(self, other: "Amount") -> bool:
        """Whether both say what they measure, and it is not the same."""
        return bool(self.units and other.units) and self.units.isdisjoint(other.units)

    @property
    def is_year(self) -> bool:
        plain = not (self.power or self.percent or self.value.as_tuple().exponent)
        return plain and 1900 <= self.value <= 2100


@dataclass(frozen=True, slots=True)
class Day:
    """A date, in which 0 stands for a part that was left out."""

    year: int
    month: int
    day: int


@dataclass(frozen=True, slots=True)
class Clock:
    """A time of day, on the 24-hour clock."""

    hour: int
    minute: int


@dataclass(frozen=True, slots=True)
class Code:
    """A clause number, a version or a link, which must match letter for letter."""

    text: str


Meaning = Amount | Day | Clock | Code


@dataclass(frozen=True, slots=True)
class Figure:
    """A number, date, time or code at its place in a text, with each way to read it."""

    start: int
    text: str
    meanings: tuple[Meaning, ...]
    parts: tuple["Figure", ...] = ()
    """The separate figures that it could also be, as `3 100` or `24/7` could."""
    in_words: bool = False
    noun: str = ""
    """The word that follows it."""

    @property
    def amounts(self) -> list[Amount]:
        return [meaning for meaning in self.meanings if isinstance(meaning, Amount)]

    @property
    def end(self) -> int:
        return self.start + len(self.text)
