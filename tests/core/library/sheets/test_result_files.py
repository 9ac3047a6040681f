"""Joins, and the tables and charts that are made of a query's result."""

import csv
import datetime
import io
import zipfile
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from core.library.documents import content_hash
from core.library.reading import ReadingOptions
from core.library.sheets import sql
from core.library.sheets.result_files import Output, as_csv, as_xlsx
from core.library.sheets.tables import SheetError
from core.library.sheets.worker import SheetFile, query_files

ORDERS = "Customer,Amount\n" + "Ann,10\nBo,1\n" * 40
CITIES = "Customer,City\nAnn,Oslo\nBo,Rome\n"
BY_CITY = (
    "SELECT City, sum(Amount) AS Revenue FROM {} JOIN {} USING (Customer) GROUP BY 1 ORDER BY 1"
)
REVENUE = "City | Revenue\nOslo | 400\nRome | 40"


@pytest.fixture
def file(tmp_path):
    def write(path, text=None):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        if text:
            (tmp_path / path).write_text(text)
        return SheetFile(tmp_path, path, content_hash(tmp_path / path), ReadingOptions())

    return write


def cells(workbook):
    return CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_index(0).to_python()


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (("orders.csv", "crm/Our cities.csv"), ("ORDERS", '"Our cities"')),
        (("orders.csv", 'a"b.v2.csv'), ("sheet", '"a""b.v2"')),
        (("a/data.csv", "b/Data.csv"), ("data", "data_2")),
        (("orders.csv", "sheet.csv"), ("sheet", "sheet_2")),
        (("sheet.csv", "main.csv"), ("sheet", "main")),
    ],
)
def test_each_table_is_named_by_its_files_stem(file, paths, names):
    files = [file(paths[0], ORDERS), file(paths[1], CITIES)]
    assert query_files(files, "", BY_CITY.format(*names)).text == REVENUE


def test_the_sheets_of_one_workbook_are_joined_by_name(file, tmp_path):
    with Workbook(tmp_path / "shop.xlsx", {"strings_to_numbers": True}) as book:
        for name, text in {"Orders": ORDERS, "Unused": CITIES, "Cities": CITIES}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(csv.reader(text.splitlines())):
                sheet.write_row(number, 0, row)
    for sheet, names in [("", ("Orders", '"shop.Cities"')), ("orders", ("shop", "Cities"))]:
        result = query_files([file("shop.xlsx")], sheet, BY_CITY.format(*names))
        assert (result.text, result.sheets) == (REVENUE, ["Orders, Cities"])
    with pytest.raises(SheetError, match="Name one of these sheets"):
        query_files([file("shop.xlsx")], "", "FROM sheet")


def test_a_file_holds_the_whole_result_or_is_refused(file, monkeypatch):
    arguments = ([file("orders.csv", ORDERS)], "", "FROM orders", Output("xlsx", "Orders"))
    result = query_files(*arguments)
    assert "shown here: 50" in result.text
    assert cells(result.file) == [["Customer", "Amount"], *[["Ann", 10], ["Bo", 1]] * 40]
    monkeypatch.setattr(sql, "MAX_FILE_CELLS", 159)
    with pytest.raises(SheetError, match="at most 159 cells"):
        query_files(*arguments)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.text('=+-@ a1;,"<>/r&{}é', min_size=1).filter(str.strip))
@example("<r>&</r>")
@example("{=A1}")
@example("https://example.com")
def test_text_stays_text(text):
    workbook = as_xlsx([text], [(text,)])
    assert cells(workbook) == [[text], [text]]
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    for [cell] in csv.reader(io.StringIO(as_csv([text], [(text,)]).decode("utf-8-sig"))):
        assert cell in (text, f"'{text}")
        assert cell.lstrip()[0] not in "=+-@"


def test_numbers_and_dates_keep_their_values():
    day = datetime.date(2026, 3, 1)
    row = (Decimal("-1.50"), 0.1 + 0.2, day, "01067", 12345678901234567)
    assert cells(as_xlsx("abcde", [row]))[1] == [
        -1.5,
        pytest.approx(0.3),
        day,
        "01067",
        str(row[4]),
    ]
    assert as_csv("abcde", [row]).endswith(b'-1.50,0.3,"2026-03-01","01067",12345678901234567\r\n')


@pytest.mark.parametrize(
    ("form", "query", "refusal"),
    [
        ("csv", "FROM (VALUES ('Ann', 7))", "must come from the tables"),
        ("bar", "SELECT 'a', sum(Amount) FROM sheet UNION SELECT 'b', 7", "must come from"),
        ("bar", "SELECT 'Oslo', 999.5 FROM sheet LIMIT 1", "must come from"),
        ("bar", "SELECT DISTINCT 'a', CASE WHEN Amount > 0 THEN 7 END FROM sheet", "must come"),
        ("bar", "SELECT Amount, Customer FROM sheet", "columns of numbers"),
        ("line", "FROM sheet", "stands twice"),
        ("bar", "SELECT '東京', sum(Amount) FROM sheet", "font lacks 東京"),
    ],
)
def test_a_file_that_would_mislead_is_refused(file, form, query, refusal):
    with pytest.raises(SheetError, match=refusal):
        query_files([file("orders.csv", ORDERS)], "", query, Output(form, "Orders"))
