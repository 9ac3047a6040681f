"""The installed command, with a second folder and a drive, on both platforms at once."""

import asyncio
import re
import sqlite3
from contextlib import closing

import aiohttp
import tomlkit

from tests.process import QUICK, Installed
from tests.scenarios.test_process import answer, chats
from tests.servers.webdav import PASSWORD, drive
from tests.waiting import eventually

__all__ = ["chats", "drive"]

PARKING, LUNCH = "Where do visitors park?", "When is lunch served?"
PARKING_LINKS = {
    "slack": "<https://wiki.example/parking.md|wiki/parking.md",
    "discord": "](<https://wiki.example/parking.md>)",
}


async def test_it_answers_from_each_and_withdraws_what_changes(
    chats, drive, claude_server, folder, home, tmp_path
):
    slack, discord = chats
    (wiki := tmp_path / "wiki").mkdir()
    (wiki / "parking.md").write_text("Visitors park in bay 17.")
    drive.write({"Office life/lunch.md": "Lunch is served at 12:30.", "hr/pay.md": "Secret."})
    ops = slack.add_channel("ops")
    settings = {
        "report_channels": [slack.qualified(ops)],
        "served": [{"place": discord.place}],
        "restricted": [{"path": "team/hr"}],
        "folders": [
            {"name": "wiki", "path": str(wiki), "base_url": "https://wiki.example"},
            {"name": "team", "remote": "team:", "sync_minutes": 0.02},
        ],
    }
    environment = slack.env | discord.env | claude_server.environment

    async def answers(question):
        return await asyncio.gather(*(answer(chat, question) for chat in chats))

    async with Installed(folder, home.root, environment, QUICK + tomlkit.dumps(settings)) as run:
        await run.start()
        for chat in chats:
            await chat.connected()
        await eventually(lambda: has_documents(home, 3), seconds=90)
        parking, lunch = await answers(PARKING), await answers(LUNCH)
        for chat, from_folder in zip(chats, parking, strict=True):
            assert PARKING_LINKS[chat.name] in from_folder.text
        [link] = {re.search(r"<(http[^|>]+)", from_drive.text)[1] for from_drive in lunch}
        async with aiohttp.request("GET", link.replace("://", f"://bot:{PASSWORD}@")) as served:
            assert await served.text() == "Lunch is served at 12:30."

        claude_server.requests.clear()
        await answers(f"What is in <{link}>?")
        [asked, *_] = [request for request in claude_server.requests if not request.schema]
        assert "leads to the document team/Office life/lunch.md" in asked
        assert "12:30" in asked

        before = [(reply, reply.text) for reply in (*parking, *lunch)]
        (wiki / "parking.md").write_text("Visitors park in bay 23.")
        drive.write({"Office life/lunch.md": "Lunch is served at 13:15."})
        await eventually(lambda: all(reply.text != text for reply, text in before))
        assert "bay 23" in (await answer(discord, PARKING)).text

        drive.stop()
        await eventually(lambda: [p for p in slack.posts(ops) if "A drive cannot" in p.text])
        assert "13:15" in (await answer(slack, LUNCH)).text
        status = await slack.say("status")
        [told] = await eventually(lambda: slack.replies(status))
        assert re.search(r"Folder wiki: documents: 1, last synced [^.\n]+\n", told.text)
        assert re.search(r"Drive team: documents: 1, last synced .+ Not up to date", told.text)
        assert await run.stop() == 0
    assert not list(folder.iterdir())
    assert PASSWORD not in run.log.read_text()


def has_documents(home, count):
    with closing(sqlite3.connect(home.database)) as db:
        return db.execute("SELECT count(*) FROM documents").fetchone() == (count,)
