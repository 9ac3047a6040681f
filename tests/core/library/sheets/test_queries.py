import datetime
from pathlib import Path

import pytest

from core.access import Scope
from core.library.documents import content_hash
from core.library.readers import csv_tsv
from core.library.readers.grids.dates import parse_date
from core.library.reading import ReadingOptions
from core.library.sheets.tables import SheetError
from core.library.sheets.worker import SheetFile, describe_file, query_file
from tests.core.library.readers.files import sample

MARCH = "SELECT sum(Amount), count(*) FROM sheet WHERE Category = 'Travel' AND month(Date) = 3"
HEADER = ("Date", "Category", "Vendor", "Amount")
RECORDS = [
    (datetime.date(2024, 2, 13), "Travel", "Air", 80.25),
    (datetime.date(2024, 3, 2), "Travel", "Rail", 1200.5),
    (datetime.date(2024, 3, 15), "Food", "Café", 30.0),
    (datetime.date(2024, 3, 28), "Travel", "Total Energies", -45.1),
]
SWAPPED = str.maketrans(",.", ".,")


def spend(date="%Y-%m-%d", amount="{:.2f}".format, gap=",", above="", between="", below=""):
    rows = [(day.strftime(date), *words, amount(value)) for day, *words, value in RECORDS]
    header, *body = (gap.join(f'"{c}"' if gap in c else c for c in row) for row in (HEADER, *rows))
    return f"{above}{header}\n{body[0]}\n{body[1]}\n{between}{body[2]}\n{body[3]}\n{below}"


def sheet_file(data, name="spend.csv"):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return SheetFile(Path.cwd(), name, content_hash(Path(name)), ReadingOptions())


def ask(data, sql="SELECT sum(Amount) FROM sheet", name="spend.csv", sheet=""):
    return query_file(sheet_file(data, name), sheet, sql)[1].splitlines()[1:]


MESSY = {
    "clean": spend(),
    "title": spend(above="Spending 2024,,,\nExported:,2024-04-01,,\n\n"),
    "empty rows": spend(between="\n,,,\n", below="\n\n"),
    "total": spend(below="Total,,,1265.65\n"),
    "total that is out of date": spend(below=",,Grand total,999\n"),
    "total without a label": spend(below=",,,1265.65\n"),
    "subtotals": spend(
        between="Subtotal,,,1280.75\n", below="Subtotal,,,-15.10\nSumme,,,1265.65\n"
    ),
    "repeated header": spend(between="Date,Category,Vendor,Amount\n"),
    "units": spend().replace("Amount\n", "Amount\n,,,(EUR)\n"),
    "note": spend(below="\nSource: the bank\n"),
    "decimal commas": spend("%d.%m.%Y", lambda v: f"{v:,.2f} €".translate(SWAPPED), ";"),
    "spaces": spend("%d/%m/%y", lambda v: f"{v:_.2f}".replace("_", "\xa0").replace(".", ","), "\t"),
    "accounting": spend("%m/%d/%Y", lambda v: f"(${-v:,.2f})" if v < 0 else f"${v:,.2f}"),
    "month names": spend("%B %d, %Y", "EUR {:.2f}".format),
    "times": spend("%d-%b-%y 14:30"),
    "utf-16": spend(gap="\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", MESSY)
def test_a_messy_sheet_gives_the_sums_of_a_clean_one(name):
    assert ask(MESSY[name], MARCH) == ["1155.40 | 2"]
    assert ask(MESSY[name], "SELECT sum(Amount), count(*) FROM sheet") == ["1265.65 | 4"]


@pytest.mark.parametrize("name", ["spend.xlsx", "spend.xls", "spend.ods"])
def test_workbooks_are_summed_alike(name):
    assert ask(sample(name), MARCH, name, "spend") == ["310.25 | 1"]
    with pytest.raises(SheetError, match='Name one of these sheets: "Spend"'):
        ask(sample(name), MARCH, name, "Income")


def test_the_description_gives_types_values_and_what_was_left_out():
    text = describe_file(sheet_file(spend(above="Spending,,,\n", below="Total,,,1265.65\n")), "")
    assert '"Date" DATE: from 2024-02-13 to 2024-03-28' in text
    assert "\"Category\" VARCHAR: values: 'Travel', 'Food'" in text
    assert "row 1, title: Spending\n- row 7, total: Total | 1265.65" in text


def test_two_tables_on_a_sheet_are_not_added_together():
    data = "Item,Amount\nA,1\nB,2\n\nCity,Staff\nLyon,40\nNice,50\n"
    assert ask(data, sheet="spend") == ["3"]
    assert ask(data, "SELECT sum(Staff) FROM sheet", sheet="spend [table 2]") == ["90"]


@pytest.mark.parametrize(
    ("cells", "said", "column", "result"),
    [
        (("1.234", "2.500"), "is ambiguous", "Value (decimal comma)", "2500"),
        (("01/03/2024", "02/03/2024"), "is ambiguous", "Value (day first)", "2024-03-02"),
        (("$5", "€7"), "mixes units", "Value ($)", "5"),
    ],
)
def test_an_ambiguous_column_must_be_chosen_by_name(cells, said, column, result):
    data = "Item;Value\nA;{}\nB;{}\n".format(*cells)
    with pytest.raises(SheetError, match=said):
        ask(data, "SELECT max(Value) FROM sheet")
    value, caution = ask(data, f'SELECT max("{column}") FROM sheet')
    assert value == result and said in caution


@pytest.mark.parametrize(
    ("rows", "caution"),
    [
        ("A,1\nB,2\nC,about 5", 'count as NULL, such as "about 5"'),
        ("A,1\nB,#REF!", 'count as NULL, such as "#REF!"'),
        ("A,1,234.50\nB,2", "more cells than the header"),
        ("Sales,100\nCosts,-40\nNet,60", "may be a total"),
        ("Travel,1\ntravel,2", 'spells one value as "Travel" and as "travel"'),
        ("Travel,1\n,5\n,9\nFood,2", 'use "Item (filled down)"'),
    ],
)
def test_a_result_carries_the_doubts_that_it_rests_on(rows, caution):
    result = ask(f"Item,Amount\n{rows}\n", "SELECT Item, sum(Amount) FROM sheet GROUP BY ALL")
    assert caution in result[-1]


def test_codes_keep_their_leading_zeros():
    assert ask("Town,Zip\nA,01067\nB,20095\n", "SELECT min(Zip) FROM sheet") == ["01067"]


async def test_only_an_unchanged_sheet_in_scope_is_asked(library, folder):
    (folder / "spend.csv").write_text(spend())
    await library.indexer.sync()
    document = await library.catalog.document(Scope(), "spend.csv")
    sheets = library.sheets
    result = await sheets.query(Scope(), document, "", MARCH)
    assert (result.sheet, result.sql, result.text[-11:]) == ("spend", MARCH, "1155.40 | 2")
    with pytest.raises(SheetError, match="no such document"):
        await sheets.describe(Scope(hidden=("spend.csv",)), document)
    (folder / "spend.csv").write_text(spend(below="2024-03-01,Travel,Bus,1\n"))
    with pytest.raises(SheetError, match="has changed"):
        await sheets.query(Scope(), document, "", MARCH)


def test_a_footnote_mark_is_no_digit():
    total, caution = ask("Item;Amount\nA;10\nB;83190²\nC;20\n")
    assert total == "30" and "83190²" in caution
    assert parse_date("2024-03-1²") == {}


def test_accents_match_however_they_are_encoded():
    data = "Item,Amount\nCafe\u0301,1\nCafé,2\n"
    assert ask(data, "SELECT sum(Amount) FROM sheet WHERE Item = 'Café'") == ["3"]


def test_a_file_is_parsed_once_for_its_description_and_its_queries(monkeypatch):
    parsed, parse = [], csv_tsv.delimited_grid
    monkeypatch.setattr(csv_tsv, "delimited_grid", lambda *a: parsed.append(1) or parse(*a))
    file = sheet_file(spend())
    describe_file(file, "")
    assert query_file(file, "", MARCH) == query_file(file, "spend", MARCH) and parsed == [1]
