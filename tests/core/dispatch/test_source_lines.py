import datetime
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from adapters.discord.outgoing.markup import DISCORD
from core.chat.rendering.markdown import Dialect, render
from core.dispatch.replies.source_lines import plain_source_list, source_list
from core.memory.answers import Answer, Citation

DAY = datetime.date(2026, 1, 1)
AS_IT_READS = Dialect(str, str, lambda url, label: f"LINK {label}", "", "", "")


def page(number, path="handbook.pdf", **more):
    return Citation("passage", path, number, f"page {number}", f"On page {number}.", **more)


def section(locator, path="leave.md"):
    return Citation("passage", path, None, locator, locator)


def lines(*citations):
    return plain_source_list(Answer("", "sources", citations)).splitlines()[1:]


def test_a_file_is_named_once_with_its_numbers_in_the_order_of_its_pages():
    assert lines(page(7), page(2, "rates.pdf"), page(3), replace(page(7), quote="More.")) == [
        "[3][1] handbook.pdf, pages 3, 7",
        "[2] rates.pdf, page 2",
    ]
    assert lines(section("Leave > Annual"), section("Leave > Sick"), section("Pay")) == [
        "[1][2][3] leave.md, Leave > Annual; Sick; Pay"
    ]


def test_a_page_is_given_as_printed():
    assert lines(page(19, printed_page="17")) == ["[1] handbook.pdf, page 17 (19 in the file)"]
    assert lines(page(4, printed_page="iv"), page(9, printed_page="3")) == [
        "[1][2] handbook.pdf, pages iv, 3 (4, 9 in the file)"
    ]


def test_a_date_is_shown_only_if_the_document_states_it_and_its_name_does_not():
    assert lines(page(1, date=DAY, label="draft")) == [
        "[1] handbook.pdf, page 1 (draft, 2026-01-01)"
    ]
    assert lines(page(1, date=DAY, date_is_stated=False)) == ["[1] handbook.pdf, page 1"]
    assert lines(page(1, "2026-01-01.pdf", date=DAY)) == ["[1] 2026-01-01.pdf, page 1"]


def test_what_was_read_in_another_way_keeps_its_own_line():
    query = Citation("query", "sales.csv", None, "sales", "SELECT 1")
    assert lines(
        page(1), replace(page(2), kind="picture"), query, replace(query, quote="SELECT 2")
    ) == [
        "[1] handbook.pdf, page 1",
        "[2] handbook.pdf, page 2 (read from the picture)",
        "[3][4] sales.csv (SQL query)",
    ]


@given(
    st.lists(st.text("a1 []()*_`<>!#\\.:&;\x1b", min_size=1, max_size=8), min_size=2, max_size=3)
)
def test_names_and_headings_stay_text(names):
    path = f"{names[0]}.md"
    answer = Answer("", "sources", tuple(section(f"{name}h", path) for name in names[1:]))
    [shown] = render(source_list(answer), AS_IT_READS, 2000)
    assert shown.splitlines()[1:] == plain_source_list(answer).splitlines()[1:]
    assert "\x1b" not in render(source_list(answer), DISCORD, 2000)[0]
