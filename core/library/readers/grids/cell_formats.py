"""Shows a cell's value as a person sees it, but with ISO dates and ungrouped digits."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

from core.library.readers.grids.grid import FormattedNumber, StoredNumber
from core.library.readers.grids.numbers import CURRENCY, parse_number

LITERAL = re.compile(r'"[^"]*"|\[[^]]*\]|[\\_*].')
WORDS = r'(?:"[^"]*"|\\.|[ -])*'
WORDED = re.compile(rf"(?P<before>{WORDS})(?P<whole>[#0,]*[#0])(?:\.[#0]+)?(?P<after>{WORDS})")
WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str) -> str:
    """Returns the text of a value under an Excel number format."""
    match value:
        case str():
            return value.strip()
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format)
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def format_of(text: str) -> str:
    """Returns an Excel format that shows a number as `text`, if its value alone says less."""
    if re.fullmatch(r"0[0-9]+", text):
        return "0" * len(text)
    number = parse_number(text)
    if not (number and number.unit):
        return ""
    # Three digits may be thousands, so such a number is left unrounded.
    decimals = re.search(r"[.,](\d+)\D*$", text)
    places = len(decimals[1]) if decimals else 0
    digits = "General" if places == 3 else f"0.{'0' * places}".rstrip(".")
    return f"{digits}%" if number.unit == "%" else f'{digits} "{number.unit}"'


def _number(value: float, number_format: str) -> str:
    # Excel shows fifteen digits, which hides the noise of binary fractions.
    text = f"{value:.15g}" if abs(value) < 1e15 else repr(value).removesuffix(".0")
    if not number_format:
        return StoredNumber(text)
    template, percent, places, mask = _style(number_format)
    exact = Decimal(text).scaleb(2) if percent else Decimal(text)
    before, width, after = _words(number_format)
    if mask and text.isdigit():
        digits = iter(text.zfill(mask.count("0")))
        return re.sub("0", lambda _: next(digits), mask) + "".join(digits)
    seen = exact if places is None else exact.quantize(Decimal(1).scaleb(-places), context=WIDE)
    sign = "-" if value < 0 else ""
    text = template.format(sign, seen.copy_abs())
    if seen == exact and not (before or after):
        return StoredNumber(text)
    formatted = FormattedNumber(before + text.zfill(width) + after)
    formatted.exact = template.format(sign, abs(exact))
    return formatted


@cache
def _words(number_format: str) -> tuple[str, int, str]:
    """The words before the digits, how many digits there must be, and the words after them."""
    positive = re.sub(r"[_*].|\[[^]$]*\]", "", number_format.split(";")[0])
    if found := WORDED.fullmatch(positive):
        before, after = (re.sub(r'["\\]', "", found[side]) for side in ("before", "after"))
        if re.search(r"[^\W\d]", before + after) and not re.search(f"%|{CURRENCY}", positive):
            return before.lstrip(), found["whole"].count("0"), after.rstrip()
    return "", 0, ""


@cache
def _style(number_format: str) -> tuple[str, bool, int | None, str]:
    """A template for sign and digits, whether it is a percentage, its decimals, and a code mask."""
    positive = number_format.split(";")[0]
    bare = LITERAL.sub("", positive)
    literal = re.sub(r'\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|["\\]', r"\1", positive)
    digits = re.search(r"[0#](?:\.(0+))?(?![0#.,?])", bare)
    fixed = digits and not re.search(r"[Ee][-+]|/|,(?![0#])", bare)
    places = len(digits[1] or "") if digits and fixed else None
    mask = literal if re.fullmatch(r"0[- ]?0(?:[- ]?0)*", literal) else ""
    if "%" in literal:
        return "{}{:f}%", "%" in bare, places, ""
    if currency := re.search(CURRENCY, literal):
        unit = currency[0]
        template = "{}{:f} " + unit if unit[0].isalpha() else "{}" + unit + "{:f}"
        return template, False, places, ""
    return "{}{:f}", False, places, mask
