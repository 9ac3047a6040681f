"""Work is counted in calls, which a busy machine does not change."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.figures.check import Grounds, unsupported
from core.figures.derived import Derivations
from core.figures.matching import Source
from core.sentences import markdown_sentences
from tests.core.figures.test_check_properties import PIECES

ODD = st.lists(st.sampled_from([*PIECES.split(), *"=+×|`~\\\n 9", "(weeks)"]), max_size=5)


def check(sentence, quote):
    own = [Source(quote, quote)]
    grounds = Grounds([(0, len(sentence) // 2)], own, shown=[quote], derivations=Derivations(own))
    return unsupported(sentence, grounds)


def calls_for(pattern, count):
    sentence = " ".join(pattern.format(n=1000 + 7 * n) for n in range(count))
    quote = " ".join(pattern.format(n=3001 + 7 * n) for n in range(count))
    calls = 0

    def profile(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(profile)
    try:
        check(sentence, quote)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("pattern", ["{n} days,", "{n} + 1 = 5;"])
def test_three_times_the_figures_take_about_three_times_the_work(pattern):
    assert calls_for(pattern, 240) < 4.5 * calls_for(pattern, 80)


@settings(max_examples=40, deadline=None)
@given(ODD.map("".join), ODD.map("".join), st.integers(1, 150))
def test_long_and_odd_text_is_checked_and_split_whole(said, quoted, times):
    sentence = said * times
    assert all(figure in sentence for figure in check(sentence, quoted * times))
    parts = "".join(sentence[start:end] for start, end in markdown_sentences(sentence))
    assert "".join(parts.split()) == "".join(sentence.split())
