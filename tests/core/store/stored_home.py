"""A home of each released format is kept in `homes/`, so that later migrations are tried on it.

Before you release a new format, store a home of it, and leave the earlier ones as they are:

    .venv/bin/python -m tests.core.store.stored_home
"""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from core.store.migrate import current_format
from tests.process import Installed
from tests.servers.claude import ClaudeServer

HOMES = Path(__file__).with_name("homes")
FACT = "Everyone gets 25 days of leave a year."
QUESTION = "How many days of leave does everyone get?"
CARD = "Give amounts with their currency."
SESSION = "stored"
FILED = {"concept": "Leave", "text": FACT, "quotes": [FACT]}
FILED |= {"keywords": ["holiday"], "related": [], "contradicts": []}


def fill(folder):
    (folder / "leave.md").write_text(f"# Leave\n\n{FACT}\n")
    (folder / "travel.md").write_text("# Travel\n\nHotels are refunded up to 140 euros a night.\n")


async def dump_of_a_used_home(root):
    """Made with the commands, as an operator's would be."""
    (folder := root / "stored-share").mkdir()
    fill(folder)
    async with ClaudeServer() as claude:
        usual = claude.structured
        claude.structured = lambda request: (
            {"claims": [FILED]} if request.schema["title"] == "Filing" else usual(request)
        )
        installed = Installed(folder, root / "stored-home", claude.environment)
        for command in (
            ("cards", "propose", CARD),
            ("cards", "approve", "1"),
            ("query", QUESTION, "--session", SESSION),
            ("index",),
        ):
            finished = await installed.command(*command)
            assert finished.status == 0, finished.err
    with closing(sqlite3.connect(installed.home / "threadlore.db")) as connection:
        lines = ["PRAGMA journal_mode = WAL;", *connection.iterdump()]
    return "\n".join([*lines, f"PRAGMA user_version = {current_format()};", ""])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        dump = asyncio.run(dump_of_a_used_home(Path(scratch)))
    HOMES.mkdir(exist_ok=True)
    (file := HOMES / f"format-{current_format()}.sql").write_text(dump, encoding="utf-8")
    print(file)
