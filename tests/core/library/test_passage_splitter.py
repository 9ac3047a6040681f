from hypothesis import given
from hypothesis import strategies as st

from core.library.passage_splitter import SCRAP, SIZE, split_into_passages
from core.library.reading import Cells, Heading, Paragraph, Reading, Table


def test_a_passage_is_located_by_its_page_or_its_headings():
    blocks = [Heading("Leave", 1), Heading("Sick", 2), Paragraph("Call."), Heading("Pay", 1)]
    assert [p.locator for p in split_into_passages(Reading(blocks))] == ["Leave > Sick", "Pay"]
    slides = Reading([Paragraph("One.", 1), Paragraph("Two.", 2)], unit="slide")
    assert [(p.page, p.locator) for p in split_into_passages(slides)] == [
        (1, "slide 1"),
        (2, "slide 2"),
    ]


def test_a_split_table_repeats_its_header_and_cuts_no_row():
    rows = [f"Trip {n} | {n * 7}" for n in range(400)]
    cells = Cells("Travel", "A", "B", list(range(2, 402)))
    passages = split_into_passages(Reading([Table(["Name | Cost"], rows, cells=cells)]))
    parts = [passage.text.splitlines() for passage in passages]
    assert len(parts) > 1 and {lines[0] for lines in parts} == {"Name | Cost"}
    assert [row for lines in parts for row in lines[1:]] == rows
    assert passages[0].locator == f"Travel!A2:B{len(parts[0])}"


@given(st.lists(st.tuples(st.text("ab .。\n", max_size=30), st.integers(1, 120)), max_size=6))
def test_no_text_is_lost_and_no_passage_is_huge(parts):
    texts = [text * times for text, times in parts]
    passages = split_into_passages(Reading([Paragraph(text) for text in texts]))
    assert "".join("".join(p.text for p in passages).split()) == "".join("".join(texts).split())
    assert all(len(p.text.replace("\n", "")) <= SIZE + 2 * SCRAP for p in passages)
    assert [p.ordinal for p in passages] == list(range(len(passages)))


def test_a_passage_with_no_page_or_heading_is_located_by_its_first_words():
    reading = Reading([Paragraph("x " * 490), Paragraph("Visitors park in bay 17 or 18. " * 9)])
    assert [p.locator for p in split_into_passages(reading)] == [
        "beginning",
        'from "Visitors park in bay 17"',
    ]
