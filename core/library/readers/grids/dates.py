"""Parses dates as people write them: `01.03.24`, `3/1/2024 2:30 PM`, `1. März 2024`."""

import datetime
import re
from contextlib import suppress
from decimal import Decimal

from dateutil import parser

from core.library.readers.grids.numbers import plain_digits

DAY_FIRST, MONTH_FIRST = "day first", "month first"
CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(?P<time>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?)"
    r" ?(?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
YEAR_FIRST = re.compile(r"(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)[.日일]?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
WORDED = re.compile(r"(?=.*[^\W\d]{3})\D*\d{1,4}\D+\d{1,4}\D*")
DURATION = re.compile(r"(-?)([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,9})?))?(?: ?h)?")
LONGEST = 48


class _Months(parser.parserinfo):
    """Names the months in English, German, French, Spanish, Italian, Portuguese and Dutch."""

    JUMP = [*parser.parserinfo.JUMP, "de", "er"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        tuple(names.split())  # type: ignore[misc]  # The stubs allow only three names.
        for names in (
            "jan january januar janvier janv enero ene gennaio janeiro januari",
            "feb february februar février févr febrero febbraio fevereiro februari",
            "mar march märz mär mrz mars marzo março maart mrt",
            "apr april avril avr abril abr aprile",
            "may mai mayo maggio maio mei",
            "jun june juni juin junio giugno junho",
            "jul july juli juillet juil julio luglio julho",
            "aug august août agosto ago augustus",
            "sep sept september septembre septiembre settembre setembro",
            "oct october oktober okt octobre octubre ottobre outubro",
            "nov november novembre noviembre novembro",
            "dec december dezember dez décembre déc diciembre dic dicembre dezembro",
        )
    ]


WORDS = parser.parser(_Months())
# A part that the text leaves out is taken from the default, so two defaults give it away.
DEFAULTS = [datetime.datetime.fromisoformat(day) for day in ("2000-01-01", "2004-03-02")]


def parse_date(text: str) -> dict[str, datetime.datetime]:
    """Returns the date by each convention that could have written the text.

    The result is empty unless the text names a day.
    """
    if not 6 <= len(text) <= LONGEST:
        return {}
    text = plain_digits(text).removeprefix("'")
    clock = CLOCK.search(text)
    try:
        time = _time(clock["time"]) if clock else datetime.time()
        days = _days(text[: clock.start()] if clock else text)
    except (ValueError, OverflowError):
        return {}
    return {name: datetime.datetime.combine(day, time) for name, day in days.items()}


def parse_duration(text: str) -> Decimal | None:
    """Returns the hours of a text such as `37:30` or `1:15:00`. Any other text gives None."""
    match = DURATION.fullmatch(text)
    if match is None:
        return None
    sign, hours, minutes, seconds = match.groups()
    total = int(hours) + (int(minutes) * 60 + Decimal(seconds or 0)) / 3600
    return -total if sign else total


def _time(text: str) -> datetime.time:
    try:
        return datetime.time.fromisoformat(text)
    except ValueError:
        return WORDS.parse(text).time()


def _days(text: str) -> dict[str, datetime.date]:
    if match := YEAR_FIRST.fullmatch(text):
        return dict.fromkeys((DAY_FIRST, MONTH_FIRST), datetime.date(*map(int, match.groups())))
    if match := YEAR_LAST.fullmatch(text):
        return _year_last(*match.groups())
    if WORDED.fullmatch(text):
        one, other = (WORDS.parse(text, day, ignoretz=True, dayfirst=True) for day in DEFAULTS)
        if one == other:
            return dict.fromkeys((DAY_FIRST, MONTH_FIRST), one.date())
    return {}


def _year_last(first: str, mark: str, second: str, year: str) -> dict[str, datetime.date]:
    if mark == "." and len(first + second + year) < 6:
        return {}  # 1.2.10 is a version.
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 69 else 1900)
    days = {}
    for name, day, month in ((DAY_FIRST, first, second), (MONTH_FIRST, second, first)):
        with suppress(ValueError):
            days[name] = datetime.date(full_year, int(month), int(day))
    if mark == "." and DAY_FIRST in days:
        return {DAY_FIRST: days[DAY_FIRST]}  # Wherever dates have dots, the day comes first.
    return days
