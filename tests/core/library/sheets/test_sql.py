from pathlib import Path

import pytest

from core.library.readers.grids.grid import Grid, Row
from core.library.readers.grids.table_regions import regions
from core.library.sheets.sql import run_query
from core.library.sheets.tables import SheetError, typed_table


def table(header=("Item", "Amount")):
    grid = Grid("", [Row(1, list(header)), Row(2, ["A'); --", "1"]), Row(3, ["B", "2"])])
    return typed_table("spend", grid, regions(grid)[0])


@pytest.mark.parametrize(
    ("sql", "refusal"),
    [
        ("SELECT * FROM read_text('secret.csv')", "disabled"),
        ("SELECT * FROM 'secret.csv'", "disabled"),
        ("SELECT * FROM glob('*')", "disabled"),
        ("COPY sheet TO 'out.csv'", "one SELECT"),
        ("ATTACH 'out.db'", "one SELECT"),
        ("LOAD json", "one SELECT"),
        ("SET enable_external_access = true", "one SELECT"),
        ("DELETE FROM sheet", "one SELECT"),
        ("SELECT 1; DROP TABLE sheet", "one SELECT"),
        ("", "one SELECT"),
        ("WITH gone AS (DELETE FROM sheet RETURNING *) SELECT * FROM gone", "read-only"),
        ("SELECT * FROM CONFIG", "does not exist"),
    ],
)
def test_a_query_reaches_nothing_but_its_sheet(sql, refusal):
    Path("secret.csv").write_text("marker\n")
    with pytest.raises(SheetError, match=refusal) as error:
        run_query(table(), sql)
    assert "marker" not in str(error.value)
    assert not list(Path().glob("out*"))


def test_the_network_and_extensions_are_switched_off_and_locked():
    names = ("enable_external_access", "autoinstall_known_extensions", "lock_configuration")
    sql = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    assert run_query(table(), sql).splitlines()[1] == "False | False | True"


def test_a_query_that_runs_on_is_stopped():
    with pytest.raises(SheetError, match="stopped after"):
        run_query(table(), "SELECT sum(hash(range)) FROM range(1e12::BIGINT)", seconds=0.1)


def test_a_long_result_is_cut_and_says_so():
    lines = run_query(table(), "SELECT * FROM range(1000000)").splitlines()
    assert len(lines) == 52 and lines[-1].startswith("(cut after 50 rows")


def test_names_and_cells_stay_text():
    odd = table(('x"; DROP TABLE sheet; --', "Amount ?"))
    assert (
        run_query(odd, "FROM sheet LIMIT 1") == "x\"; DROP TABLE sheet; -- | Amount ?\nA'); -- | 1"
    )


def test_a_wrong_name_is_answered_with_the_right_ones():
    with pytest.raises(SheetError, match=r'sheet\("Item" VARCHAR, "Amount" BIGINT\)'):
        run_query(table(), "SELECT Cost FROM sheet")
