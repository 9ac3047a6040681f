"""Scenarios drive the whole service, with the real SDKs, against the loopback servers."""

import asyncio
from contextlib import AsyncExitStack

import pytest
import tomlkit

from bot.service.service import open_service
from bot.setup import load_setup
from core.chat import inbox
from core.chat.sending import outbox
from core.dispatch.replies import progress_message
from tests.core.conftest import thread_workers
from tests.servers.claude_fixtures import claude_server
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer
from tests.waiting import eventually

__all__ = ["claude_server", "thread_workers"]

SERVERS = {"slack": SlackServer, "discord": DiscordServer}
DOCUMENTS = {
    "leave.md": "# Leave\n\nEveryone gets 25 days of leave a year.\n",
    "travel.md": "# Travel\n\nHotels are refunded up to 140 euros a night.\n",
    "hr/pay.md": "# Pay\n\nThe bonus pool is 90210 euros.\n",
}


@pytest.fixture(params=SERVERS)
async def chat(request):
    async with SERVERS[request.param]() as server:
        yield server


@pytest.fixture
async def bot(chat, claude_server, folder, home, monkeypatch, thread_workers):
    """Not yet started: `await bot.start(**settings)`."""
    for name, value in {**chat.env, **claude_server.environment}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    monkeypatch.setattr(progress_message, "INDICATOR_SECONDS", progress_message.QUICK_SECONDS)
    bot = Bot(chat, folder, home)
    for path, text in DOCUMENTS.items():
        bot.write(path, text)
    yield bot
    await bot.stop()


class Bot:
    def __init__(self, chat, folder, home):
        self.chat, self.folder, self.home = chat, folder, home
        self._stack = AsyncExitStack()

    def write(self, path, data):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data.encode() if isinstance(data, str) else data)

    async def start(self, **settings):
        """Without settings, a second start keeps those of the first."""
        if settings or not self.home.settings.exists():
            usual = {"served": [{"place": self.chat.place}], "ocr": {"enabled": False}}
            usual["health"] = {"port": 0}
            usual["search"] = {"embedding_model": ""}
            usual["budget"] = {"background_usd": 0}  # Or it would take scripted replies.
            self.home.settings.write_text(tomlkit.dumps(usual | settings))
        self.service = await self._stack.enter_async_context(open_service(load_setup(self.folder)))
        self.desk = self.service.desk
        self.desk.platforms[self.chat.name].edit_seconds = 0.05
        await self.chat.connected()
        await self.desk.is_ready.wait()
        await eventually(lambda: self.desk.platforms[self.chat.name].connected)

    async def stop(self):
        await self._stack.aclose()
        await eventually(lambda: not self.chat.listening)

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    async def ask(self, text, **how):
        """Say something, and return the one message that answers it."""
        return await self.reply_to(await self.chat.say(text, **how))

    async def ask_directly(self, text, **how):
        return await self.reply_to(await self.chat.dm(text, **how))

    async def reply_to(self, said):
        await self.settle(said)
        [reply] = self.chat.replies(said)
        return reply

    async def settle(self, said=None):
        """Wait until `said` has arrived, and nothing is left to do or to post."""
        if said and not said.deleted:
            arrived = "SELECT 1 FROM inbox WHERE key LIKE '%:' || ?"
            await eventually(lambda: self.desk.db.row(arrived, said.id))
        else:
            # An event needs rounds of the loop to arrive. One long sleep may pass in a stall.
            for _ in range(50):
                await asyncio.sleep(0.001)

        async def is_idle():
            return not await inbox.depth(self.desk.db) and not await outbox.depth(self.desk.db)

        await eventually(is_idle)
