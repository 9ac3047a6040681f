import pytest

from tests.servers.slack import SlackServer


@pytest.fixture
async def chat():
    async with SlackServer() as server:
        yield server
