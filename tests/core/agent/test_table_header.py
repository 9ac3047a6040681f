import pytest

from core.agent.citations.table_header import table_context

TABLES = """Balance sheet
(Millions) | 2022 | 2021(1)
Assets
Current assets:
Cash | $5 | $1
Goodwill
Impairment | — | —
Liabilities
Deposits | 110 | 84
Loans | 7 | 8
Stores by region:
Region | Opened | Closed
North | 3 | 4
These figures are not audited.
Rota
Day | Who
Monday | Ana
Weekend
Sunday | Tom"""
SHEET = ["Balance sheet", "(Millions) | 2022 | 2021(1)"]


@pytest.mark.parametrize(
    ("quote", "context"),
    [
        ("Cash | $5 | $1", [*SHEET, "Current assets:"]),
        ("Loans | 7 | 8", [*SHEET, "Liabilities"]),
        ("Liabilities\nDeposits", SHEET),
        ("North", ["Stores by region:", "Region | Opened | Closed"]),
        ("Sunday", ["Rota", "Day | Who", "Monday | Ana", "Weekend"]),
        ("These figures", []),
    ],
)
def test_a_row_comes_with_its_own_tables_header_and_its_section(quote, context):
    start = TABLES.index(quote)
    assert table_context(TABLES, start, start + len(quote)) == context


def test_a_label_ends_with_the_row_that_sums_up_its_section():
    text = " | 2024\nCurrent assets:\nCash | 5\nTotal current assets | 5\nGoodwill | 9"
    assert table_context(text, text.index("Total"), text.index("\nGood"))[-1] == "Current assets:"
    assert table_context(text, text.index("Goodwill"), len(text)) == [" | 2024"]
