from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.figures.arithmetic import CalculationError, calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("(1577 - 1373) / 1373 * 100", "14.8579752367"),
        ("1000 × 1.05 ^ 2", "1102.5"),
        ("-7 − 3", "-10"),
        ("round(2.5 * 1.01, 2)", "2.53"),
        ("round(5 / 2)", "3"),
        ("max(3, abs(-4))", "4"),
        ("123456789012345.67 + 0.01", "123456789012345.68"),
        ("1e6 * 2", "2000000"),
        ("date('2026-03-01') + 30", "2026-03-31 (Tuesday)"),
        ("date('2024-03-01') - date('2024-02-01')", "29"),
    ],
)
def test_it_is_exact(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / 0", "zero"),
        ("9 ** 9 ** 9", "too large"),
        ("(-1) ** 0.5", "undefined"),
        ("42", "nothing to calculate"),
        ("date('2026-03-01')", "nothing to calculate"),
        ("1,577 + 1", "without separators"),
        ("5% * 3", "without separators"),
        ("len('a') + 1", "plain numbers"),
        ("'a' * 9", "plain numbers"),
        ("(1).real + 1", "plain numbers"),
        ("date('2026-03-01') * 2", "plain numbers"),
        ("", "plain numbers"),
        ("(" * 900 + "1" + ")" * 900, "plain numbers"),
        ("1+" * 2000 + "1", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_all_else_is_refused_with_its_cause(expression, cause):
    with pytest.raises(CalculationError, match=cause):
        calculate(expression)


@given(st.lists(st.integers(-(10**14), 10**14), min_size=2, max_size=20))
def test_sums_keep_every_cent(cents):
    amounts = [Decimal(amount).scaleb(-2) for amount in cents]
    assert Decimal(calculate(" + ".join(map(str, amounts)))) == sum(amounts)
