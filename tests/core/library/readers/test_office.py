import io
import re
from zipfile import ZipFile

import pytest

from core.library.reading import CUT_SHORT
from tests.core.library.readers.files import docx, lines, locator_of, read, sample, zipped

documents = pytest.mark.parametrize("name", [f"policy.{e}" for e in ("docx", "doc", "rtf", "odt")])
decks = pytest.mark.parametrize("name", ["review.pptx", "review.ppt", "review.odp"])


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
    filled = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    gap = '<table:table-cell office:value="NaN"><text:p>NaN</text:p></table:table-cell>'
    row = filled + gap * 2 + filled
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
    assert found == ["Slide 1", "Chart: Sales", "North |  |  | 310"]


def test_rtf_text_comes_back_when_a_deletion_is_switched_off():
    source = r"{\rtf1\ansi Pay \deleted 30\'80\deleted0 45 \v secret\plain \'80\par}"
    assert lines("a.rtf", source) == ["Pay 45 €"]


def test_half_an_rtf_file_is_read_and_called_damaged():
    reading = read("a.rtf", r"{\rtf1\ansi First line.\par Second li")
    assert (reading.blocks[0].text, reading.problem) == ("First line.", CUT_SHORT)


def test_a_deleted_row_is_out_and_a_deleted_clause_gives_up_its_number():
    gone = '<w:del w:id="1" w:author="A"/>'
    with ZipFile(io.BytesIO(sample("policy.docx"))) as package:
        listed = re.findall("<w:numPr>.*?</w:numPr>", package.read("word/document.xml").decode())[0]
    struck = '<w:del w:id="2" w:author="A"><w:r><w:delText>Old</w:delText></w:r></w:del>'
    clauses = (("", run("Ask")), (gone, struck), ("", run("Book")))
    body = "".join(
        f"<w:p><w:pPr>{listed}<w:rPr>{mark}</w:rPr></w:pPr>{text}</w:p>" for mark, text in clauses
    )
    rows = (("", "City"), (gone, "Bonn"), ("", "Oslo"))
    table = "".join(f"<w:tr><w:trPr>{m}</w:trPr>{cell(t)}{cell('x')}</w:tr>" for m, t in rows)
    found = lines("a.docx", docx(f"{body}<w:tbl>{table}</w:tbl>"))
    assert re.search(r"1\.? Ask\n.*2\.? Book\nCity \| x\nOslo \| x", "\n".join(found))


def test_the_figures_of_a_chart_keep_their_places_and_formats():
    def cache(code, *values):
        points = (f'<c:pt idx="{i}"><c:v>{v}</c:v></c:pt>' for i, v in enumerate(values) if v)
        head = f'<c:formatCode>{code}</c:formatCode><c:ptCount val="{len(values)}"/>'
        return f"<c:numRef><c:numCache>{head}{''.join(points)}</c:numCache></c:numRef>"

    office = "http://schemas.openxmlformats.org"
    names = f'xmlns:c="{office}/drawingml/2006/chart"'
    links = f"{office}/officeDocument/2006/relationships"
    package = f"{office}/package/2006/relationships"
    series = f"<c:cat>{cache('d-mmm', 45292, 45323)}</c:cat><c:val>{cache('0%', 0, 0.4)}</c:val>"
    plot = f"<c:plotArea><c:barChart><c:ser>{series}</c:ser></c:barChart></c:plotArea>"
    drawing = (
        f'<w:p><w:r><w:drawing><wp:inline xmlns:wp="{office}/drawingml/2006/wordprocessingDrawing">'
        f'<a:graphic xmlns:a="{office}/drawingml/2006/main"><a:graphicData>'
        f'<c:chart {names} xmlns:r="{links}" r:id="c"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>"
    )
    parts = {
        "word/charts/chart1.xml": f"<c:chartSpace {names}><c:chart>{plot}</c:chart></c:chartSpace>",
        "word/_rels/document.xml.rels": f'<Relationships xmlns="{package}">'
        f'<Relationship Id="c" Type="{links}/chart" Target="charts/chart1.xml"/></Relationships>',
    }
    text = "\n".join(lines("a.docx", zipped(parts, docx(drawing))))
    assert "2024-01-01, 2024-02-01" in text and "n/a, 40%" in text
