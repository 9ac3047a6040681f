import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.discord.outgoing.markup import DISCORD
from adapters.discord.outgoing.message_payloads import PART, thread_name
from core.chat.rendering.markdown import escape, render
from core.chat.rendering.splitting import utf16_length
from tests.core.chat.rendering.test_markdown import markdown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("# Leave\n**Ten** days, *paid*", "# Leave\n**Ten** days, *paid*"),
        ("#### Deep", "**Deep**"),
        ("| A | B |\n|---|---|\n| 1 | 2 |", "```\nA  B\n-  -\n1  2\n```"),
        ("```python\nx = 1\n```", "```python\nx = 1\n```"),
        ("[plan](https://docs.example/a)", "[plan](<https://docs.example/a>)"),
        ("![](https://docs.example/c.png)", "<https://docs.example/c.png>"),
        ("[https://a.example](https://b.example)", "https://a.example (<https://b.example>)"),
        ("@everyone <@1> <@&2>", "@\u200beveryone \\<@1> \\<@&2>"),
        ("Join discord.gg/abc", "Join discord\u200b.gg/abc"),
        ("[Join](https://discord.com/invite/abc)", "Join (https://discord\u200b.com/invite/abc)"),
        ("3M_2018_10K.pdf: 5*3*2", "3M_2018_10K.pdf: 5\\*3\\*2"),
        (escape("||x|| _a_"), "\\|\\|x\\|\\| _a\\_"),
    ],
)
def test_markdown_becomes_discords(source, shown):
    assert render(source, DISCORD, PART) == [shown]


@given(markdown())
def test_every_part_fits_closes_its_fences_and_shows_no_mention_outside_code(source):
    for part in render(source, DISCORD, 300):
        assert part.strip()
        assert utf16_length(part) <= 300
        assert len(re.findall(r"(?m)^```", part)) % 2 == 0
        prose = re.sub(r"(?s)\\.|```.*?```|`[^`]*`", "", part)
        assert not re.search(r"<@[!&]?\d+>|(?<![\w/])@everyone\b", prose)


@given(st.text() | markdown())
def test_any_question_gives_a_valid_thread_name(question):
    assert 0 < utf16_length(thread_name(question).strip()) <= 100
