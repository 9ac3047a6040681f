"""`threadlore usage`, beside a service that people have used."""

import asyncio
import datetime
import json

import pytest
from typer.testing import CliRunner

from bot.cli import app
from core.dispatch.jobs import retention
from core.llm.ledger import Charge
from core.memory.history import asked, exchanges
from tests.scenarios.test_contained import BONUS
from tests.scenarios.test_conversations import HOTELS, LEAVE

SECRET = "What is the zebra7431 code?"


@pytest.fixture
def run(bot):
    async def run(*words):
        words = [*words, "--folder", str(bot.folder)]
        return await asyncio.to_thread(CliRunner().invoke, app, words, catch_exceptions=False)

    return run


def by(kind, rows):
    return {row[kind]: row for row in rows}


async def test_it_counts_all_that_was_asked_and_matches_the_ledger(bot, chat, run):
    ann, hr = chat.add_user("Ann \x1b[2J"), chat.add_channel("hr", private=True)
    await bot.start(budget={"background_usd": 1}, memory={"summaries": False})
    desk = bot.desk
    await bot.ask(LEAVE)
    await bot.ask(LEAVE, user=ann)
    await bot.ask(BONUS, channel=hr)
    await bot.ask_directly(SECRET, user=ann)
    await desk.claude.ledger.reserve(Charge("judge"), "a-model", 0.25)
    await desk.claude.ledger.reserve(Charge("answer", "mcp:ide", "", "mcp:ide:0f"), "a-model", 0.5)
    every = await exchanges.asked_between(desk.db, 0, 2e9)
    counted = await asked.between(desk.db, 0, 2e9)
    assert [one.outcome for one in counted] == [exchange.answer.outcome for exchange in every]
    await bot.stop()
    assert (await run("query", HOTELS)).exit_code == 0

    async def usage():
        output = (await run("usage", "--json")).stdout
        facts, status = json.loads(output), json.loads((await run("status", "--json")).stdout)
        assert "zebra" not in output
        assert facts["total_usd"] == pytest.approx(status["spend"]["last_30_days_usd"])
        for rows in (facts["channels"], facts["people"], facts["days"]):
            assert sum(row["questions"] for row in rows) == facts["questions"]
            spent = sum(row["cost_usd"] for row in rows) + facts["background_usd"]
            assert spent == pytest.approx(facts["total_usd"])
        return facts

    facts = await usage()
    assert (facts["questions"], facts["from_memory"], facts["outcomes"]["not_found"]) == (5, 1, 1)
    assert facts["background"]["judge"] == 0.25
    assert {
        key: (row["name"], row["questions"])
        for key, row in by("channel", facts["channels"]).items()
    } == {
        chat.qualified(chat.channel): ("#general", 2),
        chat.qualified(hr): ("#hr", 1),
        chat.qualified("direct"): (None, 1),
        "terminal": (None, 1),
        "mcp:ide": (None, 0),
    }
    anns = by("person", facts["people"])[chat.qualified(ann)]
    assert anns["questions"] == 2
    table = (await run("usage", "--by", "person")).stdout
    assert f"Ann [2J ({chat.qualified(ann)})" in table
    assert "#general" not in table

    await run("erase", chat.qualified(ann), "--yes")
    people = by("person", (await usage())["people"])
    assert chat.qualified(ann) not in people
    assert people["unnamed"]["cost_usd"] == anns["cost_usd"] > 0


async def test_the_period_is_checked_and_cost_outlasts_retention(bot, chat, run):
    await bot.start()
    await bot.ask(LEAVE)
    await bot.ask_directly(HOTELS)
    today = datetime.datetime.now().astimezone().date()
    yesterday = str(today - datetime.timedelta(days=1))
    assert json.loads((await run("usage", "--until", yesterday, "--json")).stdout)["days"] == []

    chat.revoked = True  # Names are a nicety.
    await retention.prune(bot.desk.library, bot.desk.memory, bot.home, 0)
    facts = json.loads((await run("usage", "--days", "1", "--json")).stdout)
    channels = by("channel", facts["channels"])
    assert channels.pop(chat.qualified("direct"))["cost_usd"] > 0
    [channel] = channels.values()
    assert (channel["name"], channel["questions"], facts["since"]) == (None, 0, str(today))
    assert channel["cost_usd"] > 0
    assert "only their cost is counted" in (await run("usage", "--days", "99999999999")).stdout

    for words, cause in (
        (("--since", "March"), "is not a date"),
        (("--since", "0001-01-01"), "is not between"),
        (("--since", str(today), "--until", yesterday), "is after the last day"),
        (("--since", yesterday, "--days", "2"), "not both"),
    ):
        refused = await run("usage", *words)
        assert refused.exit_code == 1
        assert cause in refused.stderr
