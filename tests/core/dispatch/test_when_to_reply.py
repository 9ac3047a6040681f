import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.chat.events import Address, Message
from core.dispatch.commands.registry import parse
from core.dispatch.handlers import when_to_reply

THREAD = Address("slack", "C1", "1")


def said(text, author="a", **more):
    return Message(THREAD, "2", author, text, 0, **more)


@pytest.mark.parametrize("text", ["thanks", "Thank you so much!", "ok thx :pray:", "👍", "Danke!"])
def test_thanks(text):
    assert when_to_reply.needs_no_reply(said(text))


@pytest.mark.parametrize(
    "text", ["thanks, and hotels", "ok?", "？", "❓", "no", "yes", "no thanks", "2023", ""]
)
def test_more_than_thanks(text):
    assert not when_to_reply.needs_no_reply(said(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anyone know the wifi password?", True),
        ("how do I get a laptop", True),
        ("休假有几天？", True),
        ("See https://example.com/a?b=1", False),
        ("<@U2> can you look?", False),
        ("Lunch is here", False),
    ],
)
def test_questions_to_the_room(text, expected):
    assert when_to_reply.is_question(said(text)) is expected


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=12))
def test_no_mention_is_needed_while_only_the_asker_has_spoken_since_the_last(thread):
    session = None
    for number, (author, mentions) in enumerate(thread):
        message = said("text", author, mentions_bot=mentions)
        last = max((n for n in range(number + 1) if thread[n][1]), default=None)
        expected = last is not None and {who for who, _ in thread[last : number + 1]} == {author}
        assert when_to_reply.is_addressed(message, session) is expected
        session = when_to_reply.session_after(message, session, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Help!", ("help", "")),
        ("", ("help", "")),
        ("/status", ("status", "")),
        ("release: people/pay.md", ("release", "people/pay.md")),
        ("release process for the shop", ("", "release process for the shop")),
        ("help me book a hotel", ("", "help me book a hotel")),
        ("status: of my claim", ("", "status: of my claim")),
        ("Stop the VPN how?", ("", "Stop the VPN how?")),
    ],
)
def test_a_sentence_that_begins_with_a_commands_word_is_a_question(text, expected):
    assert parse(text) == expected
