import pytest

from bot import operator
from core.access import Scope
from core.dispatch.commands import registry
from core.dispatch.request import Answered
from core.memory import notes
from tests.core.dispatch.test_question import from_unconnected_platform, say


@pytest.mark.parametrize(
    ("text", "word", "is_doubtful"),
    [
        ("remember: Is it open?", "remember", False),
        ("Remember:doors shut at 6", "remember", False),
        ("remember this!", "remember", False),
        ("remember", "remember", False),
        ("rule for everyone: Be brief.", "rule", False),
        ("forget note 12.", "forget", False),
        ("Forget answer", "forget", False),
        ("forget: leave", "forget", False),
        ("Remember to include Spain too", "remember", True),
        ("remember the time: noon", "remember", True),
        ("Rule 4 of the code of conduct", "rule", True),
        ("forget history: it/accounts.md", "forget", False),
        ("forget history it/accounts.md", "forget", True),
        ("forget the history of it", "forget", True),
        ("Forget it", "forget", True),
        ("forget", "forget", True),
        ("forget note 12 and tell me more", "forget", True),
        ("wiki leave", "wiki", False),
        ("Remembering is hard", "", False),
    ],
)
def test_which_forms_leave_no_doubt(text, word, is_doubtful):
    assert (registry.parse(text).word, registry.is_doubtful(text)) == (word, is_doubtful)


async def test_without_a_reading_only_the_operator_gives_a_command(desk, claude_server):
    claude_server.judges["CommandReading"] = {"readings": []}
    response = await say(desk, from_unconnected_platform("Remember lunch is at noon."))
    assert isinstance(response, Answered)
    assert response.question == "Remember lunch is at noon."
    assert "note 1" in await say(desk, operator.request("remember Lunch is at noon.", "chat"))


async def test_the_terminal_confirms_a_removal_with_a_colon(desk):
    await say(desk, operator.request("remember: Lunch is at noon.", "chat"))
    assert "Shall I forget note 1?" in await say(desk, operator.request("forget lunch", "chat"))
    assert await notes.visible(desk.db, Scope())
    await say(desk, operator.request("forget: lunch", "chat"))
    assert not await notes.visible(desk.db, Scope())


async def test_the_confirmation_does_not_quote_a_private_note(desk):
    private = Scope(audience="slack:U0BO")
    await notes.propose(desk.db, "slack:D0:1", private, "slack:U0BO", "Bo", "Bo leaves in May.")
    reply = await say(desk, operator.request("forget the note 1", "chat"))
    assert reply.startswith("Shall I forget note 1?")
    assert "May" not in reply
