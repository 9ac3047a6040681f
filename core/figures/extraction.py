"""Finds the figures in a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from core.figures import dates
from core.figures.figure import Amount, Clock, Code, Day, Figure, Meaning
from core.figures.number_words import HAN_DIGITS, HAN_POWERS, han_value, spelled
from core.figures.vocabulary import (
    CLAUSE,
    CURRENCIES,
    DURATIONS,
    END,
    ENGLISH,
    HEDGE,
    PERCENT,
    POWERS,
    SUFFIX_POWERS,
)
from core.library.readers.grids.numbers import POINT, parse_number

LOOK_ALIKES = str.maketrans("\u00a0\u202f\u2009．％：٫٬٪’‑⁄", "   .%:.,%'-/")
LINK = re.compile(r"https?://(?:www\.)?([^\s<>\[\]()|`*\"]*[^\s<>\[\]()|`*\"'.,;:!?/。])", re.I)
CODE = re.compile(
    rf"(?:{CLAUSE}) ?(?P<named>\d+(?:\.\d+)+(?:\(\w{{1,4}}\))*)"
    r"|(?<![\d.,])\d+(?:\.\d+)*[a-z]?(?:\(\w{1,4}\))+",
    re.I,
)
HAN_POWER = f"[{''.join(HAN_POWERS)}]"
HAN = re.compile(
    rf"(?<![\d.,])(?:\d[\d,]*(?:\.\d+)? ?{HAN_POWER}+)+(?:\d+(?![\d.]))?"
    rf"|(?:[{''.join(HAN_DIGITS)}]|{HAN_POWER})+"
)
NUMBER = re.compile(
    r"(?P<fraction>(?:\d+ ?)?[¼-¾⅐-⅞]|(?<![\d/])(?:\d{1,3} )?\d\d?/(?!00?(?!\d))\d\d?(?![\d/]))"
    r"|\d{1,3}(?: \d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,']\d+)*|(?<![\w.)])\.\d+"
)
AFTER = re.compile(
    rf"[*_)]*[ -]?(?:(?P<percent>{PERCENT})|(?P<power>{POWERS.pattern}){END}"
    rf"|(?P<suffix>{SUFFIX_POWERS.pattern}){END}|(?P<duration>{DURATIONS.pattern}){END}"
    r"|(?P<noun>[^\W\d_]+))",
    re.I,
)
CURRENCY_BEFORE = re.compile(rf"(?:(?<![^\W\d])|(?=\W))({CURRENCIES.pattern})[ (*]{{0,2}}$", re.I)
CURRENCY_AFTER = re.compile(rf"[*_]{{0,2}} ?({CURRENCIES.pattern}){END}(?! ?\(?\d)", re.I)
ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
"""The backslash of a Markdown escape."""
LONGEST_NUMBER = 26
"""A longer run of digits is no amount, and is compared letter for letter."""
GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")
RANGE = re.compile(r"\s?(?:[-–—]|to|and|or|bis|und|à|et|a|y|до)\s?[$€£]?")


def find_figures(text: str) -> list[Figure]:
    """Find the figures in a text, in order, and none inside another."""
    text = text.translate(LOOK_ALIKES)
    english = bool(ENGLISH.search(text))
    figures: list[Figure] = []
    rest, taken = text, bytearray(len(text))
    for finder in (_links, dates.dates, dates.clocks, _codes, _han):
        for figure in finder(rest):
            if not any(taken[figure.start : figure.end]):
                figures.append(figure)
                taken[figure.start : figure.end] = b"\1" * len(figure.text)
        rest = _without(text, figures)
    amounts = list(numbers(rest, english))
    for start, end, value in spelled(_without(rest, amounts)):
        amounts.append(replace(_amount(text, start, end, [value]), in_words=True))
    amounts = _share_units(text, sorted(amounts, key=lambda figure: figure.start))
    return sorted(figures + amounts, key=lambda figure: figure.start)


def numbers(text: str, english: bool = False) -> Iterator[Figure]:
    """Yield the numbers that are written in digits.

    Outside English, `1.577` and `1,577` can each be either of two numbers.
    """
    for match in NUMBER.finditer(text):
        written, start = match[0], match.start()
        if len(written) > LONGEST_NUMBER and not re.search(r"[ ,]", written):
            yield Figure(start, written, (Code(written),))
            continue
        digits = re.sub(r"\d", lambda digit: str(int(digit[0])), written)
        values = [_fraction(digits)] if match["fraction"] else _values(digits, english)
        figure = _amount(text, start, match.end(), values)
        if not values and digits.count(".") > 1:
            yield Figure(start, written, (Code(digits),))
            continue
        pieces = r"[\d.,]+" if values else r"\d+"
        if not values or re.search(r"[ /]", written):
            parts = [
                _amount(text, start + m.start(), start + m.end(), _values(m[0], english))
                for m in re.finditer(pieces, digits)
            ]
            figure = replace(figure, parts=tuple(parts) if written[-1].isdecimal() else ())
        others = _other_meanings(digits, text[max(start - 5, 0) : start])
        yield replace(figure, meanings=(*figure.meanings, *others))


def _values(digits: str, english: bool) -> list[Decimal]:
    if digits.isdecimal():
        return [Decimal(digits)]
    number = parse_number(digits)
    if number is None:
        return []
    if english and POINT in number.readings:
        return [number.readings[POINT]]
    return list(number.readings.values())


def _fraction(digits: str) -> Decimal:
    if "/" not in digits:
        return Decimal(digits[:-1].strip() or 0) + Decimal(str(unicodedata.numeric(digits[-1])))
    *whole, above, below = map(Decimal, re.findall(r"\d+", digits))
    return sum(whole, above / below)


def _other_meanings(digits: str, before: str) -> Iterator[Meaning]:
    """Yield other readings: `FY26` is a year, `31/3` may be a day, and `17.30` a time."""
    if (
        len(digits) == 2
        and digits.isdecimal()
        and re.search(r"(?:[FC]Y ?|\d[QH]|'|20\d\d[-–/])$", before)
    ):
        yield Amount(Decimal(f"20{digits}"))
    if pair := re.fullmatch(r"(\d\d?)([./])(\d\d?)", digits):
        first, second = int(pair[1]), int(pair[3])
        if pair[2] == "/":
            yield from filter(dates.is_valid, (Day(0, second, first), Day(0, first, second)))
        elif len(pair[3]) == 2:
            yield from filter(dates.is_valid, [Day(0, second, first)])
            yield Clock(first, second)


def _amount(text: str, start: int, end: int, values: list[Decimal]) -> Figure:
    """Make a figure of a number, with the scale, unit and hedge that stand around it."""
    after = AFTER.match(text, end)
    kind = word = ""
    if after and after.lastgroup:
        kind = after.lastgroup
        word = after[kind]
    # `mil` is a thousand in Spanish and a million in English, so a word is looked up in both.
    powers = [POWERS.meaning(word) or 0] if kind == "power" else [0]
    power = SUFFIX_POWERS.meaning(word) if kind in ("power", "suffix") else None
    if power:
        is_money = text[start - 1 : start] in tuple("$€£") and kind == "suffix" and power > 0
        powers = [power] if is_money else [*powers, power]
    duration = DURATIONS.meaning(word) if kind == "duration" else None
    if word.lower() == "an" and values != [1]:
        duration = None  # It is a year only in French, and `15 an hour` is English.
    currency = CURRENCY_BEFORE.search(text, max(start - 6, 0), start) or CURRENCY_AFTER.match(
        text, after.end() if after and kind in ("power", "suffix") else end
    )
    hedged = bool(HEDGE.search(text, max(start - 24, 0), start))
    grouped = bool(GROUPED.fullmatch(text, start, end)) and kind not in ("power", "percent")
    meanings = [
        Amount(
            value,
            power,
            percent=kind == "percent",
            duration=duration,
            hedged=hedged,
            doubtful=grouped and value < 1000,
            currency=CURRENCIES.meaning(currency[1]) or "" if currency else "",
        )
        for value in values
        for power in powers
    ]
    if after and kind in ("power", "percent"):
        end = after.end()
    return Figure(start, text[start:end], tuple(meanings), noun=word.lower())


def _share_units(text: str, figures: list[Figure]) -> list[Figure]:
    """Give a range's start the scale and unit of its end: `1.2 to 1.5 billion`, `3 to 5 weeks`."""
    for index, (first, second) in enumerate(pairwise(figures)):
        if not (RANGE.fullmatch(text, first.end, second.start) and second.amounts):
            continue
        shared = [
            replace(later, value=own.value, currency=own.currency or later.currency)
            for own in first.amounts
            for later in second.amounts
            if not own.power and not own.clashes(later)
        ]
        # The scale may be the end's alone, as in `900 to 1.5 million`. A unit of time is not.
        duration = second.amounts[0].duration
        kept = [
            replace(own, duration=duration) if isinstance(own, Amount) and not own.units else own
            for own in first.meanings
        ]
        figures[index] = replace(first, meanings=(*kept, *shared))
    return figures


def _links(text: str) -> Iterator[Figure]:
    for match in LINK.finditer(text):
        yield Figure(
            match.start(), match[0], (Code(ESCAPE.sub("", match[1]).rstrip("\\").lower()),)
        )


def _codes(text: str) -> Iterator[Figure]:
    for match in CODE.finditer(text):
        group = "named" if match["named"] else 0
        start, written = match.start(group), match[group]
        # A source gives `101(2)` as a heading `101` and a line that starts with `(2)`.
        parts = [
            Figure(start + part.start(), part[0], (Code(part[0].lower()),))
            for part in re.finditer(r"\(\w+\)|[\w.]+", written)
        ]
        yield Figure(start, written, (Code(written.lower()),), tuple(parts))


def _han(text: str) -> Iterator[Figure]:
    """Yield the numbers that are written with Chinese, Japanese or Korean numerals."""
    for match in HAN.finditer(text):
        if len(match[0]) > LONGEST_NUMBER:
            yield Figure(match.start(), match[0], (Code(match[0]),), in_words=True)
            continue
        value = han_value(match[0].replace(" ", ""))
        in_words = not match[0][0].isdecimal()
        figure = _amount(text, match.start(), match.end(), [value])
        yield replace(figure, in_words=in_words, noun="")


def _without(text: str, figures: Iterable[Figure]) -> str:
    """Blank figures out, so that they are not found again and positions stay as they are."""
    letters = list(text)
    for figure in figures:
        letters[figure.start : figure.end] = "\0" * len(figure.text)
    return "".join(letters)
