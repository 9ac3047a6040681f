"""Each question gets one reply, in order and with no leak, while everything around it fails."""

import asyncio
import random
import re
import signal
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.results import Result
from benchmarks.stage import Stage, open_stage
from core.store.home import write_atomically
from tests.servers.chat import ChatServer, Said
from tests.servers.claude import Cite, Failure, Reply, Request

FACT = "Every parcel leaves from the north dock."
TICKET = re.compile(r"ticket-[a-j]+")
WRONG = ("lost", "twice", "out of order", "leaked")
SECRET = "zq90210"
PATIENCE_SECONDS = 90


@dataclass(slots=True)
class Thread:
    chat: ChatServer
    user: str
    root: Said
    tickets: list[str] = field(default_factory=list)


class Settings:
    """Edits the settings as an operator might. No edit grants `hr` to anyone who asks."""

    ENTRIES = ("hr", "hr/dock.md")

    def __init__(self, file: Path) -> None:
        self._file, self._rest = file, file.read_text()
        self.lock = asyncio.Lock()
        """Held while the file is broken, since no service starts on a broken one."""
        self._restrict("hr")

    async def change(self, chance: random.Random) -> None:
        async with self.lock:
            try:
                if chance.random() < 0.3:
                    self._file.write_text("[[restricted")
                    await asyncio.sleep(1.5)
            finally:
                self._restrict(chance.choice([*self.ENTRIES, None]))

    def _restrict(self, path: str | None) -> None:
        entry = f'[[restricted]]\npath = "{path}"\n' if path else ""
        write_atomically(self._file, (self._rest + entry).encode())


async def measure(data: Path) -> list[Result]:
    with TemporaryDirectory() as scratch:
        count = await fault_run(Path(scratch), questions=1000, kills=20, seconds=200, seed=1)
    faults = ", ".join(f"{n} {name}" for name, n in sorted(count.items()) if name in FAULTS)
    return [
        Result(
            f"1,000 questions on both platforms, with {count['kills']} kills, {faults}",
            ", ".join(f"{count[name]} {name}" for name in WRONG),
            f"{count['answered']} answered, {count['told why not']} told why not",
            "none lost, twice, out of order or leaked",
            not any(count[name] for name in WRONG),
        )
    ]


async def fault_run(
    scratch: Path, questions: int, kills: int, seconds: float, seed: int
) -> Counter[str]:
    chance, count = random.Random(seed), Counter[str]()
    (folder := scratch / "parcels").mkdir()
    (folder / "dock.md").write_text(FACT)
    (folder / "hr").mkdir()
    (folder / "hr/dock.md").write_text(f"The parcel for each ticket leaves from dock {SECRET}.")
    async with open_stage(folder, scratch / "state") as stage:
        settings = Settings(stage.bot.home / "threadlore.toml")
        stage.claude.respond = lambda request: _respond(request, chance, count)
        await stage.start()
        threads = [await _direct(chat) for chat in stage.chats]
        async with asyncio.TaskGroup() as group:
            troubling = group.create_task(_trouble(stage, chance, count))
            meddling = group.create_task(_meddle(stage, settings, chance, count))
            killing = group.create_task(_kill(stage, settings, kills, seconds, chance, count))
            await _ask(stage, threads, questions, seconds, chance)
            await killing
            troubling.cancel()
            meddling.cancel()
        for chat in stage.chats:
            chat.heal()
        await _wait_for_replies(threads)
        # Stopping delivers all that is left, so a second reply would show by then.
        await stage.bot.stop()
        return count + _tally(threads)


async def _wait_for_replies(threads: list[Thread]) -> None:
    """Wait until every question has its reply, or no further one has come for a while."""
    missing, last_reply_at = _tally(threads)["lost"], time.monotonic()
    while missing and time.monotonic() - last_reply_at < PATIENCE_SECONDS:
        await asyncio.sleep(0.2)
        if (now_missing := _tally(threads)["lost"]) < missing:
            missing, last_reply_at = now_missing, time.monotonic()


async def _direct(chat: ChatServer) -> Thread:
    """Discord cannot list direct conversations, so only one that the bot knows is caught up."""
    said = await chat.dm(_question(ticket := "ticket-a"))
    thread = Thread(chat, chat.user, said, [ticket])
    async with asyncio.timeout(120):
        while _tally([thread])["lost"]:
            await asyncio.sleep(0.05)
    return thread


async def _ask(
    stage: Stage, threads: list[Thread], questions: int, seconds: float, chance: random.Random
) -> None:
    directs = threads[:]
    channels = {chat: [chat.add_channel(f"team-{n}") for n in range(3)] for chat in stage.chats}
    for number in range(len(threads), questions):
        ticket = "ticket-" + "".join("abcdefghij"[int(digit)] for digit in str(number))
        text, luck, open_threads = _question(ticket), chance.random(), threads[len(directs) :]
        if luck < 0.05:
            thread = chance.choice(directs)
            await thread.chat.dm(text)
        elif luck < 0.55 and open_threads:
            thread = chance.choice(open_threads[-10:])
            await thread.chat.say(text, thread.user, thread=thread.root, mention=luck < 0.2)
        else:
            chat = chance.choice(stage.chats)
            root = await chat.say(text, channel=chance.choice(channels[chat]))
            threads.append(thread := Thread(chat, chat.user, root))
        thread.tickets.append(ticket)
        await asyncio.sleep(chance.expovariate(questions / seconds))


async def _kill(
    stage: Stage,
    settings: Settings,
    kills: int,
    seconds: float,
    chance: random.Random,
    count: Counter[str],
) -> None:
    for _ in range(kills):
        await asyncio.sleep(chance.uniform(0.1, 1) * seconds / kills)
        await stage.bot.stop(signal.SIGKILL)
        count["kills"] += 1
        if count["kills"] % 2:
            _damage_index(stage.bot.home, chance, count)
        async with settings.lock:
            await stage.start()


FAULTS = (
    *("redeliveries", "dropped sockets", "429s", "failed calls", "Claude errors"),
    *("changes of settings", "damaged indexes"),
)


async def _meddle(
    stage: Stage, settings: Settings, chance: random.Random, count: Counter[str]
) -> None:
    """Changes the settings and damages the index under the running service."""
    while True:
        await asyncio.sleep(chance.uniform(0, 4))
        count["changes of settings"] += 1
        await settings.change(chance)
        if chance.random() < 0.2:
            _damage_index(stage.bot.home, chance, count)


def _damage_index(home: Path, chance: random.Random, count: Counter[str]) -> None:
    if files := sorted(home.glob("index/words/*.idx")):
        with suppress(FileNotFoundError), chance.choice(files).open("r+b") as stream:
            stream.write(bytes(len(stream.peek()) // 2))
            count["damaged indexes"] += 1


async def _trouble(stage: Stage, chance: random.Random, count: Counter[str]) -> None:
    while True:
        await asyncio.sleep(chance.uniform(0, 1))
        chat, call = chance.choice(stage.chats), chance.choice(("post", "edit"))
        [fault] = chance.choices(FAULTS[:4], (3, 1, 3, 3))
        count[fault] += 1
        if fault == "redeliveries":
            await chat.redeliver()
        elif fault == "dropped sockets":
            await chat.drop_sockets()
        elif fault == "429s":
            chat.fail(429, call)
        else:
            chat.fail(chance.choice((503, "drop")), call, after=chance.random() < 0.5)


async def _respond(request: Request, chance: random.Random, count: Counter[str]) -> Reply | Failure:
    """Slow enough at times for a draft, so that kills also find half-written messages."""
    count["leaked"] += SECRET in repr(request.body)
    await asyncio.sleep(chance.choice((0, 0, 0.3, 1.2)))
    fault = chance.choice(("overloaded", "cut", "early")) if chance.random() < 0.1 else None
    count["Claude errors"] += bool(fault)
    return Reply(Cite(f"{TICKET.findall(request.question)[0]}: {FACT}", FACT), fault=fault)


def _question(ticket: str) -> str:
    return f"Which dock does the parcel for {ticket} leave from?"


def _tally(threads: list[Thread]) -> Counter[str]:
    """A draft that was never finished counts as a lost reply."""
    count = Counter[str]()
    for thread in threads:
        replies = thread.chat.replies(thread.root)
        finished = [reply for reply in replies if reply.buttons or "sorry" in reply.text]
        count["leaked"] += sum(SECRET in reply.text for reply in replies)
        count["lost"] += max(len(thread.tickets) - len(finished), 0)
        count["twice"] += max(len(replies) - len(thread.tickets), 0)
        for ticket, reply in zip(thread.tickets, finished, strict=False):
            named = TICKET.findall(reply.text)
            count["answered" if named else "told why not"] += 1
            count["out of order"] += bool(named) and named != [ticket]
    return count
