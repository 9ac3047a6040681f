import csv
import io
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.library.passage_splitter import split_into_passages
from core.library.readers.csv_tsv import delimited_grid
from core.library.readers.grids.cell_formats import shown
from core.library.readers.grids.numbers import POINT, parse_number
from core.library.reading import ReadingOptions
from tests.core.library.readers.files import lines, locator_of, read, sample, zipped

SHEET = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{}</worksheet>'
)


def xlsx(rows):
    sheet = SHEET.format(f"<sheetData>{rows}</sheetData>")
    return zipped({"xl/worksheets/sheet1.xml": sheet}, sample("spend.xlsx"))


@pytest.mark.parametrize("name", ["spend.xlsx", "spend.xls", "spend.ods"])
def test_cells_read_as_they_are_shown_and_are_located_by_range(name):
    reading = read(name, sample(name))
    top = "Date | Category | Amount | Share | Code\n2024-02-13 | Travel | €1200.50 | 12.5% | "
    assert locator_of(top, reading) == "Spend!A2:E5"
    assert "Comment on B2: Check this" in lines(name, sample(name))


def test_text_outside_the_cells_and_leading_zeros_are_kept():
    found = lines("a.xlsx", sample("spend.xlsx"))
    assert {"Top secret", "Boxed"} <= set(found)
    assert found[2].endswith("| 00001")


def test_errors_and_formulas_without_a_value_are_not_blank():
    cells = '<c r="A1"><v>7</v></c><c r="B1" t="e"><v>#DIV/0!</v></c><c r="C1"><f>A1*2</f></c>'
    assert "7 | #DIV/0! | #NOT CALCULATED =A1*2" in lines(
        "a.xlsx", xlsx(f'<row r="1">{cells}</row>')
    )


def test_a_long_table_repeats_its_header_in_every_passage():
    rows = "".join(f"Town number {n},{n}\n" for n in range(400))
    passages = split_into_passages(read("a.csv", f"Rates 2024,\n\nCity,Rate\n{rows}"))[1:]
    assert len(passages) > 2
    assert all(passage.text.startswith("City | Rate\n") for passage in passages)
    assert passages[0].locator.startswith("A4:B") and passages[-1].locator.endswith(":B403")


@pytest.mark.parametrize(
    "source",
    [
        'City,Rate\r\n"Paris, FR","1,5"\r\n',
        "City;Rate\nParis, FR;1,5\n",
        "City\tRate\rParis, FR\t1,5",
        "sep=|\nCity|Rate\nParis, FR|1,5\n\n",
    ],
)
def test_the_separator_is_found(source):
    assert lines("a.csv", source) == ["City | Rate", "Paris, FR | 1,5"]


CELLS = st.text('abc12,;"\n ', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_quoted_cells_come_back_as_they_were_written(tmp_path_factory, rows, separator):
    rows, text = [["a", "b", "c"], *map(list, rows)], io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    file = tmp_path_factory.getbasetemp() / "quoted.csv"
    file.write_text(text.getvalue(), newline="")
    assert [row.cells for row in delimited_grid(file, ReadingOptions()).rows] == rows


RAISED = '<r><t>83,190</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>'


@pytest.mark.parametrize("cell", ['t="s"><v>0</v>', f't="inlineStr"><is>{RAISED}</is>'])
def test_a_footnote_mark_in_a_cell_stays_raised(cell):
    strings = SHEET.replace("worksheet", "sst").format(f"<si>{RAISED}</si>")
    data = zipped({"xl/sharedStrings.xml": strings}, xlsx(f'<row r="1"><c r="A1" {cell}</c></row>'))
    assert "83,190²" in lines("a.xlsx", data)


def test_footnote_marks_and_long_durations_in_an_ods_file():
    with ZipFile(io.BytesIO(sample("spend.ods"))) as package:
        content = package.read("content.xml").decode()
    style = '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/>'
    row = (
        '<table:table-row><table:table-cell office:value-type="string"><text:p>83,190'
        '<text:span text:style-name="up">2</text:span></text:p></table:table-cell>'
        '<table:table-cell office:value-type="time" office:time-value="PT36H00M00S">'
        "<text:p>36:00</text:p></table:table-cell></table:table-row>"
    )
    content = content.replace("<style:style ", f"{style}</style:style><style:style ", 1)
    content = content.replace("</table:table-row>", f"</table:table-row>{row}", 1)
    assert "83,190² | 36:00" in lines(
        "a.ods", zipped({"content.xml": content}, sample("spend.ods"))
    )


@pytest.mark.parametrize(
    ("value", "code", "seen"),
    [
        (42, '"INV-"0000', "INV-0042"),
        (12.54, '0.0\\ "kg"', "12.5 kg"),
        (-3, '#,##0 "days"', "-3 days"),
        (1234567, '0.0,,"M"', "1234567"),
        (5.5, "#,##0.00_);(#,##0.00)", "5.50"),
    ],
)
def test_words_in_a_number_format_are_seen_and_the_value_still_adds_up(value, code, seen):
    assert shown(value, code) == seen
    assert float(parse_number(shown(value, code)).readings[POINT]) == value
