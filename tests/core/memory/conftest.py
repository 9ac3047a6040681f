import pytest

from tests.core.dispatch.conftest import desk
from tests.core.memory.team import DOCUMENTS, Team, cheap_model

__all__ = ["desk"]


@pytest.fixture
def settings():
    return {"restricted": [{"path": "hr"}]}


@pytest.fixture
async def team(desk, folder, claude_server):
    claude_server.structured = cheap_model
    team = Team(desk, folder)
    await team.change_files(DOCUMENTS)
    return team
