"""Parses numbers as people write them: `1.234,50 €`, `($1,200)`, `12 %`."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from core.library.readers.grids.grid import FormattedNumber, StoredNumber

POINT, COMMA = "decimal point", "decimal comma"
CURRENCY = (
    r"(?:[A-Z]{1,2})?\$|[£¥€₹₩₽₺₪₫₴₦₱฿円元]|kr\.?|zł|Kč|Ft|S?Fr\.|Rs\.?|[Ee]uros?|"
    "AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|"
    "MXN|MYR|NGN|NOK|NZD|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
SIGNS = {"EUR": "€", "EURO": "€", "EUROS": "€", "GBP": "£", "USD": "$", "US$": "$", "INR": "₹"}
NUMBER = re.compile(
    rf"'?(?P<before>[-+( ]*(?P<prefix>{CURRENCY})?[-+( ]*)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)(?P<exponent>[eE][-+]?[0-9]{1,2})?(?:[.,]--?|\.)?"
    rf"(?P<after>[-) ]*(?P<suffix>{CURRENCY}|%)?[-) ]*)"
)
SPELLINGS = {
    name: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})"
        rf"(?:[{mark}](?P<part>\d+(?: \d+)*))?"
    )
    for name, mark, group in ((POINT, ".", ","), (COMMA, ",", "."))
}
LOOK_ALIKES = str.maketrans("−–‒’‘", "---''")
LEVEL = re.compile("[^¹²³⁰-₟]+")
"""Neither raised nor lowered."""
LONGEST = 48


@dataclass(frozen=True, slots=True)
class Number:
    """A parsed number, which may have one value with a decimal point and another with a comma."""

    readings: dict[str, Decimal]
    """Its value by each convention that could have written it."""
    unit: str
    """A currency, `%` or nothing. `15%` has the value 15."""


def plain_digits(text: str) -> str:
    """Makes wide digits and odd spaces and signs ordinary. `83,190²` is not made 831902."""
    if text.isascii():
        return text
    return LEVEL.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(LOOK_ALIKES)


def parse_number(text: str) -> Number | None:
    """Parses a text that is one number, with or without a unit. Any other text gives None."""
    if isinstance(text, FormattedNumber):
        text = StoredNumber(text.exact)
    if len(text) > LONGEST:
        return None
    match = NUMBER.fullmatch(plain_digits(text))
    if match is None:
        return None
    around = match["before"] + match["after"]
    if around.count("(") != around.count(")") or around.count("-") > 1:
        return None
    sign = "-" if "-" in around or "(" in around else ""
    readings = {}
    for name, spelling in SPELLINGS.items():
        if parts := spelling.fullmatch(match["digits"]):
            digits = re.sub(r"[,.' ]", "", parts["whole"]) + "." + (parts["part"] or "")
            readings[name] = Decimal(sign + digits.replace(" ", "") + (match["exponent"] or ""))
    unit = match["suffix"] or match["prefix"] or ""
    unit = SIGNS.get(unit.upper(), unit)
    if isinstance(text, StoredNumber) and POINT in readings:
        readings[COMMA] = readings[POINT]
    elif match["prefix"] in ("$", "£", "¥", "₹") and len(set(readings.values())) > 1:
        del readings[COMMA]  # Nobody who writes $1,200 means a dollar and twenty cents.
    return Number(readings, unit) if readings else None
