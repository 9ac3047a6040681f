import pytest

from tests.servers.discord import DiscordServer


@pytest.fixture
async def chat():
    async with DiscordServer() as server:
        yield server
