import json
import sqlite3
from contextlib import closing

import pytest

from bot.doctor import home_checks
from tests.process import QUICK
from tests.servers.claude import Cite, Failure, Use
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer


@pytest.fixture
def doctor(threadlore):
    """Returns the findings by their status, each as one text."""

    async def run(*arguments):
        finished = await threadlore("doctor", "--json", *arguments)
        found = {"ok": [], "note": [], "fail": []}
        for finding in json.loads(finished.out):
            found[finding["status"]].append("{subject}: {detail} -> {fix}".format(**finding))
        assert finished.status == bool(found["fail"])
        return found

    return run


@pytest.fixture(params=[SlackServer, DiscordServer])
async def chat(request, monkeypatch):
    async with request.param() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def has(lines, *words):
    return any(all(word in line for word in words) for line in lines)


def obliging(request):
    return Cite("It is 4711.", "4711") if request.results else Use("look_up")


async def test_a_new_set_up_passes_with_no_call_and_no_database_made(doctor, home, with_key):
    found = await doctor()
    assert not found["fail"]
    assert has(found["ok"], "Folder", "files: 2")
    assert not home.database.exists()
    assert with_key.count == 0


async def test_the_built_in_ocr_is_tried(doctor, home):
    home.settings.write_text('search.embedding_model = ""')
    assert has((await doctor())["ok"], "OCR", "read a test picture")


async def test_broken_settings_and_a_broken_database_are_both_reported(doctor, home):
    home.settings.write_text("aprovers = []")
    home.database.write_bytes(b"not a database" * 100)
    settings, database = (await doctor())["fail"]
    assert has([settings], str(home.settings), "aprovers", "Write approvers")
    assert has([database], "damaged", "threadlore restore")
    assert home.database.read_bytes() == b"not a database" * 100


async def test_the_folder_is_checked_beside_a_damaged_page(doctor, threadlore, home):
    await threadlore("index")
    with home.database.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)
    found = await doctor()
    assert has(found["fail"], "Database", "damaged")
    assert has(found["ok"], "Folder")


async def test_a_newer_home_is_named(doctor, home):
    with closing(sqlite3.connect(home.database)) as connection:
        connection.execute("PRAGMA user_version = 999")
    assert has((await doctor())["fail"], "format 999", "-> Upgrade Threadlore")


async def test_a_mistake_in_dotenv_is_a_finding(doctor, tmp_path):
    (tmp_path / ".env").write_text("SLACK_BOT_TOKN=x\n")
    assert has((await doctor())["fail"], ".env, line 1", "SLACK_BOT_TOKEN")


async def test_an_unmounted_share_fails(doctor, threadlore, folder):
    await threadlore("index")
    for file in folder.iterdir():
        file.unlink()
    assert has((await doctor())["fail"], "Folder", "not mounted", "-> Mount it")


async def test_paths_that_match_nothing_and_a_missing_model_are_found(doctor, home):
    home.settings.write_text(
        'search.embedding_model = "./absent"\nocr.enabled = false\n'
        'served = [{place = "slack:T0ACME", paths = ["pubic"]}]\nrestricted = [{path = "rh"}]'
    )
    found = await doctor()
    assert has(found["fail"], "Restricted", '"rh"')
    assert has(found["fail"], "Embedding model", "./absent")
    assert has(found["note"], "Served", '"pubic"')


async def test_network_mounts_and_a_full_disk_fail(doctor, tmp_path, monkeypatch):
    (mounts := tmp_path / "mounts").write_text(f"a / ext4 rw\n//nas/team {tmp_path} cifs ro\n")
    monkeypatch.setattr(home_checks, "MOUNTS", mounts)
    monkeypatch.setattr(home_checks, "LOW_DISK_BYTES", 2**70)
    home, disk, watching = (await doctor())["fail"]
    assert has([home], "cifs", "local disk")
    assert has([disk], "Free some space")
    assert has([watching], "folder.polling = true")


async def test_live_makes_a_cited_tool_call_on_each_model(doctor, with_key):
    with_key.respond = obliging
    found = await doctor("--live")
    assert not found["fail"]
    assert sum("cited the result" in line for line in found["ok"]) == 2
    assert len({request.body["model"] for request in with_key.requests}) == 2


async def test_live_names_what_is_wrong_with_each_model(doctor, with_key):
    with_key.script(Use("look_up"), "It is 4711.", Failure(402))
    first, second = (await doctor("--live"))["fail"]
    assert "cited nothing" in first
    assert has([second], "out of credit", "Add credit")


async def test_live_reports_a_refused_key(doctor, with_key, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-wrong")
    assert has((await doctor("--live"))["fail"], "refused", "ANTHROPIC_API_KEY")


def access(place, person, channel):
    return (
        f'{QUICK}approvers = ["{person}"]\nreport_channels = ["{channel}"]\n'
        f'served = [{{place = "{place}"}}]\n'
        f'restricted = [{{path = "leave.md", channels = ["{channel}"]}}]\n'
    )


async def test_live_passes_ids_that_the_platform_knows_and_posts_nothing(doctor, home, chat):
    person, channel = chat.qualified(chat.user), chat.qualified(chat.channel)
    home.settings.write_text(access(chat.place, person, channel))
    found = await doctor("--live")
    assert not found["fail"]
    assert has(found["ok"], f"Approver {person}: Asker")
    assert has(found["ok"], f"Served {chat.place}")
    assert has(found["ok"], f"Restricted to {channel}: the bot can see #general")
    assert not chat.posts()


async def test_groups_are_looked_up_and_a_test_channel_is_taken_by_name(doctor, home, chat):
    group = chat.add_group("leads")
    home.settings.write_text(f'{QUICK}approvers = ["{group}", "{group}0"]\n')
    found = await doctor("--post", "#general")
    assert has(found["ok"], f"Approver {group}: leads")
    assert has(found["note"], f"Approver {group}0: the bot knows no such group")
    assert has(found["ok"], f"Test in {chat.qualified(chat.channel)}")
    assert has((await doctor("--post", "#genral"))["fail"], "Did you mean #general?")


async def test_live_fails_each_mistyped_id(doctor, home, chat):
    person, channel = chat.qualified(chat.user)[:-1], chat.qualified(chat.channel)[:-1]
    home.settings.write_text(access(chat.place[:-1], person, channel))
    failed = (await doctor("--live"))["fail"]
    assert [line.partition(": ")[0] for line in failed] == [
        f"Report channel {channel}",
        f"Approver {person}",
        f"Restricted to {channel}",
        f"Served {chat.place[:-1]}",
    ]
    assert f"The bot is in {chat.place}" in failed[-1]


async def test_live_reports_a_refused_token_without_showing_it(threadlore, home, chat):
    home.settings.write_text(access(chat.place, chat.qualified(chat.user), chat.place))
    chat.revoked = True
    finished = await threadlore("doctor", "--live")
    assert finished.status == 1
    assert f"FAIL  {chat.name.title()}" in finished.out
    assert "loopback" not in finished.out + finished.err


def test_a_damaged_index_and_unreadable_guidelines_are_named(home):
    assert list(home_checks.check_files(home)) == []
    (home.index / "words").mkdir(parents=True)
    (home.index / "words/meta.json").write_text("{")
    home.guidelines.mkdir()
    index, guidelines = home_checks.check_files(home)
    assert (index.subject, index.detail) == ("Keyword index", "damaged")
    assert guidelines.detail.endswith("guidelines.md cannot be read (is a directory)")
