import pytest

from bot import operator
from core.access import Scope
from core.chat.events import Address
from core.dispatch.access_gate import Asker
from core.dispatch.question import respond
from core.dispatch.request import Request
from core.llm.ledger import Ledger, LedgerOptions
from core.memory import notes


def from_unconnected_platform(text, number=1):
    asker = Asker("slack:U0ANN", "Ann", Scope("slack:C0:1"), is_approver=True)
    return Request(f"slack:C0:{number}", text, asker, Address("slack", "C0", "1"))


async def say(desk, request):
    return await respond(desk, request, lambda progress: None)


@pytest.fixture
def one_an_hour(desk):
    desk.claude.ledger = Ledger(desk.db, LedgerOptions(), questions_per_hour=1)


async def test_the_hourly_limit_holds_on_a_platform_that_is_not_connected(desk, one_an_hour):
    assert "Documents" in await say(desk, from_unconnected_platform("status", 1))
    assert "hourly limit" in await say(desk, from_unconnected_platform("status", 2))


async def test_the_operator_has_no_hourly_limit(desk, one_an_hour):
    for _ in range(2):
        assert "Documents" in await say(desk, operator.request("status", None))


async def test_only_the_operator_s_note_needs_no_approval(desk):
    await say(desk, from_unconnected_platform("remember Parking is free."))
    await say(desk, operator.request("remember Lunch is at noon.", None))
    assert [note.text for note in await notes.visible(desk.db, Scope())] == ["Lunch is at noon."]


@pytest.mark.parametrize("settings", [{"restricted": [{"path": "hr"}]}])
async def test_only_the_operator_sees_hidden_documents_outside_a_direct_message(desk, folder):
    (folder / "hr").mkdir(exist_ok=True)
    (folder / "hr/pay.md").write_text("The bonus pool is 90210 euros.")
    await desk.library.indexer.sync()
    (folder / "hr/pay.md").rename(folder / "pay.md")
    await desk.library.indexer.sync()
    assert "pay.md" not in await say(desk, from_unconnected_platform("release"))
    assert "pay.md" in await say(desk, operator.request("release", None))
