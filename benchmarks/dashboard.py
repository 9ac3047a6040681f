"""Times a dashboard at 10,000 documents and a busy week, beside the `status` of the same home."""

import os
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.results import Result
from benchmarks.search_speed import add_document
from bot.platforms import make_platforms
from bot.setup import load_setup
from bot.wiring import open_desk
from core.access import Scope
from core.dispatch.commands.status import status
from core.dispatch.dashboard.page import dashboard_of
from core.dispatch.dashboard.reader import Reader, reader_of
from core.dispatch.desk import Desk
from core.library.documents import Passage
from core.llm.ledger import Charge
from core.memory.answers import Answer, Citation
from core.memory.history import exchanges
from tests.servers.slack import SlackServer

DOCUMENTS = 10_000
QUESTIONS = 3_000
RUNS = 5
TEXT = "Everyone gets 25 days of leave a year. " * 10


async def measure(data: Path) -> list[Result]:
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "folder"), Path(scratch, "home")
        (folder / "0").mkdir(parents=True)
        home.mkdir()
        async with SlackServer() as slack:
            lead = slack.qualified(slack.add_user("Lead"))
            settings = f'approvers = ["{lead}"]\nsearch.embedding_model = ""\n'
            (home / "threadlore.toml").write_text(f'{settings}[[restricted]]\npath = "0"\n')
            with patch.dict(os.environ, slack.env, THREADLORE_HOME=str(home)):
                setup = load_setup(folder)
            platform = make_platforms(setup.environment)["slack"]
            async with open_desk(setup) as desk:
                await _fill(desk, [slack.add_channel(f"team-{n}") for n in range(20)])
                member = await reader_of(desk.gate, platform, slack.qualified(slack.user))
                approver = await reader_of(desk.gate, platform, lead)
                results = [
                    await _compare(desk, "A member's dashboard", member, most=2),
                    await _compare(desk, "An approver's dashboard", approver, most=8),
                ]
            await platform.close()
    return results


async def _compare(desk: Desk, work: str, reader: Reader, most: int) -> Result:
    baseline = await _ms(partial(status, desk.library, desk.claude, reader.asker))
    ms = await _ms(partial(dashboard_of, desk.library, reader))
    target = f"At most {most} times that"
    return Result(
        work, f"{ms:.0f} ms", f"`status`: {baseline:.0f} ms", target, ms <= most * baseline
    )


async def _fill(desk: Desk, channels: list[str]) -> None:
    for number in range(DOCUMENTS):
        passages = [Passage(0, None, "", (), TEXT)]
        await add_document(desk.db, f"{number % 40}/{number}.txt", "", None, passages)
    scope = desk.library.restrictions.open_scope
    cited = (Citation("passage", "1/1.txt", None, "", TEXT),) * 3
    for number in range(QUESTIONS):
        key = f"slack:{channels[number % len(channels)]}:{number}"
        answer = Answer(TEXT, "sources", cited if number % 10 else ())
        asked_in = Scope(key, hidden=scope.hidden)
        await exchanges.add(desk.db, key, asked_in, "slack:U1", f"Question {number}?", answer)
        await desk.claude.ledger.reserve(Charge("answer", "slack:U1", "", key), "model", 0.001)


async def _ms(work: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(RUNS):
        started = time.process_time()
        await work()
        times.append(time.process_time() - started)
    return 1000 * median(times)
