from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from core.figures.check import Grounds, unsupported
from core.figures.matching import Source
from tests.core.figures.test_check import failing

MARKS = st.sampled_from(
    [("", "."), (",", "."), (".", ","), (" ", ","), ("'", "."), ("\u202f", ",")]
)
CENTS = st.integers(1, 10**11)
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
RUSSIAN = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря"
SPELLINGS = st.sampled_from(
    [
        lambda day: day.isoformat(),
        lambda day: f"{day:%d.%m.%Y}",
        lambda day: f"{day.day} {day:%B %Y}",
        lambda day: f"{day:%b}. {day.day}, {day.year}",
        lambda day: f"{day.day}. {GERMAN.split()[day.month - 1]} {day.year}",
        lambda day: f"{day.day} {RUSSIAN.split()[day.month - 1]} {day.year} г.",
        lambda day: f"{day.year}年{day.month}月{day.day}日",
    ]
)
DAYS = st.dates().map(lambda day: day.replace(year=1952 + day.year % 30 * 4))
PIECES = "0 1 7 12 31 000 2026 1.5 , . : / - ( ) % ½ 万 十 ٢ ² § May march million two and pm $ a h"
SOUP = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=14).map("".join)


def money(cents, marks):
    return f"{cents // 100:,}".replace(",", marks[0]) + f"{marks[1]}{cents % 100:02}"


@given(CENTS, MARKS, MARKS)
def test_an_amount_passes_between_any_two_conventions(cents, said, quoted):
    assert not failing(f"Total: {money(cents, said)} €", f"Sum | {money(cents, quoted)}")


@given(CENTS, st.integers(1, 10**6), MARKS, MARKS)
def test_another_amount_fails_between_any_two_conventions(cents, more, said, quoted):
    assert failing(f"Total: {money(cents + more, said)} €", f"Sum | {money(cents, quoted)}")


@given(DAYS, DAYS, SPELLINGS, SPELLINGS)
def test_a_date_passes_only_as_itself(day, other, said, quoted):
    assume(day != other)
    assert not failing(f"Due: {said(day)}", f"Deadline | {quoted(day)}")
    assert failing(f"Due: {said(other)}", f"Deadline | {quoted(day)}")


@given(st.integers(1000, 999_000), st.integers(1, 3))
def test_millions_round_to_billions_and_to_no_other_last_digit(millions, places):
    step = Decimal(1).scaleb(-places)
    billions = (Decimal(millions) / 1000).quantize(step, ROUND_HALF_UP)
    row = f"Revenue | {millions:,}"
    assert not failing(f"The revenue was ${billions} billion.", row, "(in millions)")
    assert failing(f"The revenue was ${billions + step} billion.", row, "(in millions)")


@given(SOUP | st.text())
def test_a_copy_always_passes(text):
    assert not failing(text, text)


@given(SOUP, SOUP)
def test_only_what_the_sentence_says_is_ever_named(sentence, quote):
    assert all(figure in sentence for figure in failing(sentence, quote))


@pytest.mark.parametrize(
    "header",
    [
        "(Dollars in millions, except per share amounts)",
        "(Millions) | 2022 | 2021",
        "Item | $m",
        "Item | EUR m",
        "Item (M€)",
        "in Mio. €",
        "млн руб.",
        "单位：百万元",
    ],
)
def test_a_header_scales_the_numbers_below_it(header):
    assert not failing("It was $1.2 billion, or $1,234 million.", "Sales | 1,234", header)
    assert not failing("It was $2.50 a share.", "Per share | 2.50", header)
    assert failing("It was $1.2 million.", "Sales | 1,234", header)
    assert failing("It was $1,234 billion.", "Sales | 1,234", header)


@pytest.mark.parametrize("header", ["in thousands", "£000", "$'000", "TEUR", "k€", "(000s)"])
def test_a_header_of_thousands(header):
    assert not failing("It was 1.2 million.", "Sales | 1,234", header)


@pytest.mark.parametrize("nearby", ["We made $5 million.", "Costs | 12,000", "Rent | 12 000"])
def test_another_figure_is_no_header(nearby):
    assert failing("It was 1.2 million or 1.2 billion.", "Sales | 1,234", nearby) == [
        "1.2 million",
        "1.2 billion",
    ]


def test_a_table_whose_header_was_not_read_may_have_any_scale():
    def passes(sentence, header):
        row = Source("Sales | 1,234", header, continued=True)
        return not unsupported(sentence, Grounds([(0, 99)], [row]))

    assert passes("It was $1.2 billion.", "")
    assert not passes("It was $1.3 billion.", "")
    assert not passes("It was $1.2 billion.", "(in thousands)")


def test_the_answer_may_have_a_header_of_its_own():
    assert not failing("Sales ($ millions): 1,234", "Sales were $1,234 million.")


@pytest.mark.parametrize(
    ("sentence", "result", "passes"),
    [
        ("It grew 14.9%.", "0.148579752367", True),
        ("It grew 15%.", "14.8579752367", True),
        ("It fell by $204 million.", "-204", True),
        ("It is 33 days.", "33.3333333333", True),
        ("It ends on 31 March.", "2026-03-31 (Tuesday)", True),
        ("It grew 14.7%.", "0.148579752367", False),
        ("It is 34 days.", "33.3333333333", False),
    ],
)
def test_a_result_may_be_rounded_and_scaled(sentence, result, passes):
    assert (not failing(sentence, result, computed=True)) == passes


def test_only_words_outside_a_citation_may_lean_on_other_quotes():
    sentence = "Unlike the 25 days for staff, contractors get 10 days."
    quotes = {"own": [Source("Contractors get 10 days.")], "others": [Source("Staff get 25.")]}
    assert not unsupported(sentence, Grounds([(30, len(sentence))], **quotes))
    assert unsupported(sentence, Grounds([(0, len(sentence))], **quotes)) == ["25"]


def test_an_uncited_sentence_needs_only_to_have_seen_its_figures():
    grounds = Grounds([], [], shown=["leave-2023.md; 14 pages\nSales | 1,577"])
    assert not unsupported("I found 3 files: one from 2023, with 14 pages and 1577.", grounds)
    assert unsupported("The limit is $140.", grounds) == ["140"]
