import io
from zipfile import ZipFile

import pytest

from core.library.reading import CUT_SHORT
from tests.core.library.readers.files import lines, locator_of, read, sample, zipped

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
documents = pytest.mark.parametrize("name", [f"policy.{e}" for e in ("docx", "doc", "rtf", "odt")])
decks = pytest.mark.parametrize("name", ["review.pptx", "review.ppt", "review.odp"])


def docx(body):
    document = f"<w:document {WORD} {MATH}><w:body>{body}</w:body></w:document>"
    return zipped({"word/document.xml": document}, sample("policy.docx"))


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def cell(text):
    return f"<w:tc><w:p>{run(text)}</w:p></w:tc>"


@documents
def test_a_document_reads_as_it_is_seen(name):
    found = [line.replace(" by Editor", "") for line in lines(name, sample(name))]
    notes = [line for line in found if line.startswith(("Footnote", "Comment"))]
    assert notes == ["Footnote: Photos are accepted.", "Comment: Ask about night trains."]
    assert [line for line in found if line not in notes] == [
        *("Internal use only", "Owned by Finance", "Travel policy"),
        *("The limit is 45 euros.", "Keep receipts.", "Book early."),
        *("Café, Łódź, Москва, 東京 🚆", "Up to 10³ km by ~~plane~~ train."),
        *("Use the claim form.", "Link: claim form <https://example.com/claims>"),
        "Taxis need approval.",
        *("Article 1 Steps", "1. Ask first", "2. Book the trip", "a) Train", "b) Hotel"),
        *("After the trip:", "3. Claim the cost"),
        *("Article 2 Rates", "7. Nights", "7.1 Breakfast is included"),
        *("Country | City | Rate", "France | Paris | 180", "France | Lyon | 120", "The end."),
    ]


@documents
def test_headings_give_the_title_and_the_locators(name):
    reading = read(name, sample(name))
    assert reading.title == "Travel policy"
    assert locator_of("Lyon", reading) == "Travel policy > Article 2 Rates"


@pytest.mark.parametrize("name", ["policy.docx", "policy.rtf", "policy.odt"])
def test_a_footnote_follows_its_paragraph(name):
    found = lines(name, sample(name))
    assert found[found.index("Keep receipts.") + 1] == "Footnote: Photos are accepted."


@decks
def test_slides_keep_their_numbers_past_an_empty_one(name):
    reading = read(name, sample(name))
    assert (reading.title, reading.pages) == ("Yearly review", 4)
    assert locator_of("Speaker notes: Thank the team.", reading) == "slide 1"
    assert locator_of("Region | Sales\nNorth | 310", reading) == "slide 3"
    assert locator_of("Grouped remark", reading) == "slide 3"
    assert locator_of("Spare figures\n(hidden slide)", reading) == "slide 4"


def test_text_on_the_master_is_not_one_more_slide():
    part, deck = "ppt/slideMasters/slideMaster1.xml", sample("review.pptx")
    shape = (
        '<p:sp><p:nvSpPr><p:cNvPr id="99" name=""/><p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr/>'
        "<p:txBody><a:p><a:r><a:t>Confidential</a:t></a:r></a:p></p:txBody></p:sp></p:spTree>"
    )
    master = ZipFile(io.BytesIO(deck)).read(part).decode().replace("</p:spTree>", shape)
    reading = read("a.pptx", zipped({part: master}, deck))
    assert (reading.pages, locator_of("Confidential", reading)) == (4, "slide 1")


@pytest.mark.parametrize("name", ["review.pptx", "review.odp"])
def test_a_comment_stays_on_its_slide(name):
    assert locator_of("Comment by Editor: Check the figure.", read(name, sample(name))) == "slide 1"


@pytest.mark.parametrize(
    ("inside", "seen"),
    [
        (run("day") + "<w:r><w:noBreakHyphen/></w:r>" + run("trip"), "day-trip"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>' + run("5"), "≥5"),
        ('<w:r><w:sym w:char="F0FE" w:font="Wingdings"/></w:r>' + run("Yes"), "☒Yes"),
        (f"<w:sdt><w:sdtContent>{run('Filled in')}</w:sdtContent></w:sdt>", "Filled in"),
        (f"<w:moveFrom>{run('old')}</w:moveFrom><w:moveTo>{run('new')}</w:moveTo>", "new"),
        (run("Pay ") + run("now", "<w:dstrike/>"), "Pay ~~now~~"),
        (
            f"<w:r><w:ruby><w:rt>{run('ひがし')}</w:rt>"
            f"<w:rubyBase>{run('東')}</w:rubyBase></w:ruby></w:r>",
            "東",
        ),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "(1)/(2)",
        ),
    ],
)
def test_what_word_draws_in_a_line_is_kept(inside, seen):
    assert lines("a.docx", docx(f"<w:p>{inside}</w:p>"))[0] == seen


def test_a_row_that_starts_late_stays_under_its_column():
    late = f'<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{cell("180")}</w:tr>'
    table = f"<w:tbl><w:tr>{cell('City')}{cell('Rate')}</w:tr>{late}</w:tbl>"
    assert lines("a.docx", docx(table))[:2] == ["City | Rate", " | 180"]


def test_bold_lines_are_the_headings_of_a_document_that_has_no_others():
    body = f"<w:p>{run('Parking', '<w:b/>')}</w:p><w:p>{run('It is free.')}</w:p>"
    assert locator_of("free", read("a.docx", docx(body))) == "Parking"


def test_a_chart_in_an_opendocument_file_gives_its_title_and_figures_once():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{full}:1.0"'
        for name, full in [
            ("draw", "drawing"),
            *((n, n) for n in ("office", "text", "table", "chart")),
        ]
    )
    whole = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        "<office:body>{}</office:body></office:document-content>"
    )
    row = "<table:table-cell><text:p>{}</text:p></table:table-cell>" * 2
    parts = {
        "content.xml": whole.format(
            '<office:presentation><draw:page><draw:frame><draw:object xlink:href="./Object 1"/>'
            "<draw:image/></draw:frame></draw:page></office:presentation>"
        ),
        "Object 1/content.xml": whole.format(
            "<office:chart><chart:chart><chart:title><text:p>Sales</text:p></chart:title>"
            f"<table:table><table:table-row>{row.format('North', 310)}</table:table-row>"
            "</table:table></chart:chart></office:chart>"
        ),
    }
    found = lines("a.odp", zipped(parts, sample("review.odp")))
    assert found == ["Slide 1", "Chart: Sales", "North | 310"]


def test_rtf_text_comes_back_when_a_deletion_is_switched_off():
    source = r"{\rtf1\ansi Pay \deleted 30\'80\deleted0 45 \v secret\plain \'80\par}"
    assert lines("a.rtf", source) == ["Pay 45 €"]


def test_half_an_rtf_file_is_read_and_called_damaged():
    reading = read("a.rtf", r"{\rtf1\ansi First line.\par Second li")
    assert (reading.blocks[0].text, reading.problem) == ("First line.", CUT_SHORT)
