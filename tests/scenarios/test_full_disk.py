"""The real process, whose every write to a file fails for a while, its log's included."""

import asyncio
import resource
import sys

import aiohttp
import pytest

from tests.process import QUICK, Installed
from tests.servers.claude import Cite, Reply
from tests.waiting import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")


async def test_a_full_disk_loses_nothing_that_was_accepted(chat, claude_server, folder, home):
    (folder / "leave.md").write_text("Everyone gets 25 days of leave.\n")
    (folder / "travel.md").write_text("Hotels are refunded up to 140 euros.\n")
    settings = f"{QUICK}health.port = 0\nmemory.summaries = false\n"
    settings += f'[[served]]\nplace = "{chat.place}"\n'
    environment = chat.env | claude_server.environment

    def answers(said):
        return [reply.text for reply in chat.replies(said) if reply.buttons]

    async def is_failing():
        async with aiohttp.request("GET", (home.root / "health.url").read_text().strip()) as got:
            return "database" in (await got.json())["problems"]

    async with Installed(folder, home.root, environment, settings) as installed:
        await installed.start()
        await chat.connected()
        claude_server.script(
            Reply(Cite("It is 25 days.", "25 days"), gate=(gate := asyncio.Event()))
        )
        before = await chat.say("How many days of leave?")
        await eventually(lambda: any(not request.schema for request in claude_server.requests))

        pid, limit = installed.service.pid, resource.RLIMIT_FSIZE
        roomy = resource.prlimit(pid, limit)
        resource.prlimit(pid, limit, (0, roomy[1]))
        gate.set()
        during = await chat.say("What is refunded for hotels?")
        await eventually(is_failing)
        resource.prlimit(pid, limit, roomy)

        if chat.name == "slack":  # It sends again what was not acknowledged.
            await chat.redeliver()
        await eventually(lambda: answers(before) and answers(during))
        assert await installed.stop() == 0
    [first], [second] = chat.replies(before), chat.replies(during)
    assert ("25 days" in first.text, "140 euros" in second.text) == (True, True)
