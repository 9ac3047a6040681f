import datetime

import pymupdf
import pytest

from core.library.reading import Heading, Table
from tests.core.library.readers.files import lines, locator_of, pdf, read, scanned, with_scan

PROSE = (
    "Staff who travel for work may claim the cost of a standard ticket, if they book it at least "
    "two weeks before they leave. Meals are covered up to the daily rate, and anything above that "
    "needs the approval of a manager, who answers within three working days."
)
TABLE = [
    *[(72, 100, "(in millions)"), (300, 100, "2023"), (400, 100, "2024")],
    *[(72, 115, "Revenue"), (280, 115, "$"), (300, 115, "1,577"), (400, 115, "1,802")],
    *[(72, 130, "Grants"), (400, 130, "12")],
    *[(72, 145, "Costs"), (300, 145, "(940)"), (400, 145, "(998)")],
]


def edited(data, edit):
    with pymupdf.open(stream=data) as document:
        edit(document)
        return document.tobytes()


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_cells_form_rows_under_their_header(turn):
    rows = ["Revenue | $1,577 | 1,802", "Grants |  | 12", "Costs | (940) | (998)"]
    assert read("a.pdf", pdf(TABLE, turn=turn)).blocks == [
        Table(["(in millions) | 2023 | 2024"], rows, page=1)
    ]


def test_a_table_that_is_drawn_sideways_has_the_same_rows():
    def draw(document):
        for x, y, text in TABLE:
            document[0].insert_text((y, 800 - x), text, rotate=90)

    assert lines("a.pdf", edited(pdf([]), draw)) == lines("a.pdf", pdf(TABLE))


def test_columns_are_read_one_after_the_other():
    second = PROSE.replace("Staff", "Guests")

    def draw(document):
        document[0].insert_textbox((72, 72, 280, 400), PROSE)
        document[0].insert_textbox((310, 72, 520, 400), second)

    assert lines("a.pdf", edited(pdf([]), draw)) == [PROSE, second]


def test_stretched_spaces_do_not_make_a_table():
    page = [
        (72, 100, "Staff who travel for work may claim the cost", 11, "cour"),
        (72, 113, "of a ticket.", 11, "cour"),
        (72 + 6.6 * 15, 113, "Meals are covered up to a set", 11, "cour"),
        (72, 126, "daily rate, which the manager sets each year", 11, "cour"),
    ]
    assert lines("a.pdf", pdf(page)) == [
        "Staff who travel for work may claim the cost of a ticket. Meals are covered up to a set "
        "daily rate, which the manager sets each year"
    ]


def test_a_footnote_mark_does_not_become_a_digit():
    end = 72 + pymupdf.get_text_length("Members: 83,190")
    assert lines("a.pdf", pdf([(72, 100, "Members: 83,190"), (end, 96, "2", 7)])) == [
        "Members: 83,190²"
    ]


def test_large_and_bold_lines_are_headings_and_give_title_and_date():
    body = (72, 170, "Meals are covered up to the daily rate.")
    page = [
        (72, 72, "Travel policy", 20),
        (72, 110, "1 March 2024"),
        (72, 150, "Meals", 11, "hebo"),
    ]
    reading = read("a.pdf", pdf([*page, body], [(72, 72, "Taxis need approval in advance.")]))
    headings = [block for block in reading.blocks if isinstance(block, Heading)]
    assert headings == [Heading("Travel policy", 1, 1), Heading("Meals", 2, 1)]
    assert (reading.title, reading.date) == ("Travel policy", datetime.date(2024, 3, 1))
    assert locator_of("Taxis", reading) == "page 2"


def test_bookmarks_are_headings_and_a_stale_title_is_ignored():
    def mark(document):
        document.set_toc([[1, "Meals", 1]])
        document.set_metadata({"title": "Quarterly template"})

    reading = read("a.pdf", edited(pdf([(72, 72, "Lunch is covered.")]), mark))
    assert (reading.blocks[0], reading.title) == (Heading("Meals", 1, 1), "")


def test_form_fields_and_comments_are_kept():
    def fill(document):
        page, field = document[0], pymupdf.Widget()
        field.field_type, field.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.Rect(72, 90, 200, 110)
        field.field_name, field.field_value = "City", "Lyon"
        page.add_widget(field)
        page.add_text_annot((300, 300), "Check this")

    assert lines("a.pdf", edited(pdf([(72, 72, "Claim")]), fill))[-2:] == [
        "City: Lyon",
        "Comment: Check this",
    ]


def test_only_pages_that_are_pictures_are_left_for_ocr():
    typed = pdf([(20, 40, "Typed")], [], size=(200, 100))
    assert read("a.pdf", with_scan(typed, scanned(typed))).scans == [3]


def test_printed_numbers_come_from_labels_or_from_the_foot():
    def label(document):
        document.set_page_labels(
            [{"startpage": 0, "style": "r"}, {"startpage": 1, "style": "D", "firstpagenum": 2}]
        )

    pages = [[(72, 200, PROSE[:60]), (72, 810, f"Handbook, page {n}")] for n in (15, 16, 17)]
    reading = read("a.pdf", edited(pdf([(72, 200, "Cover")], *pages), label))
    assert reading.printed_numbers == {1: "i", 2: "15", 3: "16", 4: "17"}


def test_a_hyphen_that_its_font_calls_soft_is_dropped_only_where_a_line_breaks():
    def write(document):
        page = document[0]
        page.insert_text((72, 100), "See pages 10-12 of the hand-\nbook.")
        ((font, *_),) = page.get_fonts()
        names = document.get_new_xref()
        document.update_object(names, "<<>>")
        ranges = b"1 begincodespacerange <00> <ff> endcodespacerange "
        document.update_stream(names, ranges + b"1 beginbfchar <2d> <00ad> endbfchar")
        document.xref_set_key(font, "ToUnicode", f"{names} 0 R")

    assert lines("a.pdf", edited(pdf([]), write)) == ["See pages 10-12 of the handbook."]


def test_a_title_that_is_a_picture_for_each_word_is_left_to_the_second_pass_as_one():
    def draw(document):
        word = scanned(pdf([], size=(60, 20)))
        for top in (200, 246, 292):
            for left in (72, 212):
                box = (left, top, left + 150, top + 45)
                document[0].insert_image(box, stream=word, keep_proportion=False)

    text = [(72, 500, "This report was written for the board in the spring of last year.")]
    assert read("a.pdf", edited(pdf(text), draw)).provisional == [1]
