import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.chat.rendering.markdown import Dialect, escape, render
from core.chat.rendering.splitting import utf16_length


def entities(text):
    return html.escape(text, quote=False)


ANGLED = Dialect(
    text=lambda text: entities(text).replace("`", "'"),
    code=entities,
    link=lambda url, label: f"<{entities(url)}|{entities(label).replace('`', '')}>",
    bold="*",
    italic="_",
    strike="~",
)
BARE = Dialect(str, str, lambda url, label: "LINK", bold="BOLD", italic="EM", strike="OUT")

MARKUP = [
    *"*_`~|<>&#-+=[]()!\\:. \n",
    *["**", "```", "\n```\n", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n## ", "\n    "],
    *["\n| a | b |\n|---|--:|\n", "](https://example.com/a)", "<!channel>", "<@U1>", "<@1>"],
    *["@everyone", "&lt;", "&#64;", "😀" * 9, "語" * 40, "x" * 150, "[1]", "<b>"],
]


@st.composite
def markdown(draw):
    """Markup of every kind, well formed or not, around numbered words."""
    pieces = draw(st.lists(st.sampled_from(MARKUP) | st.none(), min_size=5, max_size=120))
    return "".join(piece or f" wörd{number}w " for number, piece in enumerate(pieces))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("**bold** *slanted* ~~gone~~ `a<b`", "*bold* _slanted_ ~gone~ `a&lt;b`"),
        ("**all *of* it**", "*all _of_ it*"),
        ("one\ntwo\n\nthree", "one\ntwo\n\nthree"),
        ("# Leave\n\nTen days.", "*Leave*\nTen days."),
        ("- a\n  - b\n    1. c\n- d", "• a\n   • b\n      1. c\n• d"),
        ("3. c\n3. d", "3. c\n4. d"),
        ("> said\n> twice", "> said\n> twice"),
        ("```python\nif a < b:\n\n    go()\n```", "```\nif a &lt; b:\n\n    go()\n```"),
        ("```\na\n```\n```\nb\n```", "```\na\n```\n\n```\nb\n```"),
        ("[the **plan**](https://example.com/a b)", "[the *plan*](https://example.com/a b)"),
        ("[the **plan**](https://example.com/?a&b)", "<https://example.com/?a&amp;b|the plan>"),
        ("![chart](https://example.com/c.png)", "<https://example.com/c.png|chart>"),
        ("[run](javascript:alert(1))", "[run](javascript:alert(1))"),
        ("<img src=x> <!channel>", "&lt;img src=x&gt; &lt;!channel&gt;"),
        (
            "Ten days [1][2].\n\n[1]: https://a.example",
            "Ten days [1][2].\n\n[1]: https://a.example",
        ),
        ("3M_2018_10K.pdf: $1,577 and $2", "3M_2018_10K.pdf: $1,577 and $2"),
        ("5*3*2 = 30", "5*3*2 = 30"),
    ],
)
def test_markdown_is_written_in_the_dialect(source, shown):
    assert render(source, ANGLED, 2000) == [shown]


@pytest.mark.parametrize("source", ["", " \n\n", "```\n```", "#"])
def test_blank_text_gives_no_message(source):
    assert render(source, ANGLED, 2000) == []


def test_a_table_becomes_aligned_columns():
    table = "| City | Days |\n|---|--:|\n| Oslo | 5 |\n| **Lisbon** | 120 |"
    assert render(table, ANGLED, 2000) == [
        "```\nCity    Days\n------  ----\nOslo       5\nLisbon   120\n```"
    ]


def test_a_wide_table_becomes_bullets():
    rule = "long " * 15 + "rule"
    table = f"| Plan | Rule |\n|---|---|\n| Gold | {rule} |\n| Tin | |"
    assert render(table, ANGLED, 2000) == [
        f"• *Plan:* Gold · *Rule:* {rule}\n• *Plan:* Tin · *Rule:* –"
    ]


def test_a_cell_without_a_heading_is_kept():
    assert "extra" in render("| a |\n|---|\n| b | extra |", ANGLED, 2000)[0]


def test_a_long_table_repeats_its_header():
    parts = render("| Year | Sum |\n|---|---|\n" + "| 2018 | 1,577 |\n" * 40, ANGLED, 200)
    assert len(parts) > 1
    assert all(part.startswith("```\nYear  Sum\n") and part.endswith("\n```") for part in parts)
    assert "".join(parts).count("1,577") == 40


def test_long_text_splits_between_paragraphs_and_keeps_a_heading_with_its_text():
    first, second = "a " * 70 + "end.", "b " * 40 + "end."
    assert render(f"{first}\n\n# Next\n\n{second}", ANGLED, 200) == [first, f"*Next*\n{second}"]


def test_a_long_paragraph_splits_after_sentences_with_its_emphasis_closed():
    parts = render("**" + "This is one sentence. " * 30 + "End.**", ANGLED, 200)
    assert len(parts) > 1
    assert all(re.fullmatch(r"\*[^*]+\.\*", part) for part in parts)


def test_long_code_is_closed_and_opened_again():
    lines = [f"    step({number})" for number in range(100)]
    parts = render("```\n" + "\n".join(lines) + "\n```", ANGLED, 200)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == lines
    assert all(part.startswith("```\n") and part.endswith("\n```") for part in parts)


def test_the_limit_counts_utf16_units():
    assert render("😀" * 150, ANGLED, 200) == ["😀" * 100, "😀" * 50]


@given(markdown(), st.integers(100, 400))
def test_parts_fit_keep_every_word_close_their_fences_and_ping_nobody(source, limit):
    parts = render(source, ANGLED, limit)
    for part in parts:
        assert part.strip()
        assert utf16_length(part) <= limit
        assert part.count("```") % 2 == 0
        assert not re.search("<[!@]", part)
    # A word alone on an opening fence's line names a language.
    prose = re.sub(r"(?m)(```|~~~)\s*\S+\s*$", "", source)
    assert set(re.findall(r"wörd\d+w", prose)) <= set(re.findall(r"wörd\d+w", "".join(parts)))


@given(markdown() | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_escaped_text_is_shown_as_it_is(text):
    assert "".join(render(escape(text), BARE, 100_000)).split() == text.split()


@pytest.mark.parametrize(
    "text", ["3M_2018_10K.pdf", "$1,577 (up 3%) [1]", "R&D - Q1 #2.xlsx", "a < b", "-5", r"C:\hr"]
)
def test_ordinary_names_and_figures_need_no_escape(text):
    assert escape(text) == text
