"""Asks a running service many different questions, and watches its memory."""

import asyncio
import random
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.shuffled_folder import grow, passages_of
from benchmarks.stage import WITH_VECTORS, Stage, open_stage
from core.store.home import Home
from tests.servers.chat import ChatServer, Said
from tests.servers.claude import Cite, Reply, Request

CHANNELS = 10


class Load:
    """No question is asked twice, so none is answered from memory."""

    def __init__(self, stage: Stage, texts: Sequence[str], seed: int = 0) -> None:
        self._stage, self._texts, self._chance = stage, texts, random.Random(seed)
        self._places = [(c, c.add_channel(f"t{n}")) for n in range(CHANNELS) for c in stage.chats]
        self._asked = 0
        stage.claude.respond = _cite_first

    async def ask(self, thread: tuple[ChatServer, Said] | None = None) -> tuple[ChatServer, Said]:
        self._asked += 1
        words = re.findall(r"[A-Za-z]{3,}", self._chance.choice(self._texts))[:200]
        start = self._chance.randrange(max(len(words) - 8, 1))
        text = f"What is said about {' '.join(words[start : start + 8])} in case {self._asked}?"
        if thread:
            return thread[0], await thread[0].say(text, thread=thread[1], mention=False)
        chat, channel = self._places[self._asked % len(self._places)]
        return chat, await chat.say(text, channel=channel)

    async def round_trip(self, poll: float = 0.001) -> float:
        """Seconds from the event going out to the whole reply standing in its thread."""
        began = time.perf_counter()
        asked = await self.ask()
        async with asyncio.timeout(300):
            while not is_answered(*asked):
                await asyncio.sleep(poll)
        return time.perf_counter() - began

    async def flood(self, questions: int, at_once: int = 32) -> float:
        """Answers a second, when the next question is always waiting."""
        left, began = iter(range(questions)), time.perf_counter()

        async def asker() -> None:
            for _ in left:
                await self.round_trip(poll=0.05)

        await asyncio.gather(*(asker() for _ in range(at_once)))
        return questions / (time.perf_counter() - began)

    def megabytes(self) -> float:
        """Resident, with mapped files and the workers. Pages that they share count once."""
        return sum(process.memory_full_info().pss for process in self._processes()) / 1e6

    async def quiet(self) -> None:
        """Waits until the work behind a start, such as summaries and views, is done."""
        used = 0.0
        while True:
            before, used = used, sum(sum(p.cpu_times()[:2]) for p in self._processes())
            if 0 <= used - before < 0.3:
                return
            await asyncio.sleep(3)

    def _processes(self) -> list[psutil.Process]:
        service = psutil.Process(self._stage.bot.service.pid)
        return [service, *service.children(recursive=True)]


@asynccontextmanager
async def warm_service(data: Path) -> AsyncIterator[tuple[Stage, Load]]:
    """On a folder of 50,000 passages."""
    texts = await passages_of(data)
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "share"), Home(Path(scratch, "home"))
        await grow(folder, home, texts, 50_000)
        async with open_stage(folder, home.root, WITH_VECTORS) as stage:
            load = Load(stage, texts)
            await stage.start()
            await load.round_trip()
            await load.quiet()
            yield stage, load


def is_answered(chat: ChatServer, said: Said) -> bool:
    return any(reply.buttons for reply in chat.replies(said))


def _cite_first(request: Request) -> Reply:
    first = request.citable()[:1]
    return Reply(*(Cite(c["cited_text"].strip(), c) for c in first), " That is all I found.")
