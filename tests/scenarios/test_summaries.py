"""A summary of a long report, from the message to the reply."""

import asyncio

from tests.core.agent.tools.test_read_whole import SMALL, findings, report
from tests.servers.claude import Cite, Use
from tests.waiting import eventually

ASKED = "Summarise the report"


async def test_progress_stop_and_memory(bot, chat, claude_server):
    bot.write("report.md", report())
    await bot.start(agent=SMALL)
    gate = asyncio.Event()

    async def held(request):
        if "Site 0 " not in request.text:
            await gate.wait()
        return findings(request)

    def summarise(request):
        if request.tool_results:
            return Cite("Site 39 closed.", "Site 39 ")
        return Use("read_whole", document="report.md")

    claude_server.judges["KeyQuotes"], claude_server.respond = held, summarise
    said = await chat.say(ASKED)
    await eventually(lambda: any("1 of 3 parts done" in r.text for r in chat.replies(said)))
    await bot.settle(await chat.say("stop", thread=said))
    assert claude_server.count == 1
    assert "parts done" not in chat.replies(said)[0].text

    gate.set()
    assert "in 3 parts" in (await bot.ask(ASKED)).text
    assert "in 3 parts" in (await bot.ask(ASKED)).text
    assert claude_server.count == 3

    bot.write("report.md", report().replace("Site 20 closed.", "Site 20 closed. It burned down."))
    await bot.desk.library.indexer.sync()
    await bot.ask(ASKED)
    assert claude_server.count == 5
