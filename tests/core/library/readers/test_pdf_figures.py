"""Titles, notes and captions stay with their tables and charts, and out of the running text."""

from pathlib import Path

import pytest

from core.library.layout.regions import Region, dump_regions
from core.library.passage_splitter import split_into_passages
from core.library.readers import registry
from core.library.reading import ReadingOptions
from tests.core.library.readers.files import lines, pdf
from tests.core.library.readers.test_pdf import edited

SECTION = (72, 80, "Holidays", 16, "hebo")
ROWS = [["Town", "Days"], ["Alby", "12"], ["Elton", "14"]]
LATER = "Days that are left over at the end of the year are paid out in January."


def table(left, top):
    return [
        (left + 110 * x, top + 16 * y, text, 9)
        for y, row in enumerate(ROWS)
        for x, text in enumerate(row)
    ]


def prose(left, top, first):
    texts = [f"{first} who work on a public holiday earn", "a day of rest, which they have to take"]
    texts += ["within the eight weeks that follow it."]
    return [(left, top + 14 * at, text) for at, text in enumerate(texts)]


def passages(*pages, regions=()):
    """`regions` are what the second pass saw on the first page."""
    Path("a.pdf").write_bytes(pdf(*pages))
    layouts = {1: dump_regions([Region(*region) for region in regions])} if regions else None
    return split_into_passages(registry.read(Path("a.pdf"), ReadingOptions(), layouts))


def headings_of(words, found):
    return next(passage.headings for passage in found if words in passage.text)


INSET = [(330, 110, "Days by town", 13, "hebo"), *table(330, 170), (330, 225, "Our survey.", 8)]
TO_AND_FRO = [
    ("text", 72, 66, 150, 84),
    ("text", 72, 100, 290, 142),
    ("text", 330, 98, 430, 114),
    ("text", 72, 160, 290, 202),
    ("table", 330, 160, 470, 206),
    ("text", 330, 216, 400, 228),
]


def test_the_title_of_an_inset_heads_neither_the_text_beside_it_nor_the_next_page():
    page = [SECTION, *prose(72, 110, "Clerks"), *prose(72, 170, "Porters"), *INSET]
    found = passages(page, [(72, 300, LATER)], regions=TO_AND_FRO)
    assert [passage.headings for passage in found] == [
        ("Holidays",),
        ("Holidays", "Days by town"),
        ("Holidays",),
    ]
    assert found[1].text == "Days by town\nTown | Days\nAlby | 12\nElton | 14\nOur survey."


def test_a_heading_above_a_table_in_a_second_column_of_text_begins_a_section():
    page = [SECTION, *prose(72, 110, "Clerks"), *prose(72, 170, "Porters"), *INSET]
    regions = [*TO_AND_FRO, ("text", 330, 250, 550, 292)]
    found = passages([*page, *prose(330, 260, "Cooks")], regions=regions)
    assert headings_of("Cooks", found)[-1] == "Days by town"


def test_a_paragraph_that_flows_around_an_inset_stays_whole():
    wide = "the office is shut between Christmas and the New Year, when nobody needs to ask at all."
    texts = [
        "Porters ask their own manager, or else they ask",
        "Payroll, at least a week before they leave, unless",
    ]
    flowing = [(72, 212, texts[0]), (72, 226, texts[1]), (72, 240, wide)]
    page = [SECTION, *prose(72, 110, "Clerks"), *prose(72, 168, "Cooks"), *flowing, *INSET]
    found = passages(page, regions=[*TO_AND_FRO, ("text", 72, 203, 520, 244)])
    assert " ".join([*texts, wide]) in found[0].text


@pytest.mark.parametrize(
    ("above", "title", "later"),
    [
        ("The days that each town gives are as follows:", "Days by town", "Holidays"),
        ("Each town gives its own number of days.", "Table 2", "Holidays"),
        ("Each town gives its own number of days.", "Days by town", "Days by town"),
    ],
)
def test_a_section_goes_on_after_a_table_whose_title_is_introduced_or_numbered(above, title, later):
    note = (72, 235, "(1) Half days count as whole ones.", 8)
    page = [SECTION, (72, 110, above), (72, 140, title, 11, "hebo"), *table(72, 170), note]
    found = passages([*page, (72, 280, LATER)])
    assert headings_of("Alby", found) == headings_of("Half days", found)
    assert headings_of("Alby", found)[:2] == ("Holidays", title)
    assert headings_of(LATER, found)[-1] == later


def test_a_numbered_caption_below_its_picture_is_no_heading():
    found = passages([SECTION, (72, 300, "Figure 3 The canteen", 11, "hebo"), (72, 340, LATER)])
    assert [passage.headings for passage in found] == [("Holidays",)]


def test_the_title_of_a_chart_that_ends_a_page_does_not_head_the_next():
    labels = [(100 + 90 * at, 300 + 40 * at, str(7 + at)) for at in range(3)]
    regions = [("text", 72, 66, 150, 84), ("picture", 72, 200, 400, 500)]
    found = passages([SECTION, *labels], [(72, 300, LATER)], regions=regions)
    assert [passage.headings for passage in found] == [("Holidays",), ()]


@pytest.mark.parametrize(
    ("below", "later"), [("Source: our survey", ()), ("The beach", ("Holidays",))]
)
def test_a_picture_that_ends_a_page_is_taken_for_a_chart_only_if_it_has_a_note(below, later):
    regions = [("text", 72, 66, 150, 84), ("picture", 72, 200, 400, 500)]
    found = passages([SECTION, (72, 530, below)], [(72, 300, LATER)], regions=regions)
    assert headings_of(LATER, found) == later


def test_a_caption_that_the_model_reads_last_stays_in_its_section():
    page = [SECTION, *prose(72, 110, "Clerks"), (400, 138, "The beach")]
    page += [(72, 200, "Pay", 16, "hebo"), (72, 230, LATER)]
    boxes = [(72, 66, 150, 84), (72, 100, 290, 142), (72, 186, 110, 204), (72, 220, 450, 234)]
    found = passages(page, regions=[("text", *box) for box in (*boxes, (400, 128, 460, 142))])
    assert headings_of("The beach", found) == ("Holidays",)


def test_large_names_above_two_cells_make_a_table():
    page = [(72, 100, "Activity", 18), (300, 100, "Rule", 18)]
    page += [(72, 125, "Care for people who need"), (72, 139, "nursing")]
    page += [(300, 125, "Rule 17 on good"), (300, 139, "governance")]
    boxes = [(72, 86, 135, 104), (300, 86, 340, 104), (72, 115, 400, 143)]
    (passage,) = passages(page, regions=[("text", *box) for box in boxes])
    row = "Care for people who need nursing | Rule 17 on good governance"
    assert passage.text == f"Activity | Rule\n{row}"


def test_the_upper_line_of_a_name_joins_it_above_a_row_of_units():
    names = [(198, 100, "Too"), (298, 100, "Not"), (192, 112, "tough"), (293, 112, "really")]
    page = [(*name, 11, "hebo") for name in (*names, (400, 112, "Else"))]
    page += [(x, 126, "%") for x in (203, 303, 405)]
    page += [(72, 142, "All"), (202, 142, "12"), (302, 142, "58"), (404, 142, "30")]
    assert lines("a.pdf", pdf(page))[0] == "| Too tough % | Not really % | Else %"


@pytest.mark.parametrize(
    ("centre", "header"),
    [
        (200, ["Year | Currency Gain | Loss | Rest"]),
        (300, ["Currency", "Year | Gain | Loss | Rest"]),
    ],
)
def test_a_lone_centred_word_joins_a_name_only_where_it_cannot_span_others(centre, header):
    rows = [["Year", "Gain", "Loss", "Rest"], ["First", "1", "2", "3"]]
    page = [(centre - 23, 100, "Currency")]
    for y, row in zip((112, 128), rows, strict=True):
        page += [(x - 11, y, text) for x, text in zip((83, 200, 300, 400), row, strict=True)]
    (passage,) = passages(page, regions=[("table", 72, 90, 420, 132)])
    assert passage.text.splitlines()[:-1] == header


@pytest.mark.parametrize("has_bar", [True, False])
def test_a_fraction_is_written_on_one_line(has_bar):
    def draw(document):
        if has_bar:
            document[0].draw_line((110, 200), (210, 200))

    page = [(72, 204, "Rate ="), (135, 196, "days taken"), (142, 212, "workers")]
    found = lines("a.pdf", edited(pdf(page), draw))
    assert (found == ["Rate = (days taken) / workers"]) == has_bar


def test_a_bullet_whose_text_ends_in_a_figure_is_no_cell():
    def write(document):
        document[0].insert_htmlbox((72, 100, 90, 120), "•")
        document[0].insert_htmlbox((112, 100, 400, 120), "Pictures wider than 16:9")

    assert lines("a.pdf", edited(pdf([]), write)) == ["• Pictures wider than 16:9"]
