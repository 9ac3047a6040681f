"""`backup`, `restore`, `export` and `erase`, beside a service."""

import asyncio
import json
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bot.cli import app
from core.store.home import Home
from tests.process import Finished
from tests.servers.claude import Cite, Reply
from tests.servers.slack import SlackServer
from tests.waiting import eventually

LEAVE = "How many days of leave does everyone get?"
on_slack = pytest.mark.parametrize("chat", [SlackServer.name], indirect=True)


@pytest.fixture
def threadlore(bot):
    async def run(*arguments):
        words = [*map(str, arguments), "--folder", str(bot.folder)]
        result = await asyncio.to_thread(CliRunner().invoke, app, words, catch_exceptions=False)
        return Finished(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def move(bot, tmp_path, monkeypatch):
    """To another machine, as it were: a copy of the folder at another path, and no home."""

    async def run():
        await bot.stop()
        bot.folder = shutil.copytree(bot.folder, tmp_path / "elsewhere")
        bot.home = Home(tmp_path / "second-home")
        monkeypatch.setenv("THREADLORE_HOME", str(bot.home.root))

    return run


@on_slack
async def test_a_backup_of_a_running_service_comes_back_elsewhere(
    bot, chat, threadlore, move, claude_server, tmp_path
):
    await bot.start()
    thread = await bot.ask(LEAVE)
    await bot.ask("save", thread=thread)
    bot.home.guidelines.write_text("Be brief.")
    [saved] = await eventually(lambda: list(bot.home.outputs.iterdir()))
    file = tmp_path / (await threadlore("backup", "--json")).json["file"]
    assert file.stat().st_mode & 0o777 == 0o600
    later = await chat.say("What do hotels cost?")
    await bot.settle(later)

    await move()
    assert (await threadlore("restore", file)).status == 0
    assert bot.home.root.stat().st_mode & 0o777 == 0o700
    assert bot.home.guidelines.read_text() == "Be brief."
    assert (bot.home.outputs / saved.name).read_text() == saved.read_text()
    await bot.start()
    assert "140 euros" in (await bot.ask("And hotels?", thread=thread, mention=False)).text
    assert LEAVE in [request for request in claude_server.requests if not request.schema][-1]
    assert len(chat.replies(later)) == 1


@pytest.mark.parametrize("is_answered_since", [True, False])
async def test_a_question_that_waited_at_the_backup_ends_with_one_reply(
    bot, chat, threadlore, move, claude_server, is_answered_since, monkeypatch
):
    monkeypatch.setattr("core.dispatch.dispatcher.QUICK_SECONDS", 60)  # No draft meanwhile.
    await bot.start()
    bot.desk.is_ready.clear()
    said = await chat.say(LEAVE)
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM inbox"))
    await threadlore("backup", "b.zip")
    if is_answered_since:
        bot.desk.is_ready.set()
        await bot.settle(said)
    await move()
    assert len(chat.replies(said)) == is_answered_since
    getattr(chat, "nonces", {}).clear()
    await threadlore("restore", "b.zip")
    await bot.start()
    assert "25 days" in (await bot.reply_to(said)).text


async def test_a_post_that_waited_at_the_backup_is_not_sent_twice(bot, chat, threadlore, move):
    await bot.start()
    chat.fail(429, "post", times=1000, retry_after=0.3)
    said = await chat.say(LEAVE)
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM outbox WHERE NOT is_draft"))
    await threadlore("backup", "b.zip")
    chat.heal()
    await bot.settle(said)
    await move()
    getattr(chat, "nonces", {}).clear()
    await threadlore("restore", "b.zip")
    await bot.start()
    assert "25 days" in (await bot.reply_to(said)).text


@on_slack
async def test_restore_replaces_only_when_told_and_keeps_what_was_there(bot, threadlore, home):
    await bot.start()
    await threadlore("backup", "b.zip")
    await bot.ask(LEAVE)
    assert "Stop it first" in (await threadlore("restore", "b.zip", "--replace")).err
    await bot.stop()
    assert "--replace" in (await threadlore("restore", "b.zip")).err
    assert (await threadlore("restore", "b.zip", "--replace")).status == 0
    [aside] = home.root.glob("replaced-*")
    assert (count_traces(aside / "threadlore.db"), count_traces(home.database)) == (1, 0)
    assert (await threadlore("search", "leave", "--json")).json["hits"][0]["path"] == "leave.md"
    assert (await threadlore("erase", "slack:U0ANY", "--json")).json["copies"] == [str(aside)]


def count_traces(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM traces").fetchone()[0]


@on_slack
async def test_a_bad_backup_is_refused_and_changes_nothing(bot, threadlore, home, tmp_path):
    await bot.start()
    await bot.ask(LEAVE)
    await bot.stop()
    await threadlore("backup", "good.zip")
    good = (tmp_path / "good.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(good[: len(good) // 2])
    (tmp_path / "flipped.zip").write_bytes(good[:500] + bytes(50) + good[550:])
    with closing(sqlite3.connect("newer.db")) as connection:
        connection.execute("PRAGMA user_version = 999")
    members = {
        "other": ("notes.txt", b"hello"),
        "text": ("threadlore.db", b"hello" * 100),
        "empty": ("threadlore.db", b""),
        "newer": ("threadlore.db", (tmp_path / "newer.db").read_bytes()),
    }
    for name, member in members.items():
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            archive.writestr(*member)
    before = sorted(home.root.iterdir())
    for name in ("cut", "flipped", "absent", *members):
        finished = await threadlore("restore", f"{name}.zip", "--replace")
        assert (finished.status, f"{name}.zip" in finished.err) == (1, True)
    assert "Upgrade Threadlore" in finished.err
    assert (sorted(home.root.iterdir()), count_traces(home.database)) == (before, 1)


@on_slack
@pytest.mark.parametrize("command", ["backup", "export"])
async def test_nothing_is_written_into_the_folder_or_over_a_file(threadlore, folder, command):
    before = sorted(folder.rglob("*"))
    assert "in the shared folder" in (await threadlore(command, folder / "hr")).err
    assert sorted(folder.rglob("*")) == before
    (taken := folder.with_name("taken")).write_text("mine")
    assert "already exists" in (await threadlore(command, taken)).err
    assert taken.read_text() == "mine"


@on_slack
async def test_export_writes_sessions_and_traces(bot, chat, threadlore, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.backup.export.PAGE", 1)
    await bot.start()
    other = chat.add_user("Other")
    await chat.react(await bot.ask(LEAVE), "👍", other)
    await bot.ask("Hôtels\u2028or hotels: what is refunded?", user=other)
    await bot.settle()
    assert (await threadlore("export", "all", "--json")).json["turns"] == 4
    turns = list(map(json.loads, (tmp_path / "all/sessions.jsonl").read_text().splitlines()))
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * 2
    assert (turns[0]["text"], turns[0]["name"]) == (LEAVE, "Asker")
    first, _ = json.loads((tmp_path / "all/traces.json").read_text())
    assert (first["id"], first["session"]) == (turns[1]["trace"], turns[1]["session"])
    assert (first["route"], first["citations"][0]["path"]) == ("sources", "leave.md")
    assert first["votes"] == [{"person": f"slack:{other}", "is_up": True}]

    await threadlore("export", "theirs", "--person", f"slack:{other}")
    [theirs] = json.loads((tmp_path / "theirs/traces.json").read_text())
    assert theirs["question"].startswith("Hôtels")
    assert LEAVE not in (tmp_path / "theirs/sessions.jsonl").read_text()


@on_slack
@pytest.mark.parametrize("is_running", [True, False])
async def test_erase_leaves_no_byte_of_a_person_in_the_home(
    bot, chat, threadlore, home, claude_server, is_running
):
    def holders(text):
        files = [file for file in home.root.rglob("*") if file.is_file()]
        return [file.name for file in files if text.lower().encode() in read(file).lower()]

    await bot.start()
    person = chat.add_user("Quillon")
    await bot.ask(LEAVE)
    thread = await bot.ask("Are hotels refunded in Zanzibar?", user=person)
    await chat.react(thread, "👍", person)
    await bot.ask("save", user=person, thread=thread)
    await bot.ask("note: Zanzibar has no office", user=person)
    claude_server.script(Reply(Cite("It is in Zanzibar.", "Zanzibar")))
    await bot.ask_directly("Where is it?", user=person, files={"trip.txt": b"Off to Zanzibar."})
    await eventually(lambda: "queries.md" in holders("Zanzibar"))
    if not is_running:
        await bot.stop()

    assert (await threadlore("erase", f"slack:{person}", "--json")).json["traces"] >= 2
    await eventually(lambda: not holders("Zanzibar"), seconds=10)
    assert (holders("Quillon"), holders(person)) == ([], [])
    assert holders(LEAVE)


def read(file):
    """In another process, since closing a file here would drop the service's locks on it."""
    return subprocess.run(["cat", file], capture_output=True).stdout


@on_slack
@pytest.mark.parametrize("given", ["Quillon", "slack:C0OPS", "discord-role:815", ""])
async def test_erase_refuses_what_is_no_person(threadlore, given):
    finished = await threadlore("erase", given)
    assert (finished.status, "not a person's id" in finished.err) == (1, True)
