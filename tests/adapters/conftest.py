import pytest

from tests.adapters.bot import attached
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer


@pytest.fixture(params=[SlackServer, DiscordServer], ids=lambda server: server.name)
async def chat(request):
    async with request.param() as server:
        yield server


@pytest.fixture
async def idle(chat):
    """The bot before it listens."""
    async with attached(chat) as bot:
        yield bot


@pytest.fixture
async def bot(idle):
    await idle.start()
    return idle
