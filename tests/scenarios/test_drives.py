"""The installed command, with a second folder and a drive."""

import re

import aiohttp
import tomlkit

from tests.process import QUICK, Installed
from tests.scenarios.test_process import answer
from tests.servers.slack import SlackServer
from tests.servers.webdav import PASSWORD, drive
from tests.waiting import eventually

__all__ = ["drive"]

PARKING, LUNCH = "Where do visitors park?", "When is lunch served?"


async def test_it_answers_from_each_and_withdraws_what_changes(
    drive, claude_server, folder, home, tmp_path
):
    wiki = tmp_path / "wiki"
    wiki.mkdir()
    (wiki / "parking.md").write_text("Visitors park in bay 17.")
    drive.write({"Office life/lunch.md": "Lunch is served at 12:30.", "hr/pay.md": "Secret."})
    async with SlackServer() as slack:
        ops = slack.add_channel("ops")
        entries = [
            {"name": "wiki", "path": str(wiki), "base_url": "https://wiki.example"},
            {"name": "team", "remote": "team:", "sync_minutes": 0.02},
        ]
        values = {"report_channels": [slack.qualified(ops)], "folders": entries}
        settings = QUICK + tomlkit.dumps(values | {"restricted": [{"path": "team/hr"}]})
        environment = slack.env | claude_server.environment
        async with Installed(folder, home.root, environment, settings) as installed:
            await installed.start()
            await slack.connected()
            await eventually(lambda: list(home.wiki.rglob("lunch*")), seconds=90)
            parking, lunch = await answer(slack, PARKING), await answer(slack, LUNCH)
            assert "<https://wiki.example/parking.md|wiki/parking.md" in parking.text
            link = re.search(r"<(http[^|]+)\|team/Office life/lunch.md", lunch.text)[1]
            signed_in = link.replace("://", f"://bot:{PASSWORD}@")
            async with aiohttp.request("GET", signed_in) as served:
                assert await served.text() == "Lunch is served at 12:30."

            claude_server.requests.clear()
            await answer(slack, f"What is in <{link}>?")
            [asked, *_] = [request for request in claude_server.requests if not request.schema]
            assert "leads to the document team/Office life/lunch.md" in asked
            assert "12:30" in asked

            before = parking.text, lunch.text
            (wiki / "parking.md").write_text("Visitors park in bay 23.")
            drive.write({"Office life/lunch.md": "Lunch is served at 13:15."})
            await eventually(lambda: parking.text != before[0] and lunch.text != before[1])
            assert "bay 23" in (await answer(slack, PARKING)).text
            assert "13:15" in (await answer(slack, LUNCH)).text

            drive.stop()
            await eventually(lambda: [p for p in slack.posts(ops) if "A drive cannot" in p.text])
            assert "13:15" in (await answer(slack, LUNCH)).text
            status = await slack.say("status")
            [told] = await eventually(lambda: slack.replies(status))
            assert re.search(r"Folder wiki: documents: 1, last synced [^.\n]+\n", told.text)
            assert re.search(r"Drive team: documents: 1, last synced .+ Not up to date", told.text)
            assert await installed.stop() == 0
    assert not list(folder.iterdir())
    assert PASSWORD not in installed.log.read_text()
