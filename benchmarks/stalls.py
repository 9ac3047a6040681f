"""The event loop's longest stall on awkward input, and an edit's wait beside a large file.

A stall is measured from outside, as the longest time that the service takes to answer /healthz.
"""

import asyncio
import random
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from urllib.request import ProxyHandler, build_opener

from PIL import Image

from benchmarks.results import Result
from benchmarks.stage import Stage, open_stage
from core.access import Scope
from core.chat import inbox
from core.chat.rendering.bounds import MOST_MESSAGES
from core.chat.sending import outbox
from core.library.library import Library, LibraryOptions, open_library
from core.store.database import open_database
from core.store.home import Home
from tests.servers.claude import Cite, Reply, Request, Use
from tests.waiting import eventually

LOG_BYTES = 100_000_000
FILE_BYTES = 50_000_000
"""Just under the default limit for an attachment, and for a file that is sent."""
COLUMNS = range(600)
ROWS = "".join(f"row {n},{n * 7},paid on day {n % 28}\n" for n in range(15_000))
SHEETS = {
    "a 400 KB cell": ("walrus", "name,note\nwalrus," + "12 owed " * 50_000),
    "a 1.6 MB cell": ("bison", "name,note\nbison," + "34 owed " * 200_000),
    "600 columns": (
        "camel",
        ",".join(f"camel {n}" for n in COLUMNS) + ("\n" + ",".join(map(str, COLUMNS))) * 20,
    ),
    "two stray quotes": ("dingo", f'name,sum,note\ndingo,1,"late\n{ROWS}dingo,2,late"\n'),
}
TEXTS = {
    "a letter and 5,900 combining accents": "a" + "\u0301" * 5900,
    "20,000 `<`": "<" * 20_000,
    "20,000 characters of `![`": "![" * 10_000,
}
TOOLS = {
    "with `outline` on": Use("outline", document="large.log"),
    "with `read` for a section of": Use("read", document="large.log", section="Errors"),
    "with `read_whole` on": Use("read_whole", document="large.log"),
    "with `look` on": Use("look", document="large.log", page=1),
    "with `find` in": Use("find", text="finished request"),
    "with `changes` on": Use("changes", days=1),
}

T = TypeVar("T")


async def measure(data: Path) -> list[Result]:
    async with _serving() as (stage, library):
        await _ask(stage, library, "What does the welcome say?")
        idle, _ = await _longest_stall(stage, partial(asyncio.sleep, 2))
        cases = {f"a CSV with {name}": f"What is the {w} sum?" for name, (w, _) in SHEETS.items()}
        results = []

        async def add_stall(what: str, work: Callable[[], Awaitable[int]]) -> None:
            stall, messages = await _longest_stall(stage, work)
            results.append(
                Result(
                    f"The loop's longest stall, {what}",
                    f"{stall * 1000:.0f} ms, messages: {messages}",
                    f"{idle * 1000:.0f} ms when idle",
                    f"under 100 ms, and at most {MOST_MESSAGES} messages",
                    stall < 0.1 and 0 < messages <= MOST_MESSAGES,
                )
            )

        for name, text in (cases | TEXTS).items():
            await add_stall(f"asked about {name}", partial(_ask, stage, library, text))
        attached = {"attached.log": _log(FILE_BYTES)}
        stage.claude.respond = partial(_use_first, Use("outline", document="attached.log"))
        await add_stall("with a 50 MB log attached", partial(_in_thread, stage, library, attached))
        stage.claude.respond = partial(_use_first, Use("send_file", document="photo.bmp"))
        await add_stall("sending a 50 MB file", partial(_in_thread, stage, library, {}))
        stage.claude.respond = _cite_first
        results.append(await _edit_beside_a_log(library))
        await add_stall("when that log grows", partial(_append_to_log, stage, library))
        for number, (name, use) in enumerate(TOOLS.items()):
            stage.claude.respond = partial(_use_first, use)
            question = f"What does large.log say of worker {number}?"
            await add_stall(f"{name} that log", partial(_ask, stage, library, question))
        return results


@asynccontextmanager
async def _serving() -> AsyncIterator[tuple[Stage, Library]]:
    """Yields the running service, and its library as another process reads it."""
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "share"), Home(Path(scratch, "home"))
        folder.mkdir()
        (folder / "welcome.md").write_text("The welcome says hello.")
        _write_photo(folder / "photo.bmp")
        for word, text in SHEETS.values():
            (folder / f"{word}.csv").write_text(text)
        options = LibraryOptions.model_validate({"search": {"embedding_model": ""}})
        async with open_stage(folder, home.root) as stage:
            stage.claude.respond = _cite_first
            with (home.root / "threadlore.toml").open("a") as settings:
                settings.write(f'[[served]]\nplace = "{stage.chats[0].place}"\nsend_files = true\n')
            await stage.start()
            async with (
                open_database(home.database) as db,
                open_library(folder, home, db, options) as library,
            ):
                yield stage, library


async def _ask(stage: Stage, library: Library, text: str) -> int:
    """Asks with the slash command, whose reply repeats the question, and counts the messages."""
    (slack, discord), counts = stage.chats, []
    for chat, longest in ((slack, len(text)), (discord, 6000)):
        before = len(chat.posts())
        await chat.slash(text[:longest])
        await eventually(lambda chat=chat, before=before: len(chat.posts()) > before, seconds=300)
        await eventually(partial(_is_idle, library), seconds=300)
        counts.append(len(chat.posts()) - before)
    return max(counts)


async def _in_thread(stage: Stage, library: Library, files: dict[str, bytes]) -> int:
    """Asks on Slack with these files attached, and counts the messages."""
    slack = stage.chats[0]
    said = await slack.say("What is there in the file?", files=files)
    await eventually(lambda: slack.replies(said), seconds=300)
    await eventually(partial(_is_idle, library), seconds=300)
    if not (files or any(reply.files for reply in slack.replies(said))):
        raise RuntimeError("no file was sent")
    return len(slack.replies(said))


async def _is_idle(library: Library) -> bool:
    return not await inbox.depth(library.db) and not await outbox.depth(library.db)


async def _longest_stall(stage: Stage, work: Callable[[], Awaitable[T]]) -> tuple[float, T]:
    url, done = (stage.bot.home / "health.url").read_text().strip(), threading.Event()

    def probe() -> float:
        longest, opener = 0.0, build_opener(ProxyHandler({}))
        while not done.wait(0.005):
            began = time.perf_counter()
            opener.open(url).close()
            longest = max(longest, time.perf_counter() - began)
        return longest

    probing = asyncio.create_task(asyncio.to_thread(probe))
    try:
        result = await work()
    finally:
        done.set()
    return await probing, result


async def _edit_beside_a_log(library: Library) -> Result:
    async def edit() -> float:
        word, began = f"code{time.time_ns()}", time.perf_counter()
        (library.folder / "welcome.md").write_text(word)

        async def is_found() -> bool:
            await asyncio.sleep(0.2)  # Searching without a pause would slow the indexer.
            return any(word in hit.passage.text for hit in await library.search.find(Scope(), word))

        await eventually(is_found, seconds=600)
        return time.perf_counter() - began

    async def is_taken_in() -> bool:
        is_listed = await library.db.row("SELECT 1 FROM documents WHERE path = 'large.log'")
        return bool(is_listed) and not await library.db.row("SELECT 1 FROM word_backlog")

    alone = await edit()
    (library.folder / "large.log").write_bytes(_log(LOG_BYTES))
    waits = [await edit()]
    while not await is_taken_in():
        waits.append(await edit())
    return Result(
        f"The slowest of {len(waits)} small edits to be found, beside a 100 MB log",
        f"{max(waits):.1f} s",
        f"{alone:.1f} s alone",
        "under 10 s",
        max(waits) < 10,
    )


def _write_photo(file: Path) -> None:
    Image.new("RGB", (5000, FILE_BYTES // 15_000), "teal").save(file)


def _log(size: int) -> bytes:
    chance = random.Random(0)
    lines = (
        f"12:00:{n % 60:02} worker {n % 9} finished request {chance.getrandbits(32):x} well\n"
        for n in range(size // 45)
    )
    return "".join(lines).encode()[:size]


async def _append_to_log(stage: Stage, library: Library) -> int:
    """Adds a line, waits until it is found, and asks about it."""
    with (library.folder / "large.log").open("a") as log:
        log.write("\nThe yak has come.\n")

    async def is_found() -> bool:
        await asyncio.sleep(0.5)
        return any("yak" in hit.passage.text for hit in await library.search.find(Scope(), "yak"))

    await eventually(is_found, seconds=600)
    return await _ask(stage, library, "Has the yak come?")


def _use_first(use: Use, request: Request) -> Reply:
    return Reply(use) if len(request.body["messages"]) == 1 else _cite_first(request)


def _cite_first(request: Request) -> Reply:
    cited = (Cite(citable["cited_text"].strip(), citable) for citable in request.citable()[:1])
    return Reply(*cited, " That is all I found.")
