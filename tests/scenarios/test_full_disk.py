"""The real process, whose every write to a file fails for a while, its log's included."""

import asyncio
import resource
import sys

import aiohttp
import pytest

from tests.process import QUICK, Installed
from tests.servers.claude import cite_best
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer
from tests.waiting import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
FACTS = {
    "How many days of leave?": "Everyone gets 25 days of leave",
    "Where do visitors park?": "Visitors park in bay 17",
    "What is refunded for hotels?": "Hotels are refunded up to 140 euros",
    "When does the canteen open?": "The canteen opens at noon",
}


async def test_a_full_disk_loses_nothing_that_was_accepted(claude_server, folder, home):
    for number, fact in enumerate(FACTS.values()):
        (folder / f"{number}.md").write_text(fact)
    questions, is_full = list(FACTS), asyncio.Event()

    async def respond(request):
        await is_full.wait()
        return cite_best(request)

    async def is_failing():
        async with aiohttp.request("GET", (home.root / "health.url").read_text().strip()) as got:
            return "database" in (await got.json())["problems"]

    claude_server.respond = respond
    settings = f"{QUICK}memory.summaries = false\n"
    settings += f'[[served]]\nplace = "{DiscordServer.place}"\n'
    async with SlackServer() as slack, DiscordServer() as discord:
        chats, environment = (slack, discord), slack.env | discord.env | claude_server.environment
        async with Installed(folder, home.root, environment, settings) as installed:
            await installed.start()
            await asyncio.gather(slack.connected(), discord.connected())
            asked = [(chat, await chat.say(questions.pop(0))) for chat in chats]
            await eventually(lambda: claude_server.count == 2, seconds=90)

            pid, limit = installed.service.pid, resource.RLIMIT_FSIZE
            roomy = resource.prlimit(pid, limit)
            resource.prlimit(pid, limit, (0, roomy[1]))
            is_full.set()
            asked += [(chat, await chat.say(questions.pop(0))) for chat in chats]
            await eventually(is_failing)
            assert slack.unacknowledged
            resource.prlimit(pid, limit, roomy)
            await slack.redeliver()

            await eventually(lambda: all(any(r.buttons for r in c.replies(s)) for c, s in asked))
            assert await installed.stop() == 0
        for (chat, said), fact in zip(asked, FACTS.values(), strict=True):
            [reply] = chat.replies(said)
            assert fact in reply.text
