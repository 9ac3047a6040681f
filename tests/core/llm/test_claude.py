import asyncio
import datetime
import subprocess
import sys
from dataclasses import replace

import pytest
from pydantic import BaseModel, Field

from core.llm.claude import INDEX_MODEL, QUERY_MODEL, Claude, ModelCheck
from core.llm.errors import ClaudeUnavailable, OverBudget, UnusableOutput
from core.llm.ledger import Charge
from core.llm.messages import ModelRequest
from tests.servers.claude import Failure, Reply, Use, cite_best
from tests.servers.claude_rules import MODELS
from tests.servers.proxy import proxy_to
from tests.waiting import eventually

HELLO = ModelRequest(QUERY_MODEL, ["Be brief."], [{"role": "user", "content": "Hello"}])
ANSWER = Charge("answer")


class Grade(BaseModel):
    score: int = Field(ge=1, le=5)
    reason: str | None


async def outcomes(db):
    return [row["outcome"] for row in await db.rows("SELECT outcome FROM calls ORDER BY id")]


@pytest.mark.parametrize("exempt", ["", "127.0.0.1"])
async def test_calls_obey_the_proxy(claude, claude_server, monkeypatch, exempt):
    claude_server.script("Hi.")
    async with proxy_to(claude_server.url) as (address, seen):
        monkeypatch.setenv("HTTP_PROXY", address)
        monkeypatch.setenv("NO_PROXY", exempt)
        assert (await claude.call(HELLO, ANSWER)).text == "Hi."
    assert (b"/v1/messages" in seen) == (not exempt)


async def test_a_call_is_recorded_with_its_tokens_and_cost(claude, claude_server, ledger):
    claude_server.script("Hi.", "Hi again.")
    assert (await claude.call(HELLO, ANSWER)).text == "Hi."
    await claude.call(HELLO, ANSWER)
    [spend] = await ledger.spend()
    assert (spend.purpose, spend.calls, spend.input, spend.cached, spend.output) == (
        "answer",
        2,
        8,
        2,
        42,
    )
    assert spend.usd == pytest.approx((6 * 2 + 2 * 2.5 + 2 * 0.1 + 42 * 10) / 1e6)


@pytest.mark.parametrize("model", MODELS)
async def test_every_model_accepts_our_requests(claude, claude_server, model):
    claude.index_model = model
    claude_server.script(Use("look_up"), cite_best, {"score": 4, "reason": None})
    assert await claude.check(model) == ModelCheck("active", None, used_tool=True, cited=True)
    assert (await claude.extract(Grade, "Grade it.", "Text", Charge("judge"))).score == 4


async def test_a_check_reports_a_model_that_is_retiring_or_does_not_cite(claude, claude_server):
    claude_server.lifecycle = {"lifecycle": "deprecated", "retires_at": "2027-01-22T00:00:00Z"}
    check = await claude.check(QUERY_MODEL)
    assert check == ModelCheck("deprecated", datetime.date(2027, 1, 22), False, False)
    with pytest.raises(ClaudeUnavailable, match="does not offer"):
        await claude.check("claude-sonet")


@pytest.mark.parametrize(
    "broken",
    [
        *(
            Reply("Half an ans", fault=fault)
            for fault in ("overloaded", "cut", "garbled", "early", "silent")
        ),
        Reply("Half", stop="schema_enforcement_failed"),
    ],
)
async def test_a_broken_stream_is_tried_again_and_recorded(claude, claude_server, db, broken):
    claude_server.script(broken, "Whole.")
    assert (await claude.call(HELLO, ANSWER)).text == "Whole."
    assert await outcomes(db) == ["failed", "end_turn"]
    paid = await db.value("SELECT usd FROM calls ORDER BY id")
    assert (paid > 0) == (broken.fault != "silent")


@pytest.mark.parametrize(
    ("failure", "kind", "requests"),
    [
        (Failure(400), "rejected", 1),
        (Failure(400, "prompt is too long: 9 > 8"), "too_long", 1),
        (Failure(400, "Your credit balance is too low"), "no_credit", 1),
        (Failure(400, "You have reached your specified API usage limits"), "no_credit", 1),
        (Failure(401), "key_refused", 1),
        (Failure(402), "no_credit", 1),
        (Failure(404), "no_model", 1),
        (Failure(413), "too_long", 1),
        (Failure(429), "rate_limited", 3),
        (Failure(429, code="enforced_spend_limit_reached"), "no_credit", 3),
        (Failure(500), "down", 3),
        (Failure(529), "down", 3),
        (Reply(fault="overloaded"), "down", 3),
    ],
)
async def test_a_lasting_error_names_its_kind(claude, claude_server, failure, kind, requests):
    claude_server.respond, told = failure, []
    claude.on_trouble = told.append
    with pytest.raises(ClaudeUnavailable) as raised:
        await claude.call(HELLO, ANSWER)
    assert (raised.value.kind, claude_server.count, told) == (kind, requests, [raised.value])


@pytest.mark.parametrize(
    "stall", [Reply(fault="hang"), Failure(429, headers={"retry-after": "9999"})]
)
async def test_a_stalled_call_is_given_up(claude, claude_server, db, stall):
    claude_server.script(stall)
    with pytest.raises(ClaudeUnavailable, match="not responding"):
        await claude.call(replace(HELLO, seconds=0.5), ANSWER)
    assert await outcomes(db) == ["failed"]


async def test_a_cancelled_call_is_settled(claude, claude_server, db):
    claude_server.script(Reply("Some text", fault="hang"))
    call = asyncio.create_task(claude.call(HELLO, ANSWER))
    await eventually(lambda: claude_server.count)
    call.cancel()
    await asyncio.wait([call])
    assert await outcomes(db) == ["failed"]


async def test_refused_thinking_is_stripped_and_sent_again(claude, claude_server):
    first = await claude.call(HELLO, ANSWER)
    turns = [*HELLO.messages, {"role": "assistant", "content": first.content}, *HELLO.messages]
    claude_server.script("Fine.")
    reply = await claude.call(replace(HELLO, system=["Changed."], messages=turns), ANSWER)
    assert reply.text == "Fine."
    assert "bound to a different conversation" in claude_server.mistakes.pop()


@pytest.mark.parametrize(
    "output",
    [
        {"score": 9, "reason": None},
        Reply('{"score": 4, "reason": null}', stop="max_tokens"),
        Reply("No.", stop="refusal"),
        Reply(),
    ],
)
async def test_unusable_output_is_named_and_still_paid_for(claude, claude_server, ledger, output):
    claude_server.script(output)
    with pytest.raises(UnusableOutput):
        await claude.extract(Grade, "Grade it.", "Text", Charge("judge"))
    assert (await ledger.spend())[0].usd > 0


async def test_a_spent_budget_makes_no_request(claude, claude_server, ledger):
    await ledger.reserve(ANSWER, QUERY_MODEL, 20)
    with pytest.raises(OverBudget):
        await claude.call(HELLO, ANSWER)
    assert claude_server.count == 0


@pytest.mark.parametrize(
    ("key", "kind"), [(None, "no_key"), (" ", "no_key"), ("sk-…", "key_refused")]
)
async def test_no_other_credential_is_tried(claude_server, ledger, monkeypatch, key, kind):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", claude_server.key)
    claude = Claude(key, claude_server.url, QUERY_MODEL, INDEX_MODEL, ledger)
    with pytest.raises(ClaudeUnavailable) as raised:
        await claude.call(HELLO, ANSWER)
    assert (raised.value.kind, claude_server.count) == (kind, 0)


def test_the_sdk_is_not_imported_until_a_call_needs_it():
    code = "import sys, core.llm.claude; print({'anthropic', 'genai_prices'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
