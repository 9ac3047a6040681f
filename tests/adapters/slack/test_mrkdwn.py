import re

import pytest
from hypothesis import given

from adapters.slack.outgoing.message_payloads import PART, comment, content
from adapters.slack.outgoing.mrkdwn import MRKDWN
from core.chat.posts import Post
from core.chat.rendering.markdown import escape, render
from core.chat.rendering.splitting import utf16_length
from tests.core.chat.rendering.test_markdown import markdown
from tests.servers import slack_rules


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("**Ten** days, *paid*", "*Ten* days, _paid_"),
        ("休暇は**10日**です", "休暇は\u200b*10日*\u200bです"),
        ("R&D <!channel> @here", "R&amp;D &lt;!channel&gt; @\u200bhere"),
        ("[plan](https://docs.example/?a&b)", "<https://docs.example/?a&amp;b|plan>"),
        ("See https://docs.example/a_b.", "See <https://docs.example/a_b|docs.example/a_b>."),
        ("![<!here>](https://docs.example/c.png)", "<https://docs.example/c.png|&lt;!here&gt;>"),
        ("3M_2018_10K.pdf: 5*3*2, ~5 or ~6", "3M_2018_10K.pdf: 5*3*2, ~5 or ~6"),
        (escape("_draft_ *final* `x`"), "\u00ad_draft_ \u00ad*final* ˋxˋ"),
    ],
)
def test_markdown_becomes_mrkdwn(source, shown):
    assert render(source, MRKDWN, PART) == [shown]


@given(markdown())
def test_slack_accepts_every_part_and_the_only_tokens_are_links(source):
    for part in render(source, MRKDWN, 300):
        slack_rules.check_message(content(Post(part)), editing=True)
        assert utf16_length(part) <= 300
        assert part.count("```") % 2 == 0
        assert slack_rules.pinged({"text": part}) == []
        assert "<" not in re.sub(r"<(?:https?|mailto):[^<>|]+\|[^<>]+>", "", part)


@given(markdown())
def test_text_that_was_never_rendered_is_inert_too(text):
    assert slack_rules.pinged(content(Post(text))) == []
    beside_a_file = comment(Post(text))
    assert slack_rules.pinged({"text": beside_a_file, "link_names": True}) == []
    assert slack_rules.addresses(beside_a_file) == []
