import json

import pytest

from tests.core.learning.conftest import DATE_RULE, LEAVE, Model, repr_of
from tests.process import QUICK


@pytest.fixture(autouse=True)
def quick_chart(monkeypatch):
    monkeypatch.setattr("core.learning.report.chart.draw", repr_of)


async def test_eval_says_a_quiet_week_in_one_line(threadlore, with_key):
    done = await threadlore("eval")
    assert done.status == 0
    [line] = done.out.splitlines()
    assert "a quiet week" in line
    assert with_key.count == 0


async def test_eval_with_no_key_counts_and_says_so(threadlore, home):
    for question in (LEAVE, "Is there a *pension*?", "is there a *pension*"):
        await threadlore("query", question)
    done = await threadlore("eval")
    assert "**Counts only**, because no Claude API key is set" in done.out
    assert "**Is there a *pension*?**: 2 questions" in done.out
    assert str(home.outputs / "eval-report.md") in done.err
    latest = (await threadlore("eval", "--last", 2, "--json")).json
    assert (latest["questions"], latest["unanswered"], latest["before"]["questions"]) == (2, 2, 1)


async def test_eval_mines_the_terminals_sessions_and_shows_progress(threadlore, with_key):
    Model(with_key).teaches(DATE_RULE)
    for text in (LEAVE, "No, that is the old one."):
        await threadlore("query", text, "--session", "a")
    assert "Mining sessions" in (await threadlore("eval")).err
    assert (await threadlore("cards", "list", "--json")).json == [
        {"id": 1, "text": DATE_RULE, "status": "candidate", "observations": 1}
    ]
    shown = (await threadlore("cards", "show", 1)).out
    assert "Observed 1 time (1 correction)" in shown
    assert f"**Preview**: “{LEAVE}”" in shown


async def test_posting_needs_a_channel_and_waits_for_a_service(threadlore, home):
    refused = await threadlore("eval", "--post")
    assert (refused.status, refused.out) == (1, "")
    assert "report_channels = " in refused.err
    home.settings.write_text(f'report_channels = ["slack:C0OPS"]\n{QUICK}')
    assert "when `threadlore run` next starts" in (await threadlore("eval", "--post")).err


async def test_a_cards_life_at_the_command_line(threadlore, with_key, home):
    assert (await threadlore("cards", "list", "--json")).json == []
    assert "Card 1 is a candidate" in (await threadlore("cards", "propose", DATE_RULE)).out
    assert (await threadlore("cards", "reject", 1, "--json")).json["status"] == "rejected"
    for command in (("approve", 1), ("propose", DATE_RULE)):
        refused = await threadlore("cards", *command)
        assert refused.status == 1
        assert "already rejected by the operator" in refused.err
    for command in ("reopen", "approve", "approve"):
        assert (await threadlore("cards", command, 1)).status == 0
    await threadlore("query", LEAVE)
    assert DATE_RULE in next(r for r in with_key.requests if not r.schema).system
    assert DATE_RULE in home.guidelines.read_text()
    await threadlore("cards", "retire", 1)
    trail = (await threadlore("cards", "show", 1, "--json")).json["trail"]
    statuses = ["candidate", "rejected", "candidate", "confirmed", "retired"]
    assert [change["status"] for change in trail] == statuses
    assert "Reopened by the operator" in (await threadlore("cards", "show", 1)).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("cards", "approve", 7), "There is no card 7"),
        (("cards", "show", 10**30), "'ID'"),
        (("cards", "propose", " "), "The rule is empty"),
        (("eval", "--last", 0), "'--last'"),
    ],
)
async def test_bad_input_names_its_cause(threadlore, arguments, cause):
    refused = await threadlore(*arguments)
    assert refused.status
    assert cause in refused.err


async def test_query_repeats_across_runs_until_a_rule_is_approved(threadlore, with_key, folder):
    async def route():
        asked = await threadlore("query", "How many days of leave are there?", "--json")
        return json.loads(asked.out)["route"]

    assert [await route(), await route()] == ["sources", "repeat"]
    (folder / "menu.md").write_text("Soup on Mondays.")
    await threadlore("cards", "propose", "Be brief.")
    assert await route() == "repeat"
    await threadlore("cards", "approve", "1")
    assert await route() == "sources"
