"""Finds a file's title and date, where they can be trusted."""

import datetime
import re
from collections.abc import Iterable

from core.library.readers.grids.dates import parse_date

# What programs put in the title field when nobody filled it in.
PLACEHOLDER = re.compile(
    r"^(microsoft \w+ -|untitled|(powerpoint )?presentation\d*$|(document|slide|book) ?\d*$)"
    r"|\.[a-z]{3,4}$|[\\_]|://",
    re.IGNORECASE,
)
WORD = re.compile(r"[^\W\d]{2,}")
DATED = re.compile(
    r"(?:date of (?:issue|publication)|dated?|issued|published|released|for release|effective"
    r"|(?:last )?(?:updated|revised))(?: on| from| date)?:? "
    r"(.*?\d{4}.*?)(?:[.;,|] |\.?$)",
    re.IGNORECASE,
)
STAMP = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")


def trusted_title(stated: str, opening: Iterable[str]) -> str:
    """Returns the title from a file's properties, or nothing if it cannot be trusted.

    A title left over from a template shares no word with the opening lines.
    """
    words = set(WORD.findall(stated.casefold()))
    seen = set(WORD.findall(" ".join(opening).casefold()))
    if not words or PLACEHOLDER.search(stated):
        return ""
    if seen and words.isdisjoint(seen):
        return ""
    return " ".join(stated.split())


def stated_date(opening: list[str], property_date: str = "") -> datetime.date | None:
    """Returns a date on a line of its own near the top, or else the one in the properties."""
    for line in opening[:8]:
        label = DATED.match(line)
        days = set(parse_date(label[1] if label else line).values())
        if len(days) == 1:
            return days.pop().date()
    match = STAMP.match(property_date)
    if match is None:
        return None
    day = next(iter(parse_date("-".join(match.groups())).values()), None)
    # A device whose clock was never set says 1970 or 1980.
    return day.date() if day and day.year > 1980 else None
