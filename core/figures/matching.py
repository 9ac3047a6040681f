"""Decides whether a figure stands in a source."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from core.figures.extraction import ESCAPE, LOOK_ALIKES, find_figures, numbers
from core.figures.figure import Amount, Clock, Code, Day, Figure, Meaning
from core.figures.number_words import HAN_POWERS
from core.figures.table_units import with_table_units
from core.figures.vocabulary import DURATIONS, END, ENGLISH, PERIODS, POWERS, SUFFIX_POWERS, Words

ANY_POWER = frozenset((3, 6, 9))
NEAREST = 32
"""How many of a source's amounts on each side of a figure are compared with it."""
LONGEST_SCANNED = 4000
CURRENCY = r"(?:[$€£¥]|\b(?:usd|eur|gbp|chf))"
HEADER = re.compile(
    rf"(?<![\d.,][ -])(?<![\w])(?P<word>{POWERS.pattern}){END}"
    rf"|(?:{CURRENCY} ?|\()(?P<suffix>mm?|k|b){END}|(?<![\w.,])(?<!\d )(?P<prefix>[mk]) ?[$€£]"
    rf"|(?<![\d,.])(?<!\d[ '])(?P<zeros>000)(?!\d)|(?<![\d ])(?P<han>百万|[千万萬亿億])[元円美]",
    re.I,
)
PERIOD = re.compile(
    rf"\b(?:(?:an?|per|each|every|pro|par) (?P<unit>{DURATIONS.pattern})|{PERIODS.pattern}){END}",
    re.I,
)
IMPLIED = Words[tuple[Meaning, ...]](
    {
        (Amount(Decimal("0.5")), Amount(Decimal(50))): r"half halb\w* hälfte moitié demie? mitad",
        (Amount(Decimal("0.25")), Amount(Decimal(25))): r"a\squarter viertel",
        (Amount(Decimal(0)),): r"zero nil none free no null zéro cero",
        (Amount(Decimal(100)),): r"full fully",
        (Amount(Decimal(1)),): r"once",
        (Clock(12, 0),): r"noon midday mittags? midi",
        (Clock(0, 0),): r"midnight mitternacht minuit",
    }
)
INSIDE_NUMBER = re.compile(r"(?<=\d)|(?<=\d[.,'])|(?<=\W\.)|(?<=^\.)")
MORE_DIGITS = re.compile(r"[.,']?\d")
IMPLYING = re.compile(rf"\b{IMPLIED.pattern}{END}", re.I)


def stated_powers(text: str) -> frozenset[int]:
    """Find the powers of ten that headers such as `(in millions)` or `€000` state."""
    powers = set()
    for match in HEADER.finditer(text):
        if match["han"]:
            powers.add(sum(HAN_POWERS[sign] for sign in match["han"]))
        elif match["word"]:
            powers.add(POWERS.meaning(match["word"]) or 0)
        else:
            powers.add(SUFFIX_POWERS.meaning(match["suffix"] or match["prefix"] or "k") or 0)
    return frozenset(powers)


@dataclass(frozen=True)
class Source:
    """A text that figures may come from. It is read only if a figure needs it."""

    text: str
    surroundings: str = ""
    """Where a header that scales its numbers may stand."""
    computed: bool = False
    """Whether it is a result, in whatever unit its inputs had, which anyone would round."""
    continued: bool = False
    """Whether it is a table row whose header may be further up than the model has read."""
    is_heading: bool = False
    """Whether its bare numbers are pages, years and clauses, which measure nothing."""

    @cached_property
    def figures(self) -> list[Figure]:
        return with_table_units(find_figures(self.text), self.text, self.surroundings)

    @cached_property
    def nouns(self) -> frozenset[str]:
        """What its figures count, without a plural's `s`."""
        return frozenset(figure.noun.rstrip("s") for figure in self.figures)

    @cached_property
    def spellings(self) -> dict[str, set[tuple[str, Amount | None]]]:
        """For each figure as it is written, the words that follow it and what it then means."""
        found: dict[str, set[tuple[str, Amount | None]]] = {}
        for figure in self.figures:
            amount = figure.amounts[0] if figure.amounts else None
            found.setdefault(figure.text, set()).add((figure.noun, amount))
        return found

    @cached_property
    def times(self) -> frozenset[Day | Clock]:
        return frozenset(meaning for meaning in self.meanings if isinstance(meaning, Day | Clock))

    @cached_property
    def values(self) -> frozenset[Decimal]:
        return frozenset(amount.value for figure in self.figures for amount in figure.amounts)

    def days_like(self, wanted: Day) -> list[Day]:
        """Return the dates in the month of `wanted` that have its year, or none."""
        years = (wanted.year, 0) if wanted.year else (None,)
        return [day for year in years for day in self._days.get((year, wanted.month), ())]

    @cached_property
    def _days(self) -> dict[tuple[int | None, int], set[Day]]:
        """Its dates by year and month. Under the year None they stand without their years."""
        found: dict[tuple[int | None, int], set[Day]] = {}
        for day in self.times:
            if isinstance(day, Day):
                found.setdefault((day.year, day.month), set()).add(day)
                found.setdefault((None, day.month), set()).add(Day(0, day.month, day.day))
        return found

    def amounts_like(self, said: Amount) -> list[Amount]:
        """Return the amounts whose digits are nearest to those of `said`, at whatever scale."""
        ordered = self._by_digits
        if len(ordered) <= 2 * NEAREST:
            return [amount for _, amount in ordered]
        # The order is a circle, since 9.96 rounds to 10.
        return [
            ordered[(middle + offset) % len(ordered)][1]
            for middle in (bisect(ordered, key, key=lambda pair: pair[0]) for key in _digits(said))
            for offset in sorted(range(-NEAREST, NEAREST), key=abs)
        ]

    @cached_property
    def _by_digits(self) -> list[tuple[Decimal, Amount]]:
        amounts = dict.fromkeys(m for m in self.meanings if isinstance(m, Amount))
        pairs = [(key, amount) for amount in amounts for key in _digits(amount)]
        return sorted(pairs, key=lambda pair: pair[0])

    @cached_property
    def meanings(self) -> list[Meaning]:
        """All that its figures could mean, and what words such as `half` or `weekly` imply."""
        found = [m for figure in self.figures for m in _all_meanings(figure, self.is_heading)]
        for match in IMPLYING.finditer(self.text):
            found += IMPLIED.meaning(match[0]) or ()
        for match in PERIOD.finditer(self.text):
            unit = DURATIONS.meaning(match["unit"]) if match["unit"] else PERIODS.meaning(match[0])
            found.append(Amount(Decimal(1), duration=unit))
        return found

    @cached_property
    def powers(self) -> frozenset[int]:
        """The powers of ten by which its bare numbers may be scaled."""
        stated = stated_powers(f"{self.surroundings}\n{self.text}")
        return ANY_POWER if self.computed or (self.continued and not stated) else stated

    def holds(self, code: str) -> bool:
        """Whether `code` stands here letter for letter, and not as part of a longer number."""
        text = self._lowered
        at = text.find(code)
        while at >= 0:
            starts_inside = code[0].isdecimal() and INSIDE_NUMBER.match(text, at)
            ends_inside = code[-1].isdecimal() and MORE_DIGITS.match(text, at + len(code))
            if not (starts_inside or ends_inside):
                return True
            at = text.find(code, at + 1)
        return False

    @cached_property
    def _lowered(self) -> str:
        return ESCAPE.sub("", self.text).translate(LOOK_ALIKES).lower()


@dataclass(frozen=True, slots=True)
class Support:
    """Looks for figures in a set of sources."""

    sources: Sequence[Source]
    powers: frozenset[int] = frozenset()
    """The powers of ten that the answer states, as in the header of a table of its own."""

    def backs(self, figure: Figure) -> bool:
        """Whether some reading of a figure, or each of its parts, stands in a source."""
        if any(self._backs(meaning) for meaning in figure.meanings):
            return True
        if self._repeats(figure):
            return True
        return bool(figure.parts) and all(map(self.backs, figure.parts))

    def counts(self, noun: str) -> bool:
        """Whether a source gives some number of these."""
        return len(noun) > 2 and any(noun.rstrip("s") in source.nouns for source in self.sources)

    def gives_in_other_unit(self, said: Amount) -> bool:
        """Whether a source gives this very number in another unit."""
        return any(
            given.value == said.value and (said.clashes(given) or _other_unit(said, given))
            for source in self.sources
            if said.units and said.value in source.values
            for given in source.amounts_like(said)
        )

    def copies(self, words: str) -> bool:
        """Whether a source that is short enough to scan for each figure holds these words."""
        return any(len(s.text) < LONGEST_SCANNED and s.holds(words) for s in self.sources)

    def _repeats(self, figure: Figure) -> bool:
        """Whether a source writes the figure just so.

        A copy is right even where the two texts' languages would read it differently.
        """
        has_scale = SUFFIX_POWERS.meaning(figure.noun)
        return any(
            (not has_scale or noun == figure.noun)
            and not (given and any(_differ(said, given, source) for said in figure.amounts))
            for source in self.sources
            for noun, given in source.spellings.get(figure.text, ())
        )

    def _backs(self, meaning: Meaning) -> bool:
        match meaning:
            case Amount():
                return any(
                    _agree(meaning, self.powers, other, source)
                    for source in self.sources
                    for other in source.amounts_like(meaning)
                )
            case Day():
                return self._backs_day(meaning)
            case Clock():
                return self._backs_clock(meaning)
            case Code():
                spellings = {meaning.text, re.sub(r"^\((\w+)\)$", r"\1)", meaning.text)}
                numbered = meaning.text.strip("()")
                if numbered.isdecimal() and self._has(int(numbered[:9])):
                    return True
                return any(source.holds(code) for source in self.sources for code in spellings)

    def _backs_day(self, wanted: Day) -> bool:
        """Whether a source gives this date.

        What a source's date leaves out may stand near it, as a year does in a column header.
        """
        days = [day for source in self.sources for day in source.days_like(wanted)]
        if wanted.day and self.sources and _names_unknown_month(self.sources[0], wanted):
            days.append(Day(0, wanted.month, wanted.day))
        return any(
            day.month == wanted.month
            and all(
                not part or part == given or (not given and self._has(part))
                for part, given in ((wanted.year, day.year), (wanted.day, day.day))
            )
            for day in days
        )

    def _backs_clock(self, wanted: Clock) -> bool:
        if any(wanted in source.times for source in self.sources):
            return True
        # `9 to 5` names its hours without being written as times.
        hours = (wanted.hour, wanted.hour % 12 or 12)
        return not wanted.minute and any(h in s.values for s in self.sources for h in hours)

    def _has(self, number: int) -> bool:
        return self._backs(Amount(Decimal(number)))


def _names_unknown_month(source: Source, wanted: Day) -> bool:
    """Whether a foreign source has the day and a year around an unknown month's name.

    An example is `31. maaliskuuta 2026`.
    """
    if len(source.text) > LONGEST_SCANNED or ENGLISH.search(source.text):
        return False
    if any(isinstance(time, Day) for time in source.times):
        return False
    return bool(re.search(rf"(?<!\d)0?{wanted.day}\.? [^\s\d|]+ [12]\d{{3}}", source.text))


def _all_meanings(figure: Figure, in_heading: bool) -> Iterator[Meaning]:
    yield from figure.meanings
    for part in figure.parts:
        yield from _all_meanings(part, in_heading)
    # A title says when the file was saved, and on the 31st that is no ground for a figure of 31.
    stays_whole = Amount | Day | Clock if in_heading else Amount
    if not any(isinstance(meaning, stays_whole) for meaning in figure.meanings):
        for number in numbers(re.sub(r"\D", "_", figure.text)):
            yield from number.meanings
    for meaning in figure.meanings:
        if isinstance(meaning, Day) and meaning.year:
            yield Amount(Decimal(meaning.year))
        elif isinstance(meaning, Clock) and not meaning.minute:
            yield from (Amount(Decimal(hour)) for hour in (meaning.hour, meaning.hour % 12))


def _agree(said: Amount, said_powers: frozenset[int], given: Amount, source: Source) -> bool:
    """Whether `said` is the amount `given`, allowing for scale, unit and rounding."""
    if said.clashes(given) or _measures_nothing(said, given, source):
        return False
    if (said.value, said.power) == (given.value, given.power) and not _other_unit(said, given):
        return True
    if said.duration and given.duration:
        if said.duration[0] != given.duration[0]:
            return False
        return rounds(said, 0, given.value * given.duration[1] / said.duration[1], source.computed)
    own = {said.power}
    if not (said.power or said.percent):
        own |= said_powers
    theirs = {given.power}
    if said.percent and not given.percent:
        if given.value != given.value.to_integral_value() or source.computed:
            theirs.add(2)
    elif given.percent and not said.percent:
        theirs.add(-2)
    elif not (given.power or given.percent or said.percent):
        theirs |= source.powers
    if given.doubtful:
        return any(said.value.scaleb(a) == given.value.scaleb(b) for a in own for b in theirs)
    return any(rounds(said, a, given.value.scaleb(b), source.computed) for a in own for b in theirs)


def _digits(amount: Amount) -> set[Decimal]:
    """Return an amount's digits as a number from 1 to 10, and a time's in its base unit too."""
    values = (amount.value, amount.value * (amount.duration[1] if amount.duration else 1))
    return {value.scaleb(-value.adjusted()) for value in values}


def _differ(said: Amount, given: Amount, source: Source) -> bool:
    """Whether the same digits stand for something else in the source."""
    return said.clashes(given) or _other_unit(said, given) or _measures_nothing(said, given, source)


def _measures_nothing(said: Amount, given: Amount, source: Source) -> bool:
    return source.is_heading and bool(said.units) and not (given.units or given.is_year)


def _other_unit(said: Amount, given: Amount) -> bool:
    return bool(said.duration and given.duration and said.duration != given.duration)


def rounds(said: Amount, power: int, exact: Decimal, computed: bool) -> bool:
    """Whether `said`, times ten to the `power`, is a fair way to give `exact`."""
    value = said.value.scaleb(power)
    error = abs(value - exact)
    if not error:
        return True
    if said.is_year and not power and not computed and exact == exact.to_integral_value():
        return False  # A year is never rounded.
    if said.hedged and error <= exact / 10 and error < _step(value.normalize()):
        return True
    if value and _step(said.value) < 1:
        return error <= _step(value) / 2  # Decimals say how exactly a figure is meant.
    leeway = said.percent or said.hedged or computed or _step(value) != 1
    return error <= _step(value) / 2 and error <= exact / (5 if leeway else 100)


def _step(value: Decimal) -> Decimal:
    """Return what a value's last digit stands for."""
    return Decimal(1).scaleb(int(value.as_tuple().exponent))
