"""Whatever stops the bot shows in its health, and what can be mended is mended unasked."""

import asyncio

from bot.service import index_sync
from bot.service.health import checks
from bot.setup import load_setup
from bot.wiring import open_desk
from core.library.folder.sync.indexer import Indexer
from tests.scenarios.test_health import LEAVE, chat, problems_become, start
from tests.servers.claude import Reply
from tests.waiting import eventually

__all__ = ["chat", "start"]


class Panic(BaseException):
    pass


async def panic(*_, **__):
    raise Panic


def zero_part_of(file):
    size = file.stat().st_size
    with file.open("r+b") as stream:
        stream.write(bytes(size // 2))


async def test_a_damaged_index_is_rebuilt_at_a_start_and_while_running(bot, start, home):
    await start()
    await bot.stop()
    for file in home.index.glob("words/*.idx"):
        zero_part_of(file)
    await bot.start()
    assert "25 days" in (await bot.ask(LEAVE)).text
    for file in home.index.glob("words/*.idx"):
        zero_part_of(file)
    assert "140 euros" in (await bot.ask("Up to what are hotels refunded?")).text
    await problems_become(home)


async def test_a_panic_gets_an_apology_and_an_alert_with_its_cause(bot, start, home, monkeypatch):
    await start()
    with monkeypatch.context() as patch:
        patch.setattr("core.dispatch.answering.answer", panic)
        assert "sorry" in (await bot.ask(LEAVE)).text
    await problems_become(home, "answering")
    [alert] = await eventually(bot.alerts)
    assert "Answering keeps failing (Panic)" in alert
    await bot.ask(LEAVE)
    await problems_become(home)


async def test_indexing_that_keeps_failing_fails_health(bot, start, home, monkeypatch):
    monkeypatch.setattr("core.library.folder.sync.indexer.RETRY_SECONDS", 0.01)
    monkeypatch.setattr("core.library.folder.watcher.QUIET_SECONDS", 0.01)
    monkeypatch.setattr("core.library.folder.watcher.TICK_SECONDS", 0.02)
    await start()
    with monkeypatch.context() as patch:
        patch.setattr(Indexer, "sync_paths", panic)
        bot.write("new.md", "New.")
        await problems_become(home, "indexing")
    await problems_become(home)


async def test_unreadable_guidelines_and_a_deleted_database_are_named(bot, start, home):
    await start()
    await bot.ask(LEAVE)
    home.guidelines.unlink(missing_ok=True)
    home.guidelines.mkdir()
    await problems_become(home, "guidelines")
    assert "140 euros" in (await bot.ask("Up to what are hotels refunded?")).text
    home.guidelines.rmdir()
    home.database.unlink()
    await problems_become(home, "database")
    await eventually(lambda: "database was deleted" in "".join(bot.alerts()))
    assert "guidelines.md cannot be read (is a directory)" in bot.alerts()[0]


async def test_help_and_status_overtake_a_question_that_waits(bot, start, chat, home, monkeypatch):
    monkeypatch.setattr(checks, "USUAL_WAIT_SECONDS", 0)
    monkeypatch.setattr("core.dispatch.dispatcher.QUICK_SECONDS", 0.02)
    await start(health={"grace_seconds": 0.3})
    bot.desk.is_ready.clear()
    question = await chat.dm(LEAVE)
    await chat.dm("help")
    status = await chat.say("status")

    def shown(said):
        return " ".join(reply.text for reply in chat.replies(said))

    await eventually(lambda: "Who can read this" in shown(question))
    await eventually(lambda: "catching up with the folder" in shown(status))
    await problems_become(home, "questions")
    assert "25 days" not in shown(question)
    bot.desk.is_ready.set()
    await eventually(lambda: "25 days" in shown(question))
    await problems_become(home)


async def test_a_command_hands_its_slow_work_to_a_service_that_starts(bot, start, monkeypatch):
    await start()
    await bot.stop()
    may_finish = asyncio.Event()
    finishers = []

    async def slowly(indexer, **_):
        finishers.append(indexer)
        await may_finish.wait()

    monkeypatch.setattr(Indexer, "finish", slowly)
    async with open_desk(load_setup(bot.folder)) as desk:
        command = asyncio.create_task(index_sync.sync_index(desk.library, desk.home, "vectors"))
        await eventually(lambda: finishers)
        bot.write("leave.md", "# Leave\n\nEveryone gets 31 days of leave a year.\n")
        await bot.start()
        assert "31 days" in (await bot.ask(LEAVE)).text
        assert not command.done()
        may_finish.set()
        await command
    assert finishers[-1] is bot.desk.library.indexer


async def test_a_command_does_not_wait_out_a_large_file(bot, start, monkeypatch, capsys):
    await start()
    await index_sync.sync_for_question(bot.desk.library, bot.home)
    assert index_sync.STILL_READING not in capsys.readouterr().err
    monkeypatch.setattr(index_sync, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(Indexer, "sync", lambda *_: asyncio.Event().wait())
    await index_sync.sync_for_question(bot.desk.library, bot.home)
    assert index_sync.STILL_READING in capsys.readouterr().err


async def test_a_huge_answer_is_cut_and_says_so(bot, start, chat, claude_server):
    await start()
    claude_server.respond = lambda _: Reply("Leave is yours to take. " * 4000)
    await bot.settle(said := await chat.say(LEAVE))
    replies = chat.replies(said)
    assert len(replies) <= 5
    assert "I cut this here" in replies[-1].text
