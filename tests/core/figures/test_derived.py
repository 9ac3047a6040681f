import pytest

from core.figures.check import Grounds, unsupported
from core.figures.derived import Derivations
from core.figures.matching import Source


def failing(sentence, quote, header=""):
    own = [Source(quote, header)]
    return unsupported(sentence, Grounds([(0, len(sentence))], own, derivations=Derivations(own)))


@pytest.mark.parametrize(
    ("quote", "right", "wrong"),
    [
        ("The fee is $25, and the tax $3.75.", "$28.75", "$29.75"),
        ("25 days, of which 5 days are fixed", "20 days", "20 weeks"),
        ("3 nights at €140", "€420", "$420"),
        ("Capex | 1,577 | 1,373", "14.9%", "15.9%"),
        ("Capex | 1,577 | 1,373", "$204 million", "$204 billion"),
        ("Assets | 1,577 | 110,674", "0.01", "0.02"),
        ("15% off $200", "$170", "$185"),
        ("25 days, or 140 euros", "25 days", "165 days"),
    ],
)
def test_one_operation_on_the_cited_figures_passes(quote, right, wrong):
    assert not failing(f"That is {right}.", quote, "(in millions)")
    assert failing(f"That is {wrong}.", quote, "(in millions)")


def test_a_sum_is_wrong_even_if_another_operation_gives_its_result():
    assert failing("It is 25 + 5 = 20 days.", "25 days and 5 days") == ["20"]


def test_a_column_gives_its_unit_to_its_own_cells():
    table = "Grade | Notice (weeks) | Leave (days)\nA | 4 | 28\nB | 3 | 25"
    assert not failing("It is 3 weeks, and 25 days.", "B | 3 | 25", table)
    assert failing("It is 3 months.", "B | 3 | 25", table) == ["3"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("($5,308 − $2,213) million / $4,476 million = 0.69", "(5,308 − 2,213) million = 3,195"),
        ("(5,308 − 2,213) million / 4.476 billion = 0.69", "(5,308 − 2,213) million / 4,476 = 9"),
        ("4,476 million / (5,308 − 2,213) million = 1.45", "4,476 / (5,308 − 2,213) million = 7"),
        ("Sales were flat (about 0%).", "Sales grew by about 7%."),
        ("The ratio is below 1, which is weak.", "It is due in under 1 week."),
    ],
)
def test_scales_after_brackets_and_yardsticks_raise_no_alarm(right, wrong):
    quote = "Assets | 5,308\nStock | 2,213\nDebts | 4,476\nSales were in line with last year."
    assert not failing(right, quote, "(in millions)")
    assert failing(wrong, quote, "(in millions)")
