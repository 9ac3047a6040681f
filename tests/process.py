"""The installed `threadlore` command, as a process of its own."""

import asyncio
import json
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

THREADLORE = Path(sys.executable).with_name("threadlore")
QUICK = 'search.embedding_model = ""\nocr.enabled = false\nhealth.port = 0\n'


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


class Installed:
    """Commands on one home. `environment` adds to this process's."""

    def __init__(self, folder, home, environment=None, settings=QUICK):
        self.folder, self.home = folder, home
        self.environment = {"THREADLORE_HOME": str(home), **(environment or {})}
        self.log = home.with_name(f"{home.name}.log")
        self.service = None
        home.mkdir(exist_ok=True)
        (home / "threadlore.toml").write_text(settings)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        if self.service and self.service.returncode is None:
            await self.stop(signal.SIGKILL)

    async def command(self, *arguments, stdin=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await self._spawn(*arguments, "--folder", self.folder, **pipes)
        out, err = await process.communicate(stdin.encode())
        return Finished(process.returncode, out.decode(), err.decode())

    async def start(self):
        with self.log.open("a") as log:
            streams = {"stdin": asyncio.subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.service = await self._spawn("run", self.folder, **streams)

    async def stop(self, how=signal.SIGTERM):
        self.service.send_signal(how)
        return await self.service.wait()

    async def _spawn(self, *arguments, **streams):
        environment = os.environ | self.environment
        return await asyncio.create_subprocess_exec(
            THREADLORE, *arguments, env=environment, **streams
        )
