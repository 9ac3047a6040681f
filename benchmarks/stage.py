"""The installed service as its own process, with Slack, Discord and Claude on loopback."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.process import QUICK, Installed
from tests.servers.chat import ChatServer
from tests.servers.claude import ClaudeServer
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer
from tests.waiting import eventually

WITH_VECTORS = "health.port = 0\n"
UNCAPPED = "questions_per_hour = 0\nbudget.daily_usd = 1e6\n"


@dataclass(frozen=True, slots=True)
class Stage:
    bot: Installed
    chats: tuple[ChatServer, ...]
    claude: ClaudeServer

    async def start(self) -> None:
        await self.bot.start()
        await eventually(self._is_listening, seconds=120)

    def _is_listening(self) -> bool:
        if self.bot.service.returncode is not None:
            raise RuntimeError(f"the service did not start:\n{self.bot.log.read_text()[-2000:]}")
        return all(chat.listening for chat in self.chats)


@asynccontextmanager
async def open_stage(folder: Path, home: Path, settings: str = QUICK) -> AsyncIterator[Stage]:
    """The platforms' own rate limits are lifted. The service is not yet started."""
    async with SlackServer() as slack, DiscordServer() as discord, ClaudeServer(keep=1) as claude:
        environment = slack.env | discord.env | claude.environment
        served = f'[[served]]\nplace = "{discord.place}"\n'
        async with Installed(folder, home, environment, UNCAPPED + settings + served) as bot:
            yield Stage(bot, (slack, discord), claude)
