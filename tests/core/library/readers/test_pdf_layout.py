import pymupdf
import pytest

from core.library.layout.lines import TextLine
from core.library.layout.pages import lay_out_regions
from core.library.layout.regions import Region, dump_regions, load_regions, share_out
from core.library.passage_splitter import split_into_passages
from core.library.readers import registry
from core.library.readers.pdf.glyphs import oriented_lines
from core.library.readers.pdf.layout_model import analyse
from core.library.readers.pdf.right_to_left import in_reading_order
from core.library.reading import Heading, Paragraph, Reading, ReadingOptions, Table
from tests.core.library.readers.files import lines, pdf, read, scanned
from tests.core.library.readers.test_pdf import edited

SENTENCE = "Staff who work on a public holiday earn a day of rest, which they take"
BODY = [(72, 300, SENTENCE), (72, 314, "within eight weeks."), (72, 350, "Payroll is told.")]


def cells(rows, font="helv", top=100):
    return [
        (76 + 110 * x, top + 20 * y, text, 11, font)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]


@pytest.mark.parametrize("turn", [0, 90])
def test_the_second_pass_follows_ruled_lines_and_finds_a_pasted_scan(turn, tmp_path):
    rows = [["Role", "Duty"], ["Head of", "Signs"], ["Finance", "Budgets"], ["Clerk", "Files"]]
    rows += [["Porter", "Locks"]]

    def draw(document):
        page = document[0]
        for y in (86, 106, 146, 166, 186):
            page.draw_line((72, y), (292, y))
        for x in (72, 182, 292):
            page.draw_line((x, 86), (x, 186))
        receipt = scanned(pdf([(10, 30, "Soup 4 euros")], size=(100, 60)))
        page.insert_image((72, 400, 372, 580), stream=receipt)
        page.set_rotation(turn)

    file = tmp_path / "a.pdf"
    file.write_bytes(edited(pdf([*cells(rows), *BODY]), draw))
    assert registry.read(file, ReadingOptions()).provisional == [1]
    regions = analyse(file, 1)
    reading = registry.read(file, ReadingOptions(), {1: regions})
    (table,) = [block for block in reading.blocks if isinstance(block, Table)]
    assert table.rows == ["Head of Finance | Signs Budgets", "Clerk | Files", "Porter | Locks"]
    assert [region.kind for region in load_regions(regions)].count("scan") == 1
    assert (reading.scans, reading.provisional) == ([1], [])
    text = split_into_passages(reading)[-1].text
    assert "⟦picture⟧" in text and "has not been read" in text


@pytest.mark.parametrize("value", ["12", "Open"])
def test_a_table_keeps_its_header_on_the_next_page(value):
    first = [*cells([["Town", "Limit"]], "hebo"), *cells([["Alby", value]], top=120)]
    reading = read("a.pdf", pdf(first, cells([["Elton", value], ["Fenby", value]])))
    assert reading.blocks[1] == Table(["Town | Limit"], [f"Elton | {value}", f"Fenby | {value}"], 2)


@pytest.mark.parametrize("degrees", [0, 30, 45])
def test_a_watermark_stands_once_and_apart(degrees):
    def stamp(document):
        for page in document:
            at = pymupdf.Point(100, 322)
            page.insert_text(at, "SPECIMEN", fontsize=50, morph=(at, pymupdf.Matrix(degrees)))

    page = [f"{SENTENCE} within eight weeks.", "Payroll is told."]
    assert lines("a.pdf", edited(pdf(BODY, BODY), stamp)) == [*page, "SPECIMEN", *page]


def test_a_running_head_stands_once_but_numbers_that_differ_stay():
    pages = [
        [(72, 40, "Staff handbook"), (400, 40, f"Invoice {7000 + n}"), *BODY, (300, 810, str(n))]
        for n in (1, 2, 3)
    ]
    found = [line for line in lines("a.pdf", pdf(*pages)) if len(line) < 15]
    assert found == ["Staff handbook", "Invoice 7001", "Invoice 7002", "Invoice 7003"]


def test_a_heading_ends_where_its_section_does():
    contents = cells([["Risks", "2"], ["Accounts", "3"], ["Notes", "4"], ["Index", "4"]])
    pages = [
        [(72, 72, "Contents", 18), *contents],
        BODY,
        [(72, 200, "OTHER RISKS", 11, "hebo"), *BODY],
        [(72, 200, "Balance sheet", 11, "hebo"), *BODY],
    ]
    passages = split_into_passages(read("a.pdf", pdf(*pages)))
    assert [p.headings for p in passages] == [
        ("Contents",),
        (),
        ("OTHER RISKS",),
        ("Balance sheet",),
    ]


@pytest.mark.parametrize(
    ("shown", "leftwards", "meant"),
    [
        ("םוי 25 שי", True, "יש 25 יום"),
        ("דע Orbit Two בל", True, "לב Orbit Two עד"),
        ("see םוי שי now", False, "see יש יום now"),
        ("םוי 1,250.50% שי", True, "יש 1,250.50% יום"),
    ],
)
def test_right_to_left_lines_keep_their_order_around_numbers(shown, leftwards, meant):
    glyphs = [{"c": letter, "bbox": (at, 0, at + 1, 1)} for at, letter in enumerate(shown)]
    for drawn in (glyphs, glyphs[::-1]):
        assert "".join(glyph["c"] for glyph in in_reading_order(drawn, leftwards)) == meant


def test_a_date_from_the_properties_is_not_stated():
    def date(document):
        document.set_metadata({"creationDate": "D:20200102"})

    made = read("a.pdf", edited(pdf(BODY), date))
    stated = read("a.pdf", edited(pdf([(72, 200, "3 May 2015"), *BODY]), date))
    assert [(r.date.year, r.date_is_stated) for r in (made, stated)] == [
        (2020, False),
        (2015, True),
    ]


def test_hard_wrapped_markdown_is_joined_however_ragged():
    source = "Send the form to\nthe\nDepartment of Works.\n\n**Owner:** Ann\n**Due:** May"
    assert lines("a.md", source.encode()) == [
        "Send the form to the Department of Works.",
        "**Owner:** Ann",
        "**Due:** May",
    ]


def test_a_title_above_a_long_line_of_markdown_keeps_its_own_line():
    assert lines("a.md", f"Holidays\n{SENTENCE * 2}".encode()) == ["Holidays", SENTENCE * 2]


def test_a_merged_cell_names_each_of_its_rows(tmp_path):
    rows = [["Town", "Day"], ["", "Mon"], ["Alby", "Tue"], ["", "Wed"], ["Elton", "Thu"]]

    def draw(document):
        for y in range(86, 187, 20):
            document[0].draw_line((182 if y in (126, 146) else 72, y), (292, y))
        for x in (72, 182, 292):
            document[0].draw_line((x, 86), (x, 186))

    file = tmp_path / "a.pdf"
    file.write_bytes(edited(pdf([*cells(rows), *BODY]), draw))
    table = registry.read(file, ReadingOptions(), {1: analyse(file, 1)}).blocks[0]
    assert table.rows == ["Alby | Mon", "Alby | Tue", "Alby | Wed", "Elton | Thu"]


@pytest.mark.parametrize(("right_top", "order"), [(150, "ACBD"), (130, "ABCD")])
def test_columns_are_read_one_by_one_unless_their_parts_form_rows(right_top, order):
    places = {"A": (72, 100), "B": (320, 100), "C": (72, 130), "D": (320, right_top)}
    regions = [Region("text", x, y, x + 200, y + 12) for x, y in places.values()]
    texts = [TextLine(x, y, x + 200, y + 12, name, 11) for name, (x, y) in places.items()]
    assert "".join(held[0].text for _, held in share_out(texts, regions)) == order


def test_a_footnote_mark_and_the_number_of_a_paragraph_are_no_cells():
    table = [*cells([["Site", "Area"], ["Other", "12"], ["Total", "40"]]), (104, 116, "(2)", 7)]
    found = lines("a.pdf", pdf([*table, (72, 300, f"2.      {SENTENCE}"), BODY[1]]))
    assert {"Other (2) | 12", f"2. {SENTENCE} within eight weeks."} <= set(found)


@pytest.mark.parametrize("is_hidden", [True, False])
def test_a_scan_with_a_text_layer_says_that_it_is_one(is_hidden):
    def draw(document):
        page = document[0]
        page.insert_image(page.rect, stream=scanned(pdf([], size=(60, 84))))
        page.insert_text((72, 300), SENTENCE, render_mode=3 if is_hidden else 0)

    reading = read("a.pdf", edited(pdf([]), draw))
    [passage] = split_into_passages(reading)
    assert ("this page is a scan" in passage.text) == bool(reading.caveat) == is_hidden
    assert reading.problem is None


def test_drawn_charts_are_marked_below_their_titles_but_banners_logos_and_frames_are_not(tmp_path):
    def draw(document):
        bars, curve, plain = document
        for at, height in enumerate((40, 90, 60, 120)):
            bars.draw_rect((80 + 50 * at, 260 - height, 110 + 50 * at, 260), fill=(0, 0, 1))
        curve.draw_polyline([(80, 260), (140, 150), (200, 220), (280, 130)])
        image = scanned(pdf([], size=(60, 60)))
        for box in [(0, 130, 595, 180), (450, 10, 560, 110)]:
            plain.insert_image(box, stream=image, keep_proportion=False)
        plain.draw_rect((60, 280, 500, 380), radius=0.05)
        for at, width in enumerate((300, 220, 260, 120, 200)):
            plain.draw_rect((72, 500 + 14 * at, 72 + width, 514 + 14 * at), fill=(1, 1, 0))

    file = tmp_path / "a.pdf"
    page = [(72, 110, "Orders by month"), *BODY]
    file.write_bytes(edited(pdf(page, page, page), draw))
    layouts = {1: dump_regions([Region("text", 0, 0, 595, 842)])}
    passages = split_into_passages(registry.read(file, ReadingOptions(), layouts))
    assert [p.text.startswith("Orders by month\n⟦picture⟧") for p in passages[:2]] == [True, True]
    assert "⟦" not in passages[2].text


def test_no_heading_reaches_into_an_annex_and_a_slight_one_covers_few_pages():
    pages = [[*BODY, (300, 810, str(number))] for number in (*range(1, 9), 1, 2, 3)]
    pages[0] += [(72, 150, "Signatures", 18), (72, 200, "Witnesses", 11, "hebo")]
    headings = [p.headings for p in split_into_passages(read("a.pdf", pdf(*pages)))]
    assert headings == [("Signatures", "Witnesses")] * 6 + [("Signatures",)] * 2 + [()] * 3


def test_a_table_keeps_its_own_heading_and_its_lead_in_however_long_or_far():
    lead_in = "Rates were agreed in spring. " * 30 + "They are as follows:"
    blocks = [Heading("Rates", 1, 1), Paragraph(lead_in, 1), Table(["A | B"], ["1 | 2"], 1)]
    blocks += [Heading("Fees", 1, 1), Paragraph("Fees rose. In euros, they are:", 1)]
    blocks += [Table(["C | D"], ["3 | 4"], 2), Heading("Fines", 1, 2), Paragraph("None.", 2)]
    assert [(p.headings, p.text) for p in split_into_passages(Reading(blocks))] == [
        (("Rates",), f"Rates\n{lead_in}\nA | B\n1 | 2"),
        (("Fees",), "Fees\nFees rose. In euros, they are:"),
        (("Fees", "In euros, they are:"), "C | D\n3 | 4"),
        (("Fines",), "Fines\nNone."),
    ]


@pytest.mark.parametrize(("size", "later"), [((960, 540), ()), ((842, 595), ("Holidays",))])
def test_the_heading_of_a_slide_ends_with_it(size, later):
    reading = read("a.pdf", pdf([(72, 100, "Holidays", 24, "hebo"), *BODY], BODY, size=size))
    assert [p.headings for p in split_into_passages(reading)] == [("Holidays",), later]


def test_pages_without_a_number_take_it_from_their_neighbours():
    def page(number):
        return [*BODY, (72, 800, "Issue B", 14, "helv"), (500, 800, str(number), 14, "helv")]

    reading = read("a.pdf", pdf(BODY, BODY, page(2), page(3), BODY, page(5), BODY))
    assert reading.printed_numbers == {2: "1", 3: "2", 4: "3", 5: "4", 6: "5"}


def test_words_in_tight_type_stay_apart():
    def write(document):
        left = 72
        for letter in "Our findings":
            if letter != " ":
                document[0].insert_text((left, 100), letter, fontsize=20)
            left += 3.4 if letter == " " else pymupdf.get_text_length(letter, fontsize=20) - 0.8

    with pymupdf.open(stream=edited(pdf([]), write)) as document:
        text = document[0].get_textpage()
        assert text.extractText().strip() == "Ourfindings"
        assert oriented_lines(text)[0][0].text == "Our findings"


def test_a_label_below_its_icon_comes_before_the_paragraph_beside_it():
    boxes = {
        "Keep it dry.": (150, 70, 540, 100),
        "WARNING": (65, 102, 135, 112),
        "Note this:": (150, 135, 300, 145),
        "Leave room.": (150, 150, 540, 220),
        "CAUTION": (65, 190, 135, 200),
        "Cleaning": (65, 224, 135, 234),
        "Use a cloth.": (150, 224, 540, 260),
        "It is heavy.": (150, 300, 540, 310),
        "NOTE": (65, 328, 135, 338),
        "Lift it.": (150, 370, 540, 380),
        "REPAIRS": (65, 400, 135, 410),
        "Call us.": (150, 416, 540, 426),
    }
    found = [TextLine(*box, text, 10) for text, box in boxes.items()]
    parts = share_out(found, [Region("text", *box) for box in boxes.values()])
    assert " ".join(held[0].text for _, held in parts) == (
        "WARNING Keep it dry. CAUTION Note this: Leave room. Cleaning Use a cloth. "
        "NOTE It is heavy. Lift it. REPAIRS Call us."
    )


def test_the_wrapped_label_of_a_merged_cell_stays_whole_and_a_bullet_makes_no_column():
    found = [
        TextLine(left, top, left + 6 * len(text), top + 12, text, 10)
        for left, top, text in [
            (76, 100, "Goal"),
            (186, 100, "Step"),
            (76, 122, "Keep more"),
            (76, 134, "of our staff"),
            (76, 146, "for longer"),
            (186, 122, "•"),
            (204, 122, "Pay more"),
            (186, 146, "Ask why"),
        ]
    ]
    merged = (Region("text", 72, 118, 182, 164),)
    grid = Region("table", 72, 96, 292, 164, (118, 141), (182,), True, merged)
    (table,), _ = lay_out_regions(found, [grid], 1, 1000)
    label = "Keep more of our staff for longer"
    assert table.rows[-2:] == [f"{label} | • Pay more", f"{label} | Ask why"]


def test_the_longest_item_of_a_list_does_not_swallow_the_next():
    items = ["Hiring", "Quality of the agreements that we reach", "Costs", "Training", "Travel"]
    assert lines("a.pdf", pdf([(72, 100 + 14 * n, item) for n, item in enumerate(items)])) == items


def test_a_date_of_release_is_the_documents_own():
    reading = read("a.pdf", pdf([(72, 100, "FOR RELEASE MARCH 3, 2021"), *BODY]))
    assert (str(reading.date), reading.date_is_stated) == ("2021-03-03", True)
