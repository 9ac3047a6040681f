import pytest

from core.library.ocr.embedded import with_picture_text
from core.library.ocr.words import Word, dump
from core.library.reading import Paragraph
from tests.core.library.readers.files import lines, locator_of, read, sample, zipped
from tests.core.library.readers.pictures import (
    PROSE,
    deck_with,
    drawing,
    paragraph,
    part,
    png,
    word_with,
)


def test_a_word_file_marks_each_picture_where_it_stands_and_leaves_it_for_ocr():
    pictures = {"image2.png": png(), "image10.png": png(), "image1.png": png(size=(300, 100))}
    cells = f"<w:tc>{paragraph('Plan')}</w:tc><w:tc>{drawing('image10.png')}</w:tc>"
    body = paragraph(PROSE) + drawing("image2.png") + paragraph("Next.") + drawing("image1.png")
    data = word_with(pictures, f"{body}<w:tbl><w:tr>{cells}</w:tr></w:tbl>")
    assert lines("a.docx", data)[-6:-2] == [
        "⟦picture 1⟧",
        "Next.",
        "⟦picture 3⟧",
        "Plan | ⟦picture 2⟧",
    ]
    assert read("a.docx", data).scans == [1, 3, 2]


def test_icons_and_deleted_pictures_leave_no_mark():
    deleted = (
        drawing("old.png").replace("<w:r>", "<w:del><w:r>").replace("</w:r>", "</w:r></w:del>")
    )
    body = paragraph(PROSE) + drawing("icon.png") + deleted
    data = word_with({"icon.png": png(size=(64, 64)), "old.png": png()}, body)
    assert "⟦" not in "".join(lines("a.docx", data))
    assert not read("a.docx", data).scans


def test_a_drawing_that_cannot_be_read_is_marked_and_reported():
    reading = read("a.docx", word_with({"image1.emf": b"\x01\0\0\0"}))
    assert Paragraph("⟦picture⟧") in reading.blocks
    assert reading.problem == "has a drawing in a format that cannot be read, such as EMF"


@pytest.mark.parametrize("background", [False, True])
def test_a_deck_marks_a_picture_on_its_slide(background):
    reading = read("a.pptx", deck_with({"image1.png": png()}, background))
    assert (locator_of("⟦picture 1⟧", reading), reading.scans) == ("slide 2", [1])


@pytest.mark.parametrize(
    ("name", "end", "around"),
    [("policy.odt", "</office:text>", "<text:p>{}</text:p>"), ("review.odp", "</draw:page>", "{}")],
)
def test_opendocument_files_mark_their_pictures(name, end, around):
    frame = around.format('<draw:frame><draw:image xlink:href="Pictures/a.png"/></draw:frame>')
    content = part(sample(name), "content.xml").replace(end, frame + end, 1)
    data = zipped({"content.xml": content, "Pictures/a.png": png()}, sample(name))
    assert "⟦picture 1⟧" in lines(name, data)


def test_a_workbooks_pictures_stand_in_a_last_section():
    reading = read("a.xlsx", zipped({"xl/media/image1.png": png()}, sample("spend.xlsx")))
    assert (locator_of("⟦picture 1⟧", reading), reading.scans) == ("Pictures", [1])


def test_the_words_in_a_picture_follow_its_mark_and_say_where_they_come_from():
    reading = read("a.pptx", deck_with({"image1.png": png()}))
    words = dump([[Word("Quarantine", 0.1 + 0.1j, 0.4 + 0.1j, 0.03)]])
    blocks = with_picture_text(reading, {1: words})
    after = blocks[blocks.index(Paragraph("⟦picture 1⟧", 2)) + 1]
    assert after == Paragraph("Text in picture 1: Quarantine", 2)
