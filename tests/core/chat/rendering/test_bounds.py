"""Long and odd text: what is posted stays within its bounds, and work grows in step with length."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.discord.outgoing.markup import DISCORD
from adapters.slack.outgoing.mrkdwn import MRKDWN
from core.chat.rendering.bounds import MOST_MESSAGES, cut, messages_of
from core.chat.rendering.markdown import escape, render
from core.chat.rendering.splitting import split_line, utf16_length

ODD = [*"\u0301\u200d\u202e😀語<>*_`~\\|&# \n", "![", "*a ", "- ", "http://a.", "|a\n|-\n", "```\n"]
runs = st.lists(st.tuples(st.sampled_from(ODD), st.integers(1, 400)), min_size=1, max_size=4)
odd_text = runs.map(lambda drawn: "a".join(unit * count for unit, count in drawn))


@settings(max_examples=15, deadline=None)
@given(odd_text, st.sampled_from([DISCORD, MRKDWN]), st.booleans())
def test_a_post_is_a_few_messages_that_each_fit(text, dialect, is_escaped):
    source = escape(text) if is_escaped else text
    messages = messages_of(source, partial(render, dialect=dialect, limit=150))
    assert len(messages) <= MOST_MESSAGES
    assert all(0 < utf16_length(message) <= 150 for message in messages)


@given(odd_text)
def test_splitting_keeps_all_text_and_marks_up_each_character_a_few_times(text):
    marked_up = []

    def as_it_is(start, end):
        marked_up.append(end - start)
        return text[start:end]

    assert "".join(split_line(text, 100, as_it_is)) == text
    assert sum(marked_up) <= 30 * len(text)


def test_a_letter_with_thousands_of_accents_fills_whole_messages():
    assert len(render("a" + "\u0301" * 5900, DISCORD, 2000)) == 3


def test_emphasis_nested_too_deeply_is_shown_as_text():
    assert "word" in "".join(render("*" * 2400 + "word" + "*" * 2400, MRKDWN, 3000))


def test_the_last_message_says_that_a_post_was_cut():
    messages = messages_of("word " * 2000, partial(render, dialect=DISCORD, limit=200))
    assert len(messages) == MOST_MESSAGES
    assert "Ask me for the part that you need" in messages[-1]


@pytest.mark.parametrize(
    ("text", "kept"),
    [("one two three four", "one two"), ("```\nab\ncd\nef\ngh", "```\nab\ncd\n```")],
)
def test_a_cut_ends_a_word_closes_its_fence_and_says_where_the_rest_is(text, kept):
    notice = "*I cut this here, because it is too long for a chat. See a.md.*"
    assert cut(text, 10, "See a.md.") == f"{kept}\n\n{notice}"
    assert cut(text, 100, "See a.md.") == text
