"""A PDF's title and date, where they can be trusted."""

import datetime
import re

from core.library.layout.pages import Piece
from core.library.layout.paragraphs import Label

# What programs put in the title field when nobody filled it in.
PLACEHOLDER = re.compile(
    r"^(microsoft \w+ -|untitled|(powerpoint )?presentation\d*$|(document|slide|book) ?\d*$)"
    r"|\.[a-z]{3,4}$|[\\_]|://",
    re.IGNORECASE,
)
WORD = re.compile(r"[^\W\d]{2,}")
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
DATES = [
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"{MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
    rf"(?P<day>\d\d?) {MONTH},? (?P<year>\d{{4}})",
]
DATED = r"(?:(?:dated?|issued|published|(?:last )?(?:updated|revised))(?: on)?:? )?"
DATELINES = [re.compile(DATED + date, re.IGNORECASE) for date in DATES]
STAMP = re.compile(r"(?:D:)?(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)")


def title_of(metadata: dict[str, str], first_page: list[Piece], body_size: float) -> str:
    """A title left over from a template shares no word with the first page."""
    stated = " ".join((metadata.get("title") or "").split())
    labels = [piece for piece in first_page if isinstance(piece, Label)]
    words = set(WORD.findall(stated.casefold()))
    seen = set(WORD.findall(" ".join(getattr(p, "text", "") for p in first_page).casefold()))
    if words and not PLACEHOLDER.search(stated) and (words & seen or not seen):
        return stated
    large = [label for label in labels if label.size >= 1.3 * body_size and WORD.search(label.text)]
    largest = [label for label in large if label.size == max(other.size for other in large)]
    return " ".join(label.text for label in largest) if len(largest) <= 2 else ""


def date_of(metadata: dict[str, str], first_page: list[Piece]) -> datetime.date | None:
    """A date on a line of its own near the top, or else the day that the PDF was made."""
    lines = [piece.text for piece in first_page[:8] if isinstance(piece, Label)]
    matches = [pattern.fullmatch(line) for line in lines for pattern in DATELINES]
    for match in filter(None, [*matches, STAMP.match(metadata.get("creationDate") or "")]):
        month = match["month"].lower()
        number = MONTHS.index(month) + 1 if month in MONTHS else int(month)
        try:
            date = datetime.date(int(match["year"]), number, int(match["day"]))
        except ValueError:
            continue
        # A device whose clock was never set says 1970 or 1980.
        if date.year > 1980 or match.re is not STAMP:
            return date
    return None
