"""Import these three into a conftest.py to have a Claude that talks to the loopback server."""

import pytest

from core.llm.claude import INDEX_MODEL, QUERY_MODEL, Claude
from core.llm.ledger import Ledger, LedgerOptions
from tests.servers.claude import ClaudeServer


@pytest.fixture
async def claude_server():
    async with ClaudeServer() as server:
        yield server


@pytest.fixture
def ledger(db):
    return Ledger(db, LedgerOptions())


@pytest.fixture
async def claude(claude_server, ledger):
    client = Claude(claude_server.key, claude_server.url, QUERY_MODEL, INDEX_MODEL, ledger)
    yield client
    await client.close()
