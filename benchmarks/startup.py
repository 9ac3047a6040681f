"""Times `status` and `search` on the example handbook, in turns with the first release.

It needs the repository's history, and pip for a package that only the first release uses.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.results import Result
from bot.config.environment import Environment

REPOSITORY = Path(__file__).parents[1]
FOLDER = REPOSITORY / "examples" / "handbook"
FIRST_RELEASE = "1122902"
COMMANDS = (("status",), ("search", "How many days of leave do I get?"))
ROUNDS = 11


@dataclass(frozen=True, slots=True)
class Release:
    """One tree of the code, with a home of its own and the default settings."""

    code: Path
    home: Path

    def run(self, *arguments: str) -> str:
        """Runs a command as a new process, with no key or token, and returns what it prints."""
        unset = {*map(str.upper, Environment.model_fields), "PYTHONDONTWRITEBYTECODE"}
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        environment |= {"PYTHONPATH": str(self.code), "THREADLORE_HOME": str(self.home)}
        program = [sys.executable, "-c", "from bot.cli import main; main()"]
        command = [*program, *arguments, "--folder", str(FOLDER)]
        return subprocess.check_output(command, cwd=self.home.parent, env=environment, text=True)

    def prepare(self) -> int:
        """Indexes the folder and fills the bytecode caches. Returns the number of documents."""
        facts = json.loads(self.run("index", "--json"))
        if facts["vectors"]["share"] < 1:
            raise RuntimeError(f"there are no vectors: {facts['vectors']['problem']}")
        for command in COMMANDS:
            self.run(*command)
        return int(facts["documents"])

    def seconds(self, command: tuple[str, ...]) -> tuple[float, float]:
        """Returns how long a command took, and how much processor time."""
        started, used = time.perf_counter(), _processor_seconds()
        self.run(*command)
        return time.perf_counter() - started, _processor_seconds() - used


async def measure(data: Path) -> list[Result]:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        first = Release(first_release(scratch / "code"), scratch / "first")
        today = Release(REPOSITORY, scratch / "today")
        documents = today.prepare()
        if first.prepare() != documents:
            raise RuntimeError("the two releases did not index the same files")
        return [compare(command, documents, today, first) for command in COMMANDS]


def first_release(target: Path) -> Path:
    """Unpacks the first release, and installs beside it the package that we no longer use."""
    target.mkdir()
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=REPOSITORY)
    subprocess.run(["tar", "-x"], input=archive, cwd=target, check=True)
    install = ["install", "--quiet", "--constraint", "constraints.txt", "--target", "."]
    subprocess.run([sys.executable, "-m", "pip", *install, "aiosqlite"], cwd=target, check=True)
    return target


def compare(command: tuple[str, ...], documents: int, today: Release, first: Release) -> Result:
    """Times a command in turns, so that a busy moment slows both releases alike."""
    rounds = [(*today.seconds(command), *first.seconds(command)) for _ in range(ROUNDS)]
    ours, our_processor, theirs, their_processor = map(median, zip(*rounds, strict=True))
    return Result(
        f"`{command[0]}` on {documents} files, as a new process",
        f"{ours:.2f} s, and {our_processor:.2f} s of processor time",
        f"the first release: {theirs:.2f} s ({ours / theirs:.2f}x), "
        f"and {their_processor:.2f} s ({our_processor / their_processor:.2f}x)",
        "at most 0.5x",
        ours <= theirs / 2,
    )


def _processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
