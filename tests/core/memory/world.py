"""A folder, its home and a Claude server, for the state machines, which cannot use fixtures."""

import asyncio
import re
import shutil
import tempfile
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path

from hypothesis.stateful import RuleBasedStateMachine

from bot.config.environment import Environment
from bot.wiring import open_desk
from core.store.home import Home
from tests.core.memory.team import Team, cheap_model
from tests.servers.claude import ClaudeServer

CODE = re.compile(r"zq[a-j]{4}")
"""Each fact, note and marked question has one, which shows wherever it turns up."""


class Installation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.folder, self.home = self.root / "share", Home(self.root / "home")
        self.folder.mkdir()
        self.home.root.mkdir()
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.run = self.runner.run
        self.numbers = count(1000)
        self.server = server = self.run(ClaudeServer().__aenter__())
        server.structured = cheap_model
        self.keys = Environment(anthropic_api_key=server.key, anthropic_base_url=server.url)

    def teardown(self):
        self.run(self.stack.aclose())
        self.run(self.server.__aexit__())
        self.runner.close()
        shutil.rmtree(self.root)

    def new_code(self):
        return "zq" + "".join("abcdefghij"[int(digit)] for digit in str(next(self.numbers)))

    def reopen(self, setup):
        self.run(self.stack.aclose())
        self.team = Team(self.run(self.stack.enter_async_context(open_desk(setup))), self.folder)
