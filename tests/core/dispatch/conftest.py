import pytest

from bot.config.environment import Environment
from bot.config.settings import Settings
from bot.setup import Setup
from bot.wiring import open_desk


@pytest.fixture
def settings():
    """Override this to open the desk with other settings."""
    return {}


@pytest.fixture
async def desk(folder, home, settings, claude_server, thread_workers):
    """With no platform. Write files into `folder`, then `await desk.library.indexer.sync()`."""
    quick = {"search": {"embedding_model": ""}, "ocr": {"enabled": False}}
    keys = Environment(anthropic_api_key=claude_server.key, anthropic_base_url=claude_server.url)
    async with open_desk(Setup(folder, home, keys, Settings(**quick | settings))) as opened:
        yield opened
