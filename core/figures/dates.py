"""Finds dates and times of day."""

import re
from collections.abc import Iterator

from core.figures.figure import Clock, Day, Figure
from core.figures.vocabulary import END, MONTHS

ALONE = r"(?<![\d.,:/])"
WHOLE = r"(?![.,:]?\d|\s?%)"
MONTH = rf"(?<![^\W\d_])(?P<month>{MONTHS.pattern}){END}"
TH = r"(?:st|nd|rd|th|er|º|-?го)?"
YEAR = rf"(?:\.?,?[ -](?:(?:de|del|of) )?(?P<year>[12]\d{{3}}){WHOLE})?"
UNTIL = r"\s?(?:[-–—]|to|and|bis|und|au|et|al|y|по)\s?"
DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(?:(?P<year>\d{4}) ?[年년] ?)?(?<!\d)(?P<month>\d\d?) ?[月월]"
        r"(?: ?(?P<day>\d\d?) ?[日号일])?",
        rf"{ALONE}(?P<year>[12]\d{{3}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
        rf"{ALONE}(?P<day>\d\d?)(?P<mark>[-/]|\. ?)(?P<month>\d\d?)(?P=mark)"
        rf"(?P<year>[12]\d{{3}}|(?<![^/]\d\.)(?<=\d\d\D)\d\d|(?<=/)\d\d){WHOLE}",
        rf"{ALONE}(?P<year>20[1-9]\d)-(?P<month>0\d|1[012])(?![\d-])",
        # In `July 18-September 30`, the 18th is not of September.
        rf"{MONTH}\.? (?P<day>\d\d?){TH}(?={UNTIL}(?:{MONTHS.pattern})\.? \d\d?(?!\d))",
        rf"{ALONE}(?:(?P<other>\d\d?){TH}\.?{UNTIL})?(?P<day>\d\d?){TH}\.?[ -]?(?:(?:of|de) )?"
        rf"{MONTH}{YEAR}",
        rf"{MONTH}\.? (?:the )?(?P<day>\d\d?){TH}(?:[-–](?P<other>\d\d?){TH})?{WHOLE}{END}{YEAR}",
        rf"{MONTH}{YEAR}",
    )
]
NUMERIC = 4
"""How many of these need no month's name."""
CLOCK = re.compile(
    rf"{ALONE}(?P<hour>\d\d?)(?:(?:[:.](?P<minute>\d\d))?\s?(?P<half>[ap])\.?m{END}"
    rf"|[:h](?P<exact>[0-5]\d)(?::\d\d)?(?!\d)|(?:\.(?P<past>\d\d))? (?:uhr|o['’]clock){END})",
    re.I,
)
ORDINARY_WORDS = ("may", "march", "mar", "sept")


def dates(text: str) -> Iterator[Figure]:
    """Yield the dates. The most complete spellings come first, and later ones may overlap them."""
    for pattern in DATES if re.search(MONTH, text, re.I) else DATES[:NUMERIC]:
        for match in pattern.finditer(text):
            found = match.groupdict()
            name = found["month"]
            if name in ORDINARY_WORDS and not found.get("year"):
                continue
            month = int(name) if name.isdigit() else MONTHS.meaning(name) or 0
            year, day = _year(found.get("year")), int(found.get("day") or 0)
            days = [Day(year, month, day)]
            if found.get("mark") in ("/", "-") and match.start("day") < match.start("year"):
                days.append(Day(year, day, month))
            valid = tuple(filter(is_valid, days))
            if valid:
                yield _dated(match, valid)


def is_valid(day: Day) -> bool:
    return 1 <= day.month <= 12 and day.day <= 31


def clocks(text: str) -> Iterator[Figure]:
    """Yield the times of day."""
    for match in CLOCK.finditer(text):
        hour = int(match["hour"])
        minute = int(match["minute"] or match["exact"] or match["past"] or 0)
        if match["half"]:
            hours = [hour % 12 + (12 if match["half"].lower() == "p" else 0)]
        elif hour < 12 and not match["hour"].startswith("0"):
            # `5:30` may be in the afternoon, but `05:30` is not.
            hours = [hour, hour + 12]
        else:
            hours = [hour % 24]
        if hour <= 24:
            yield Figure(match.start(), match[0], tuple(Clock(h, minute) for h in hours))


def _year(digits: str | None) -> int:
    if digits and len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 69 else 1900)
    return int(digits or 0)


def _dated(match: re.Match[str], days: tuple[Day, ...]) -> Figure:
    """Make a figure of a date. A range such as `3-5 March` has its two ends as parts."""
    figure = Figure(match.start(), match[0], days)
    if other := match.groupdict().get("other"):
        other_end = Figure(match.start(), match[0], (Day(days[0].year, days[0].month, int(other)),))
        return Figure(match.start(), match[0], (), (figure, other_end))
    return figure
