"""/healthz, /metrics and the alerts."""

import socket

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.service.health import monitor
from core.store.state import get_state, set_state
from tests.servers.claude import Failure
from tests.servers.slack import SlackServer
from tests.waiting import eventually

LEAVE = "How many days of leave does everyone get?"


@pytest.fixture
async def chat():
    async with SlackServer() as server:
        yield server


@pytest.fixture
def start(bot, chat, monkeypatch):
    """With a report channel, whose alerts are `bot.alerts()`."""
    monkeypatch.setattr(monitor, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr(monitor, "TELL_SECONDS", 0.02)
    channel = chat.add_channel("ops")
    bot.alerts = lambda: [post.text for post in chat.posts(channel)]

    async def run(health=None, **settings):
        health = {"port": 0} | (health or {})
        await bot.start(health=health, report_channels=[chat.qualified(channel)], **settings)

    return run


async def fetch(home, page="healthz"):
    note = home.root / "health.url"
    url = (await eventually(lambda: note.exists() and note.read_text())).strip()
    assert url.startswith("http://127.0.0.1:")
    async with aiohttp.request("GET", url.replace("healthz", page)) as response:
        return response.status, await (response.json() if page == "healthz" else response.text())


async def problems_become(home, *subjects):
    async def is_so():
        status, health = await fetch(home)
        assert status == (503 if health["problems"] else 200)
        return tuple(health["problems"]) == subjects

    await eventually(is_so)


async def test_health_and_figures_follow_the_service(bot, start, home, claude_server):
    await start()
    await bot.ask(LEAVE)
    await bot.ask(LEAVE)
    claude_server.judges["SameNeed"] = {"need": "leave", "wholly_answered_by": [1]}
    await bot.ask("Days of leave per year?")
    health = {"status": "ok", "problems": {}, "platforms": {"slack": "connected"}}
    assert await fetch(home) == (200, health)
    figures = {
        (sample.name.removeprefix("threadlore_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families((await fetch(home, "metrics"))[1])
        for sample in family.samples
    }
    assert figures["answer_seconds_count", "sources"] == 1
    assert figures["answer_seconds_count", "repeat"] == 1
    assert figures["answer_seconds_count", "reworded"] == 1
    assert figures["answer_seconds_sum", "sources"] > 0
    spent = figures["spend_today_usd", "answer"]
    assert spent > 0
    assert figures["budget_left_usd", "answers"] == pytest.approx(20 - spent)
    assert (figures["queue_depth", "inbox"], figures["connected", "slack"]) == (0, 1)
    assert ("index_lag_seconds",) in figures
    assert bot.alerts() == []
    await bot.stop()
    assert not (home.root / "health.url").exists()


async def test_a_port_in_use_stops_nothing(bot, start, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        await start({"port": port})
        assert (await fetch(home))[0] == 200
        assert f":{port}/" not in (home.root / "health.url").read_text()
        assert "25 days" in (await bot.ask(LEAVE)).text


async def test_a_spent_budget_is_told_once_a_day_even_across_a_restart(bot, start):
    await start(budget={"daily_usd": 0})
    await bot.ask(LEAVE)
    [alert] = await eventually(bot.alerts)
    assert "budget is spent" in alert
    await bot.restart()
    await bot.ask("What do hotels cost?")
    await bot.settle()
    assert len(bot.alerts()) == 1

    told = await get_state(bot.desk.db, "alerts.told")
    await set_state(bot.desk.db, "alerts.told", dict.fromkeys(told, 0))
    await bot.ask("Are hotels refunded?")
    await eventually(lambda: len(bot.alerts()) == 2)


async def test_an_account_without_credit_is_told(bot, start, claude_server):
    claude_server.respond = Failure(402)
    await start()
    await bot.ask(LEAVE)
    assert "out of credit" in (await eventually(bot.alerts))[0]


async def test_a_refused_key_is_told_before_anyone_asks(bot, start, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-wrong")
    await start()
    assert "key was refused" in (await eventually(bot.alerts))[0]


async def test_a_model_about_to_retire_is_told(bot, start, claude_server):
    claude_server.lifecycle = {"lifecycle": "deprecated", "retires_at": "2031-03-01T00:00:00Z"}
    await start(query_model="claude-haiku-5-5")
    assert "claude-haiku-5-5 retires on 2031-03-01" in (await eventually(bot.alerts))[0]


async def test_it_is_told_when_the_last_approver_has_left(bot, start, chat):
    await start(approvers=["slack:U0GONE", chat.qualified(chat.user)])
    await bot.ask(LEAVE)
    await bot.settle()
    assert bot.alerts() == []
    chat.users[chat.user]["deleted"] = True
    await bot.restart()
    assert "No approver is left" in (await eventually(bot.alerts))[0]


async def test_a_folder_that_disappears_is_told_without_its_path(bot, start, folder, home):
    await start({"grace_seconds": 0.1})
    away = folder.rename(folder.with_name("away"))
    await problems_become(home, "folder")
    [alert] = await eventually(lambda: [a for a in bot.alerts() if "folder" in a])
    assert str(folder) not in alert
    away.rename(folder)
    await problems_become(home)


async def test_a_platform_that_stays_down_is_told(bot, start, chat, home):
    await start({"grace_seconds": 1})
    chat.fail(503, "connect", times=1000)
    await chat.drop_sockets()
    await problems_become(home, "slack")
    assert "Slack has been out of reach" in (await eventually(bot.alerts))[0]
    chat.heal()
    await problems_become(home)
