"""Stacked headers, durations, binary workbooks, and what a sheet hides."""

import io
import struct
import zipfile

import pytest
from olefile import OleFileIO

from core.library.secret_detection import credential_by_text
from core.library.sheets.worker import describe_file
from tests.core.library.readers.files import lines, sample, zipped
from tests.core.library.sheets.test_queries import ask, sheet_file

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def links(**targets):
    found = (
        f'<Relationship Id="{kind}" Type="{OFFICE}/{kind}" Target="{to}"/>'
        for kind, to in targets.items()
    )
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(found)}</Relationships>'


def xlsx(text, merges="", hidden_row=0, hidden_column=0, state="visible"):
    def cell(place, value):
        if value.isdigit():
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>' if value else ""

    rows = "".join(
        f'<row r="{n}" hidden="{int(n == hidden_row)}">'
        + "".join(cell(f"{chr(65 + i)}{n}", value) for i, value in enumerate(line.split(",")))
        + "</row>"
        for n, line in enumerate(text.splitlines(), 1)
    )
    columns = f'<cols><col min="{hidden_column}" max="{hidden_column}" hidden="1"/></cols>'
    merged = "".join(f'<mergeCell ref="{area}"/>' for area in merges.split())
    return zipped(
        {
            "_rels/.rels": links(officeDocument="xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": links(worksheet="worksheets/1.xml"),
            "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{OFFICE}"><sheets><sheet name="S" '
            f'sheetId="1" state="{state}" r:id="worksheet"/></sheets></workbook>',
            "xl/worksheets/1.xml": f"<worksheet {MAIN}>{columns if hidden_column else ''}"
            f"<sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>",
        }
    )


BODY = "North,1,2,3,4\nSouth,5,6,7,8"
HEADERS = [
    (
        "Costs\nSite,Plan,,,\n,Gas,,Oil,\n,Winter,,Winter,\n,kWh,EUR,kWh,EUR",
        "A1:E1 A2:A5 B2:E2 B3:C3 D3:E3 B4:C4 D4:E4",
        "Site | Plan Gas Winter kWh | Plan Gas Winter EUR | Plan Oil Winter kWh | "
        "Plan Oil Winter EUR",
    ),
    (
        ",Gas,,,\n,Low,,High,\nSite,a,b,c,d",
        "B1:E1 B2:C2 D2:E2",
        "Site | Gas Low a | Gas Low b | Gas High c | Gas High d",
    ),
    (
        "Site,Gas,,Oil,\n,2023,2024,2023,2024",
        "B1:C1 D1:E1",
        "Site | Gas 2023 | Gas 2024 | Oil 2023 | Oil 2024",
    ),
    ("Site,2023,,2024,\n,a,b,a,b", "B1:C1 D1:E1", "Site | 2023 a | 2023 b | 2024 a | 2024 b"),
    (",Gas,,Oil,\nSite,a,b,a,b", "", "Site | Gas a | Gas b | Oil a | Oil b"),
    ("Site,Gas,Gas,Oil,Oil\n,a,b,a,b", "", "Site | Gas a | Gas b | Oil a | Oil b"),
    (
        ",Gas,,,,Oil,,,\n,Low,,High,,Low,,High,\nSite,a,b,a,b,a,b,a,b\nEast,1,1,1,1,1,1,1,12",
        "",
        "Site | Gas Low a | Gas Low b | Gas High a | Gas High b | Oil Low a | Oil Low b | "
        "Oil High a | Oil High b",
    ),
    ("Site,Gas,,Oil,\n,a,b,a,b\n,kg,€,kg,€", "", "Site | Gas a | Gas b | Oil a | Oil b"),
    ("Costs\nSite,a,b,c,d", "A1:E1", "Site | a | b | c | d"),
    ("Site,a,b,c,d\nEast,open,open,open,open", "", "Site | a | b | c | d"),
]


@pytest.mark.parametrize(("header", "merges", "expected"), HEADERS)
def test_a_header_of_any_depth_keeps_its_groups(header, merges, expected):
    data = xlsx(f"{header}\n{BODY}", merges)
    assert expected in lines("a.xlsx", data)
    last = expected.rpartition(" | ")[2]
    assert ask(data, f'SELECT sum("{last}") FROM sheet', "a.xlsx")[0] == "12"


def test_a_header_takes_nothing_from_the_merged_cells_of_the_table_beside_it():
    text = "A,B,C,,,,\n1,2,3,,,,\n4,wide,,,Site,Gas,\n,,,,,a,b\n,,,,North,1,2\n,,,,South,3,4"
    assert "Site | Gas a | Gas b" in lines("a.xlsx", xlsx(text, "B3:C3 E3:E4 F3:G3"))


def test_what_is_hidden_is_marked_in_text_and_in_sql():
    data = xlsx("Plan,Price,Floor\nA,19,11\nB,15,\nC,5,2", "", 3, 3, "hidden")
    assert lines("a.xlsx", data) == [
        "S (hidden sheet)",
        "Plan | Price | Floor (hidden column)",
        "A | 19 | 11",
        "B | 15 |  | (hidden row)",
        "C | 5 | 2",
    ]
    assert ask(data, "SELECT sum(Price) FROM sheet WHERE NOT hidden_row", "a.xlsx")[0] == "24"
    result = "\n".join(ask(data, "SELECT sum(Floor) FROM sheet", "a.xlsx"))
    for text in (result, describe_file(sheet_file(data, "a.xlsx"), "")):
        assert 'The sheet "S" is hidden' in text
        assert "1 row(s) are hidden" in text
        assert 'Column "Floor" is hidden' in text


def test_a_hidden_column_of_passwords_is_still_a_credential():
    data = xlsx("Site,Password\nbank,hunter2-9x\nshop,Zx81!pqr", hidden_row=2, hidden_column=2)
    assert credential_by_text("\n".join(lines("a.xlsx", data))) == "holds a list of passwords"


def test_an_ods_file_marks_what_it_hides():
    content = zipfile.ZipFile(io.BytesIO(sample("spend.ods"))).read("content.xml").decode()
    for tag in ("<table:table-row ", "<table:table-column "):
        content = content.replace(tag, f'{tag}table:visibility="collapse" ')
    text = "\n".join(lines("a.ods", zipped({"content.xml": content}, sample("spend.ods"))))
    assert "Amount (hidden column)" in text
    assert "| (hidden row)" in text


def test_an_xls_file_marks_what_it_hides():
    file = io.BytesIO(sample("spend.xls"))
    assert "(hidden row)" not in "\n".join(lines("a.xls", file.getvalue()))
    with OleFileIO(file, write_mode=True) as compound:
        stream, at = bytearray(compound.openstream("Workbook").read()), 0
        while at + 4 <= len(stream):
            kind, size = struct.unpack_from("<HH", stream, at)
            if kind in (0x208, 0x7D):
                place, flag = (16, 0x20) if kind == 0x208 else (12, 1)
                stream[at + place] |= flag
            at += 4 + size
        compound.write_stream("Workbook", bytes(stream))
        text = "\n".join(lines("a.xls", file.getvalue()))
    assert "Amount (hidden column)" in text
    assert "| (hidden row)" in text


def test_an_xlsb_file_keeps_its_percentages_and_marks_what_it_hides():
    def record(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(data)])
            + data
        )

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def row(number, label, value, flags=0):
        cell = (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
        return (
            record(0, struct.pack("<IIHBB5x", number, 0, 300, 0, flags))
            + record(6, struct.pack("<II", 0, 0) + text(label))
            + record(cell[0], struct.pack("<II", 1, 1) + cell[1])
        )

    styles = (record(47, struct.pack("<HH12x", 0, key)) for key in (0, 9))
    rows = row(0, "Plan", "Rate") + row(1, "A", 0.1) + row(2, "B", 0.25, flags=0x10)
    size = record(148, struct.pack("<4I", 0, 2, 0, 1))
    sheets = record(156, struct.pack("<II", 0, 1) + text("worksheet") + text("S")) + record(144)
    parts = {
        "xl/_rels/workbook.bin.rels": links(worksheet="worksheets/1.bin", styles="styles.bin"),
        "xl/workbook.bin": record(131)
        + record(143)
        + sheets
        + record(157, bytes(26))
        + record(132),
        "xl/styles.bin": record(617, struct.pack("<I", 2)) + b"".join(styles) + record(618),
        "xl/worksheets/1.bin": record(129) + size + record(145) + rows + record(146) + record(130),
    }
    expected = ["S", "Plan | Rate", "A | 10%", "B | 25% | (hidden row)"]
    assert lines("a.xlsb", zipped(parts)) == expected


def test_durations_can_be_summed_without_their_total():
    data = "Task,Time\nA,1:30:00\nB,26:15:00\nC,n/a\nD,0:20:00\nE,0:40:00\nTotal,28:45:00\n"
    assert ask(data, 'SELECT sum("Time (hours)") FROM sheet') == ["28.75"]
