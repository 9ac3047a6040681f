import pytest

from tests.core.dispatch.conftest import desk
from tests.core.memory.team import DOCUMENTS, Team, clerk

__all__ = ["desk"]


@pytest.fixture
def settings():
    return {"restricted": [{"path": "hr"}]}


@pytest.fixture
async def team(desk, folder, claude_server):
    claude_server.structured = clerk
    team = Team(desk, folder)
    await team.shelve(DOCUMENTS)
    return team
