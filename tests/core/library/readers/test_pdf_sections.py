"""Text stands under its own heading, and figures under their own names."""

from pathlib import Path

import pymupdf
import pytest

from core.library.layout.regions import Region, dump_regions
from core.library.passage_splitter import split_into_passages
from core.library.readers import registry
from core.library.reading import ReadingOptions
from tests.core.library.readers.files import lines, pdf, read, scanned
from tests.core.library.readers.test_pdf import edited
from tests.core.library.readers.test_pdf_figures import (
    INSET,
    LATER,
    SECTION,
    TO_AND_FRO,
    headings_of,
    passages,
    prose,
    table,
)


def centred(x, y, text, font="helv"):
    return (x - pymupdf.get_text_length(text, font, 9) / 2, y, text, 9, font)


def row(y, label, *cells, font="helv"):
    return [(72, y, label, 9, font)] + [
        centred(200 + 80 * at, y, text, font) for at, text in enumerate(cells)
    ]


def test_a_title_inside_the_box_of_a_table_is_a_heading():
    page = [SECTION, (72, 110, LATER), (72, 150, "Sick days", 16, "hebo"), *table(72, 170)]
    regions = [("text", 72, 66, 450, 114), ("table", 72, 136, 220, 206)]
    assert headings_of("Alby", passages(page, regions=regions)) == ("Sick days",)


def test_footnote_marks_beside_figures_make_no_column():
    page = [*row(100, "Plan", "Shares", "Price"), *row(116, "First", "68,204", "10.49")]
    page += [(220, 116, "(1)", 9), (298, 116, "(2)", 9), *row(132, "Second", "7", "(1)")]
    assert lines("a.pdf", pdf(page))[1:] == ["First | 68,204 (1) | 10.49 (2)", "Second | 7 | (1)"]


def test_the_wrapped_names_of_groups_reach_their_columns_and_the_table_below():
    page = [centred(240, 90, "Gain on the"), centred(400, 90, "Loss on the")]
    page += [centred(240, 101, "swap"), centred(400, 101, "swap")]
    for top, year in ((114, "In 2024"), (160, "In 2023")):
        page += row(top, year, "Net", "Tax", "Net", "Tax", font="hebo")
        page += row(top + 14, "Bonds", "101", "202", "303", "404")
    regions = [("table", 72, 80, 460, 132), ("table", 72, 150, 460, 178)]
    (passage,) = passages(page, regions=regions)
    names = [f"{group} on the swap {name}" for group in ("Gain", "Loss") for name in ("Net", "Tax")]
    assert passage.text.splitlines()[::2] == [
        " | ".join([year, *names]) for year in ("In 2024", "In 2023")
    ]


def test_groups_that_stand_off_centre_reach_the_names_that_repeat_below_them():
    page = [centred(196, 100, "Actual"), centred(356, 100, "Target")]
    page += row(114, "Class", *["2024", "2023"] * 2, font="hebo")
    page += row(128, "Bonds", "101", "202", "303", "404")
    (passage,) = passages(page, regions=[("table", 72, 90, 460, 132)])
    assert passage.text.startswith("Class | Actual 2024 | Actual 2023 | Target 2024 | Target 2023")


@pytest.mark.parametrize(
    ("text", "size", "font", "is_heading"),
    [
        (
            "Most clerks work on holidays. Few of them say that they mind doing so.",
            12,
            "hebo",
            True,
        ),
        (
            "Most clerks work on holidays. Few of them say that they mind doing so.",
            11,
            "hebo",
            False,
        ),
        ("Thank you for coming. [Her statement follows]", 14, "helv", False),
        ("Number of days that are granted: 25", 11, "hebo", False),
    ],
)
def test_a_finding_in_large_bold_type_is_a_heading_but_no_speech_or_field(
    text, size, font, is_heading
):
    page = [SECTION, *prose(72, 110, "Cooks"), (72, 200, text, size, font)]
    found = passages([*page, *prose(72, 240, "Porters")])
    assert (text in headings_of("Porters", found)) == is_heading


def test_groups_keep_the_larger_groups_above_them():
    page = [centred(320, 88, "Price"), centred(560, 88, "Paid")]
    page += [centred(x, 100, name) for x, name in ((240, "Last"), (400, "This"), (560, "Year"))]
    page += row(114, "Term", *["High", "Low"] * 3, font="hebo")
    page += row(128, "First", *["101", "202"] * 3)
    page = [(x * 0.8, y, text, 7, "helv") for x, y, text, *_ in page]
    (passage,) = passages(page, regions=[("table", 50, 78, 520, 132)])
    groups = ("Price Last", "Price This", "Paid Year")
    names = [f"{group} {name}" for group in groups for name in ("High", "Low")]
    assert passage.text.splitlines()[0] == " | ".join(["Term", *names])


def test_the_same_word_above_two_names_is_no_group():
    page = [centred(280, 101, "New"), centred(520, 101, "New")]
    page += row(112, "Item", *["Before", "rules", "After"] * 2, font="hebo")
    page += row(128, "Sales", *["101", "202", "303"] * 2)
    page = [(x * 0.8, y, text, 7, "helv") for x, y, text, *_ in page]
    (passage,) = passages(page, regions=[("table", 50, 90, 520, 132)])
    assert passage.text.startswith("Item | Before | New rules | After | Before | New rules | After")


def test_the_first_line_of_a_label_stays_out_of_the_row_above():
    page = [*row(100, "Item", "Sum"), *row(114, "Currency", "23"), *row(128, "Cash flow")]
    page += row(139, "hedges", "5")
    (passage,) = passages(page, regions=[("table", 72, 90, 220, 143, (104, 131), (150,))])
    assert passage.text.splitlines()[1:] == ["Currency | 23", "Cash flow hedges | 5"]


def test_a_ruled_header_takes_in_neither_a_running_head_nor_a_tall_first_row():
    page = [(20, 80, "31", 9), (60, 80, "Manual", 9), *row(100, "", "Small", "Large", font="hebo")]
    page += [*row(116, "", "Matt", "Glossy"), *row(127, "Screen", "glass", "glass")]
    grid = ("table", 66, 88, 320, 132, (105,), (150, 240), True)
    found = passages([text for text in page if text[2]], regions=[("margin", 20, 70, 95, 83), grid])
    assert found[0].text.splitlines()[:2] == [
        "| Small | Large",
        "Screen | Matt glass | Glossy glass",
    ]


def test_a_picture_that_the_model_overlooks_makes_an_inset_too():
    def paste(document):
        picture = scanned(pdf([(10, 30, "Alby 12")], size=(100, 60)))
        document[0].insert_image((330, 130, 470, 210), stream=picture)

    page = [SECTION, *prose(72, 110, "Clerks"), *prose(72, 170, "Porters"), INSET[0]]
    Path("a.pdf").write_bytes(edited(pdf(page), paste))
    layouts = {1: dump_regions([Region(*region) for region in TO_AND_FRO[:4]])}
    found = split_into_passages(registry.read(Path("a.pdf"), ReadingOptions(), layouts))
    assert headings_of("Porters", found) == ("Holidays",)
    assert headings_of("⟦picture⟧", found) == ("Holidays", "Days by town")


def test_a_number_without_a_space_has_the_level_of_its_siblings():
    page = [(72, 80, "1.1Fitting", 14, "hebo"), *prose(72, 110, "Clerks")]
    found = passages([*page, (72, 200, "1.2 Cables", 14, "hebo"), (72, 230, LATER)])
    assert headings_of(LATER, found) == ("1.2 Cables",)


def test_a_warning_in_capitals_does_not_head_the_next_numbered_section():
    page = [(72, 80, "CAUTION", 11, "hebo"), *prose(72, 110, "Clerks")]
    found = passages([*page, (72, 200, "1.2 Cables", 11, "hebo"), (72, 230, LATER)])
    assert headings_of(LATER, found) == ("1.2 Cables",)


def test_a_bold_title_of_three_lines_is_a_heading():
    title = ["A quarter of our clerks work on", "holidays, and most of them are", "glad of it"]
    page = [(72, 200 + 14 * at, text, 11, "hebo") for at, text in enumerate(title)]
    found = passages([SECTION, *prose(72, 110, "Cooks"), *page, *prose(72, 260, "Porters")])
    assert headings_of("Porters", found)[-1] == " ".join(title)


def test_a_step_with_a_bold_number_is_no_heading():
    steps = [(72, 110, "1 Open the form.", 11, "hebo"), (72, 140, "2 Sign it and send it back.")]
    assert headings_of("Sign it", passages([SECTION, *steps])) == ("Holidays",)


def test_a_rating_above_the_title_of_a_page_belongs_to_that_title():
    pages = [
        [(400, 120, "Rated good", 14, "hebo"), (72, 160, title, 24), *prose(72, 200, "Clerks")]
        for title in ("Safety", "Care", "Meals")
    ]
    assert [passage.text.splitlines()[:2] for passage in passages(*pages)] == [
        [title, "Rated good"] for title in ("Safety", "Care", "Meals")
    ]


def test_a_clause_far_from_its_number_is_no_table():
    clause = f"{LATER} Nobody needs to ask for that, and Payroll is told"
    page = [(20, 100, "8.", 7), (70, 100, clause, 7), (70, 109, "at once.", 7)]
    assert lines("a.pdf", pdf(page)) == [f"8. {clause} at once."]


def test_an_icon_in_a_sentence_is_marked():
    def paste(document):
        icon = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8))
        icon.clear_with(0)
        document[0].insert_image((106, 286, 122, 302), pixmap=icon)

    data = edited(
        pdf([(72, 300, "Touch"), (126, 300, "to lock the screen of the monitor.")]), paste
    )
    assert lines("a.pdf", data) == ["Touch ⟦picture⟧ to lock the screen of the monitor."]
    assert read("a.pdf", data).provisional == [1]


def test_the_wide_spaces_in_the_hidden_text_of_a_scan_make_no_columns():
    words = [
        "Never",
        "use",
        "wax",
        "or",
        "bleach",
        "on",
        "the",
        "plastic",
        "parts",
        "of",
        "the",
        "door",
    ]

    def recognise(document):
        page, x = document[0], 40
        page.insert_image(page.rect, stream=scanned(pdf([(72, 72, "Care")])))
        for word in words:
            page.insert_text((x, 300), word, render_mode=3)
            x += pymupdf.get_text_length(word) + 14

    assert lines("a.pdf", edited(pdf([]), recognise))[0] == " ".join(words)
