"""What the first start after an upgrade tells the report channels."""

import re
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from bot.config.settings import Settings
from bot.service import live_settings, upgrade_notice
from bot.service.upgrade_notice import TOLD_FORMAT, notice
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.dispatch.access_gate import Gate
from core.dispatch.access_settings import Served
from core.store.database import open_database
from core.store.migrate import current_format
from core.store.state import get_state, set_state
from tests.scenarios.test_live_settings import save
from tests.scenarios.test_upgrade import load
from tests.waiting import eventually

EVERYTHING_ON = Settings(
    approvers=["slack:U1"],
    served=[{"place": "slack:T1", "index_history": True}],
    mcp={"http": True},
)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(live_settings, "POLL_SECONDS", 0.03)
    monkeypatch.setattr(upgrade_notice, "POLL_SECONDS", 0.02)


async def is_told(bot):
    return await get_state(bot.desk.db, TOLD_FORMAT) == current_format()


async def has_tried_twice(bot):
    return len(await outbox.of_kind(bot.desk.db, PostKind.UPGRADE)) == 2


async def test_it_waits_for_a_channel_that_takes_it_and_comes_once(bot, chat, home):
    load(home, "format-9.sql")
    async with open_database(home.database):
        pass  # Any command may be the one that upgrades the home.
    closed, ops = chat.add_channel("closed", joined=False), chat.add_channel("ops")
    await bot.start(report_channels=[chat.qualified(closed)], memory={"reworded": False})
    await eventually(lambda: outbox.of_kind(bot.desk.db, PostKind.UPGRADE))
    await bot.settle()
    assert not await is_told(bot)

    await bot.restart()
    await eventually(lambda: has_tried_twice(bot))

    budget = {"daily_usd": 7, "background_usd": 0}
    await save(bot, report_channels=[chat.qualified(ops)], budget=budget)
    await eventually(lambda: is_told(bot))
    await bot.restart()
    await bot.settle()
    [post] = chat.posts(ops)
    assert "agent.check_sentences" in post.text
    assert "($7)" in post.text
    assert "memory.reworded" not in post.text


async def test_a_home_of_the_last_release_hears_only_what_is_new_to_it(bot, chat, home):
    load(home, "format-16.sql")
    await bot.start(report_channels=[chat.qualified(chat.channel)])
    await eventually(lambda: is_told(bot))
    [post] = chat.posts()
    assert "to find a chart" in post.text
    assert "check_sentences" not in post.text


async def test_with_no_report_channel_it_is_logged_once_and_still_owed(db):
    desk = SimpleNamespace(
        db=db, gate=Gate(Settings()), platforms={}, claude=SimpleNamespace(available=True)
    )
    await set_state(db, TOLD_FORMAT, 16)
    teller = upgrade_notice.UpgradeNotice(desk, Settings)
    with capture_logs() as logs:
        await teller.tell()
        await teller.tell()
    [line] = logs
    assert "to find a chart" in line["notice"]
    assert await get_state(db, TOLD_FORMAT) == 16


async def test_a_new_home_gets_none(bot, chat):
    await bot.start(report_channels=[chat.qualified(chat.channel)])
    await eventually(lambda: is_told(bot))
    assert not await outbox.of_kind(bot.desk.db, PostKind.UPGRADE)


def test_it_names_only_what_the_earlier_format_lacked_and_the_settings_turn_on():
    assert "unless you set `index_history`" in notice(Settings(), 16, has_key=True)
    assert "nothing costs more" in notice(Settings(), 17, has_key=True)
    recent = notice(EVERYTHING_ON, 16, has_key=True)
    assert "(`index_history`)" in recent
    assert "mcp.http" in recent
    assert "scans in mail" in recent
    assert "check_sentences" not in recent
    assert "newly readable" not in recent
    assert "memory.summaries" in notice(Settings(), 9, has_key=True)
    assert "memory.summaries" not in notice(Settings(budget={"background_usd": 0}), 9, True)
    assert "No key" in notice(Settings(), 9, has_key=False)


def test_it_is_a_few_lines_and_each_setting_in_it_exists():
    text = notice(EVERYTHING_ON, 9, has_key=True)
    assert len([line for line in text.splitlines() if line]) <= 6
    named = [name for name in re.findall("`(.*?)`", text) if "threadlore" not in name]
    assert len(named) > 10
    for name in named:
        table, _, key = name.rpartition(".")
        assert key in (type(getattr(EVERYTHING_ON, table)) if table else Served).model_fields
