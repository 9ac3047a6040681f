"""`threadlore run` with no tokens, on a pseudo-terminal."""

import asyncio
import contextlib
import os
import pty
import re

import pytest

from tests.process import QUICK, THREADLORE
from tests.servers.claude import Cite, Reply, Use
from tests.servers.claude_fixtures import claude_server
from tests.waiting import eventually

__all__ = ["claude_server"]


class Screen:
    def __init__(self, terminal, process):
        self.terminal, self.process, self.raw = terminal, process, b""

    async def shows(self, text):
        """Waits for `text`, and forgets all that came before it."""

        def has_come():
            with contextlib.suppress(OSError):
                self.raw += os.read(self.terminal, 65536)
            plain = re.sub(rb"\x1b\[[?\d;]*[a-zA-Z]", b"", self.raw)
            _, found, rest = plain.partition(text.encode())
            self.raw = rest if found else self.raw
            return found

        await eventually(has_come, seconds=90)

    async def types(self, keys):
        await self.shows("\n>")
        os.write(self.terminal, keys.encode())


@pytest.fixture
def start(folder, home, claude_server):
    (folder / "leave.md").write_text("Everyone gets 25 days of leave a year.")
    home.settings.write_text(f"{QUICK}budget.background_usd = 0")  # Or it takes the script.
    settings = {"THREADLORE_HOME": str(home.root), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}

    @contextlib.asynccontextmanager
    async def on_a_terminal(*arguments):
        ours, theirs = pty.openpty()
        os.set_blocking(ours, False)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environment = os.environ | settings | claude_server.environment
        process = await asyncio.create_subprocess_exec(
            THREADLORE, *arguments, env=environment, **streams
        )
        try:
            yield Screen(ours, process)
            assert os.get_blocking(theirs), "a terminal that does not block loses long output"
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()
            os.close(ours)
            os.close(theirs)

    return on_a_terminal


async def test_it_shows_its_work_and_resumes_after_a_restart(start, folder, claude_server):
    claude_server.script(
        Reply(Use("read", document="leave.md"), thinking="The policy should say."),
        Cite("You get **25 days**.", "25 days"),
    )
    async with start("run", folder) as screen:
        await screen.shows("claude-sonnet-5-5")
        await screen.types("How much leave?\r")
        for text in ("The policy should say.", "read", "You get 25 days.", "1 file read · $"):
            await screen.shows(text)
        await screen.types("\x04")
        assert await screen.process.wait() == 0

    async with start("chat") as screen:
        await screen.shows("How much leave?")
        await screen.types("And leave for part-timers?\r")
        await screen.shows("0 files read")
    assert "How much leave?" in [r for r in claude_server.requests if not r.schema][-1]
