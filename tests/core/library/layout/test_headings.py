import pytest

from core.library.layout.headings import with_headings
from core.library.layout.lines import TextLine
from core.library.layout.pages import lay_out
from core.library.layout.paragraphs import Label
from core.library.reading import Heading, Paragraph, Table


def bold(text):
    return Label(text, 10, True, 1)


def headings(*pieces):
    return [block.text for block in with_headings([*pieces], 10) if isinstance(block, Heading)]


@pytest.mark.parametrize(
    ("text", "is_heading"),
    [
        ("Level 1 — Prices that are quoted for the same assets in an open market.", False),
        ("Item 9. Changes in and Disagreements With Accountants on the Accounts.", True),
        ("5. If a claim comes back.", True),
        ("(e) The Right of Appeal", True),
        ("(e) the tenant has paid, and", False),
        ("(in millions)", False),
    ],
)
def test_a_line_that_opens_in_bold_is_a_heading_only_if_it_reads_as_a_title(text, is_heading):
    assert headings(bold(text)) == ([text] if is_heading else [])


def test_a_numbered_heading_ends_at_the_next_clause_but_not_inside_a_list():
    clause = Paragraph("6. Unpaid Leave. Ask first.", 1)
    blocks = with_headings([bold("5. Pay"), Paragraph("5.1 Due Date. Monthly.", 1), clause], 10)
    assert blocks[2:] == [Heading("6. Unpaid Leave.", 1, 1), Paragraph("Ask first.", 1)]
    assert headings(bold("5. Pay"), Paragraph("1. Sign.", 1), clause) == ["5. Pay"]


def test_a_heading_that_a_tab_parts_from_its_number_is_no_table():
    row = [TextLine(0, 0, 35, 12, "Item 7.", 10, True), TextLine(90, 0, 150, 12, "Risks", 10, True)]
    assert headings(*lay_out(row, 1)) == ["Item 7. Risks"]


def test_a_bookmark_stands_above_the_text_that_opens_with_it():
    pieces = [Paragraph("Fitting: leave room.", 1), Table([], ["Levelling | it"], 1)]
    marks = [Heading("fitting", 1, 1), Heading("levelling it", 1, 1)]
    assert with_headings(pieces, 10, marks) == [marks[0], pieces[0], marks[1], pieces[1]]
