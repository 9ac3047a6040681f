import asyncio

import pytest
from typer.testing import CliRunner

from bot.cli import app
from tests.core.conftest import thread_workers
from tests.process import QUICK, Finished
from tests.servers.claude_fixtures import claude_server

__all__ = ["claude_server", "thread_workers"]


@pytest.fixture
def threadlore(folder, home, monkeypatch, thread_workers):
    """`await threadlore("status", "--json")` runs a command on `folder`, in this process."""
    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    home.settings.write_text(QUICK)
    (folder / "leave.md").write_text("# Leave\n\nEveryone gets 25 days of leave a year.\n")
    (folder / "travel.txt").write_text("Hotels are refunded up to 140 euros a night.\n")

    async def run(*arguments, stdin=None, folder=folder):
        words = [*map(str, arguments), *(["--folder", str(folder)] if folder else [])]
        result = await asyncio.to_thread(
            CliRunner().invoke, app, words, stdin, catch_exceptions=False
        )
        return Finished(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def with_key(claude_server, monkeypatch):
    for name, value in claude_server.environment.items():
        monkeypatch.setenv(name, value)
    return claude_server
