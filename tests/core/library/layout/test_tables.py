import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.library.layout.lines import TextLine
from core.library.layout.pages import lay_out, lay_out_regions
from core.library.layout.regions import Region
from core.library.reading import as_row


def line(x, y, text, bold=False):
    return TextLine(x, y, x + 5 * len(text), y + 12, text, 10, bold)


def grid(rows, top=0):
    return [
        line(100 * column, top + 14 * at, text)
        for at, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    ]


FIGURES = st.one_of(st.just(""), st.integers(1, 999).map(str))


@given(st.lists(st.lists(FIGURES, min_size=3, max_size=3).filter(any), min_size=1, max_size=6))
def test_every_figure_stays_under_its_own_name(figures):
    header, rows = ["Item", "Out", "In", "Left"], [["Rent", *row] for row in figures]
    (table,) = lay_out(grid([header, *rows]), 1)
    assert (table.header, table.rows) == ([as_row(header)], list(map(as_row, rows)))


def test_a_second_table_has_its_own_header():
    first = grid([["", "2023", "2024"], ["Sales", "5", "6"]])
    second = grid([["", "North", "South"], ["Staff", "7", "8"]], top=45)
    assert [(table.header, table.rows) for table in lay_out(first + second, 1)] == [
        ([" | 2023 | 2024"], ["Sales | 5 | 6"]),
        ([" | North | South"], ["Staff | 7 | 8"]),
    ]


def test_each_column_is_named_with_its_group():
    groups = [line(152, 0, "2023"), line(352, 0, "2024")]
    rest = grid([["", "Units", "Price", "Units", "Price"], ["Oak", "1", "2", "3", "4"]], top=14)
    (table,) = lay_out(groups + rest, 1)
    assert table.header == [" | 2023 Units | 2023 Price | 2024 Units | 2024 Price"]


def test_the_rows_of_a_form_stay_apart():
    rows = [["Buyer:", "Ann", "Site:", "West"], ["Terms:", "Net", "", ""], ["Boxes:", "4", "", ""]]
    (table,) = lay_out(grid(rows), 1)
    assert (table.header, table.rows) == ([], list(map(as_row, rows)))


def test_ruled_lines_hold_a_wrapped_row_together():
    lines = grid(
        [["Role", "Duty"], ["Head of", "Signs"], ["Finance", "Budgets"], ["Clerk", "Files"]]
    )
    ruled = Region("table", 0, 0, 200, 60, (13, 41), (90,), is_ruled=True)
    (table,), _ = lay_out_regions(lines, [ruled], 1, 1)
    assert table.rows == ["Head of Finance | Signs Budgets", "Clerk | Files"]


def test_the_figures_of_a_chart_neither_fuse_nor_get_columns():
    lines = [line(0, 0, "Ours"), line(100, 0, "Theirs"), line(100, 20, "36"), line(110, 22, "12")]
    body, _ = lay_out_regions([*lines, line(0, 40, "7")], [Region("picture", 0, 0, 200, 60)], 1, 1)
    assert [piece.text for piece in body] == ["⟦chart⟧", "Ours; Theirs", "36; 12", "7"]


@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 12)), max_size=25, unique=True),
    st.lists(
        st.tuples(st.sampled_from(["text", "table", "picture", "margin"]), st.integers(0, 150))
    ),
    st.randoms(),
)
def test_no_word_is_lost_whatever_the_regions(places, boxes, chance):
    words = [chance.choice(["w{}x", "W{}x:", "7{}7"]).format(100 + n) for n in range(len(places))]
    lines = [line(15 * x, 9 * y, word) for (x, y), word in zip(places, words, strict=True)]
    regions = [
        Region(k, at, at / 2, at + 250, at + 60, (at, at + 30), (at + 90,)) for k, at in boxes
    ]
    body, margins = lay_out_regions(lines, regions, 1, 1)
    assert [word for word in words if word not in repr(body + margins)] == []


@pytest.mark.parametrize("first_name", ["", "Item"])
@pytest.mark.parametrize("labels", [["Rent"], ["Rent", "Power", ""]])
@pytest.mark.parametrize("seen", [(), (150, 280, 335)])
def test_centred_names_keep_the_figures_that_stand_flush_right_beside_them(
    first_name, labels, seen
):
    header, rows = [first_name, "2024", "2023", "2022"], [[x, "8", "17", "421"] for x in labels]
    lines = [line(x, 0, name) for x, name in zip((0, 200, 300, 400), header, strict=True) if name]
    for at, (label, *figures) in enumerate(rows, 1):
        lines += [line(0, 14 * at, label)] if label else []
        lines += [line(250 + 100 * x - 5 * len(t), 14 * at, t) for x, t in enumerate(figures)]
    (table,), _ = lay_out_regions(lines, [Region("table", 0, 0, 460, 60, (), seen)], 1, 1)
    assert (table.header, table.rows) == ([as_row(header)], list(map(as_row, rows)))


@pytest.mark.parametrize("label", ["", "Income:"])
def test_a_unit_below_the_years_belongs_to_none_of_them(label):
    rows = [["", "2024", "2023", "2022"], [label, "", "(In thousands)"], ["Rent", "1", "2", "3"]]
    (table,) = lay_out(grid(rows), 1)
    assert table.header == [" | 2024 | 2023 | 2022", "(In thousands)"]
    assert table.rows == [*filter(None, [label]), "Rent | 1 | 2 | 3"]


def ruled_table(lines, row_borders, column_borders):
    region = Region("table", 0, 0, 300, 200, row_borders, column_borders, is_ruled=True)
    (table,), _ = lay_out_regions(lines, [region], 1, 1)
    return table


def test_the_end_of_a_row_from_the_page_before_is_no_header():
    rows = [["", "in the lab."], ["Giving a", "Ask the head"], ["talk", "first."]]
    table = ruled_table(grid(rows), (13,), (90,))
    assert table.header == []
    assert table.rows == [" | in the lab.", "Giving a talk | Ask the head first."]


def test_a_drawn_line_parts_close_names_below_a_title():
    names = [line(0, 14, "No."), line(19, 14, "Kind of"), line(19, 28, "work")]
    lines = [line(0, 0, "Hours that count"), *names, line(0, 42, "7"), line(19, 42, "Teaching")]
    table = ruled_table(lines, (13, 41), (17,))
    assert (table.header, table.rows) == (
        ["Hours that count", "No. | Kind of work"],
        ["7 | Teaching"],
    )


def test_two_figures_in_a_ruled_cell_of_words_make_no_rows():
    words = ["Down to", "40%", "for five", "cycles, or", "70%", "for ten", "cycles"]
    rows = [["Test", "Level"], ["Dips", words[0]], *(["", text] for text in words[1:])]
    assert ruled_table(grid(rows), (13,), (90,)).rows == [f"Dips | {' '.join(words)}"]


def test_text_that_flows_around_a_chart_takes_none_of_its_labels():
    lines = [line(0, 0, "Sales rose in the north, and they fell in"), line(0, 14, "the south.")]
    lines += [line(170, 16, "North"), line(250, 16, "83")]
    regions = [Region("text", 0, 0, 300, 28), Region("picture", 160, 15, 300, 200)]
    body, _ = lay_out_regions(lines, regions, 1, 1)
    texts = ["Sales rose in the north, and they fell in the south.", "⟦picture⟧", "North; 83"]
    assert [piece.text for piece in body] == texts
