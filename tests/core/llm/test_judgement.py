import pytest
from pydantic import BaseModel

from core.llm.judgement import judge
from core.llm.ledger import Charge
from tests.servers.claude import Failure, Reply


class Typos(BaseModel):
    typos: list[str]


async def test_a_judgement_is_charged_to_its_question(claude, claude_server, db):
    claude_server.script({"typos": ["teh"]})
    costs = []
    charge = Charge("answer", "ann", question="q1")
    found = await judge(claude, Typos, "List.", "teh", charge, 30, lambda _, usd: costs.append(usd))
    assert found.typos == ["teh"]
    [call] = await db.rows("SELECT question, model, usd FROM calls")
    assert tuple(call) == ("q1", claude.index_model, *costs)


@pytest.mark.parametrize("step", [Failure(403), "no JSON", Reply('{"typos": []}', stop="refusal")])
async def test_a_judgement_that_fails_gives_nothing(claude, claude_server, step):
    claude_server.script(step)
    assert await judge(claude, Typos, "List.", "teh", Charge("answer"), 30) is None


async def test_a_slow_judgement_is_given_up_and_is_no_outage(claude, claude_server):
    troubles = []
    claude.on_trouble = troubles.append
    await claude.connect()
    claude_server.script(Reply("{", fault="hang"))
    assert await judge(claude, Typos, "List.", "teh", Charge("answer"), 0.1) is None
    assert not troubles
