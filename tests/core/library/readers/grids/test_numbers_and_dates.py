import datetime
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from core.library.readers.grids.dates import parse_date
from core.library.readers.grids.numbers import COMMA, POINT, parse_number

SWAPPED = str.maketrans(",.", ".,")


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{}", "{} €", "CHF {}"]))
def test_a_number_is_read_back_in_either_convention(value, form):
    text = form.format(f"{value:,}")
    assert parse_number(text).readings == {POINT: Decimal(value)}
    assert parse_number(text.translate(SWAPPED)).readings == {COMMA: Decimal(value)}


@given(
    st.dates(datetime.date(1990, 1, 1), datetime.date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d", "%d-%b-%y"]),
)
def test_a_date_is_read_back_in_any_plain_spelling(day, form):
    assert {value.date() for value in parse_date(day.strftime(form)).values()} == {day}
