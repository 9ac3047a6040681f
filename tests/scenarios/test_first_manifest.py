"""A Slack app that has only the scopes, events and features of the first release's manifest."""

from pathlib import Path

import pytest
import yaml

from adapters.slack.channel_history import SlackHistory
from adapters.slack.manifest import manifest
from bot.doctor.findings import grade
from bot.doctor.live_checks import check_platform
from core.dispatch.channel_history import channels
from tests.scenarios.test_channel_history import WIFI, holds
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.servers.slack import SlackServer
from tests.waiting import eventually

FIRST = Path(__file__).parents[1] / "servers/first_slack_manifest.yaml"


@pytest.fixture
async def chat():
    async with SlackServer() as server:
        server.install(yaml.safe_load(FIRST.read_text()))
        yield server


async def test_it_keeps_working_and_doctor_says_what_a_newer_one_adds(bot, chat):
    lead = chat.add_user("Lead")
    await bot.start(approvers=[chat.qualified(lead)])
    answer = await bot.ask(LEAVE)
    assert "25 days" in answer.text
    assert "140 euros" in (await bot.ask_directly(HOTELS)).text
    await chat.click(answer, "source")
    await eventually(lambda: chat.replies(answer))
    offer = await bot.ask("remember: The office is closed on Fridays.")
    await chat.react(offer, "✅", user=lead)
    await eventually(lambda: "Approved by Lead" in offer.text)
    assert not chat.calls["views.publish"]

    async def about_the_manifest():
        found = await check_platform(bot.desk.platforms["slack"], bot.desk.gate.options)
        assert "fail" not in map(grade, found)
        [finding] = [one for one in found if one.subject == "Slack manifest"]
        return grade(finding), finding.detail

    status, detail = await about_the_manifest()
    assert status == "note"
    assert "the Home tab is off. The present manifest adds" in detail

    chat.install(yaml.safe_load(manifest()))
    chat.fail("invalid_arguments", "views.publish")
    assert "did not say" in (await about_the_manifest())[1]
    assert (await about_the_manifest())[0] == "ok"
    assert list(chat.homes.of) == [chat.bot]
    assert "3 documents" in (await chat.homes.open()).text


async def test_history_goes_without_the_event_that_the_bot_has_left(bot, chat, monkeypatch):
    monkeypatch.setattr(SlackHistory, "pause_seconds", 0)
    ops = chat.add_channel("ops")
    await chat.say(WIFI, channel=ops, mention=False)
    await bot.start(served=[{"place": chat.qualified(ops), "index_history": True}])
    await holds(bot, WIFI, channel=ops)

    await chat.remove_bot(ops)
    monkeypatch.setattr(channels, "FRESH_SECONDS", 0)
    await holds(bot, channel=ops)
