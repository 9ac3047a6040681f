"""What a repeat costs, and whether a large wiki makes anything dearer.

The folder and its wiki are generated. Claude is the loopback server, which replies at once.
"""

import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.results import Result
from bot.config.environment import Environment
from bot.config.settings import Settings
from bot.setup import Setup
from bot.wiring import open_desk
from core.access import Scope
from core.chat.events import Address
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.desk import Desk
from core.dispatch.request import Request
from core.library.documents import Evidence
from core.llm.messages import estimate_tokens
from core.memory.answers import Answer
from core.memory.history.exchanges import Exchange
from core.memory.keyword_ranking import stored_terms
from core.memory.wiki import claim_extraction, claims
from core.store.home import Home
from tests.servers.claude import ClaudeServer

SIZES = (10, 5000)
SAMPLES = 40
SECTIONS = 50
THINGS = ["permit", "deposit", "licence", "voucher", "pass", "subscription", "warranty", "badge"]
SETTINGS = {
    "search": {"embedding_model": ""},
    "budget": {"daily_usd": 1e6, "background_usd": 1e6},
    "memory": {"summaries": False},
}


@dataclass(frozen=True, slots=True)
class Costs:
    """In ms, but for `tokens`."""

    first: list[float]
    repeat: list[float]
    rechecked: list[float]
    briefing: list[float]
    update: list[float]
    tokens: list[int]


async def measure(data: Path) -> list[Result]:
    small, large = [await costs(concepts) for concepts in SIZES]
    update, tokens = median(large.update), median(large.tokens)
    update_before, tokens_before = median(small.update), median(small.tokens)
    wiki = f"{SIZES[1]:,} concepts"
    return [
        _repeat(f"A repeat, recorded, with {wiki}", large.repeat, large.first),
        _repeat("The same after an unrelated file was added", large.rechecked, large.first),
        Result(
            f"Memory's briefing for a question, with {wiki}",
            f"{median(large.briefing):.1f} ms",
            f"with {SIZES[0]}: {median(small.briefing):.1f} ms",
            "under 10 ms",
            median(large.briefing) < 10,
        ),
        Result(
            f"One wiki update with {wiki}",
            f"{tokens:,.0f} tokens in, {update:.0f} ms",
            f"with {SIZES[0]}: {tokens_before:,.0f} tokens ({tokens / tokens_before:.2f}x), "
            f"{update_before:.0f} ms ({update / update_before:.2f}x)",
            "at most 1.5x the tokens and 2x the time",
            tokens <= 1.5 * tokens_before and update <= 2 * update_before,
        ),
    ]


def _repeat(work: str, times: list[float], first: list[float]) -> Result:
    slow, ratio = quantiles(times, n=20)[-1], median(times) / median(first)
    return Result(
        work,
        f"{median(times):.1f} ms, p95 {slow:.1f} ms",
        f"a first answer from an instant model: {median(first):.0f} ms ({ratio:.2f}x)",
        "under 50 ms",
        slow < 50,
    )


async def costs(concepts: int) -> Costs:
    found = Costs([], [], [], [], [], [])
    async with wiki_of(concepts) as (desk, server):
        for number in range(SIZES[1], SIZES[1] + SAMPLES):
            found.briefing.append(await timed(desk.memory.brief(Scope(), question(number))))
            found.first.append(await timed(ask(desk, question(number), "sources")))
            found.update.append(await timed(claim_extraction.file_next(desk.library, desk.claude)))
            found.tokens.append(estimate_tokens(server.requests[-1].body))
            found.repeat.append(await timed(ask(desk, question(number), "repeat")))
        assert (await desk.memory.status(Scope())).concepts == concepts + SAMPLES
        (desk.library.folder / "menu.md").write_text("Soup on Mondays.")
        await desk.library.indexer.sync()
        for number in range(SIZES[1], SIZES[1] + SAMPLES):
            found.rechecked.append(await timed(ask(desk, question(number), "repeat")))
    return found


def title(number: int) -> str:
    name = "".join("bcdfgkmprt"[int(digit)] for digit in f"{number:04}")
    return f"{name.title()}on {THINGS[number % len(THINGS)]}"


def question(number: int) -> str:
    return f"What does the {title(number)} cost for staff?"


def file_cited(request: Any) -> dict[str, Any]:
    empty: dict[str, Any] = {"keywords": [], "related": [], "contradicts": []}
    return {
        "claims": [
            {"concept": passage["headings"][-1], "text": quote, "quotes": [quote], **empty}
            for passage in json.loads(request.text)["passages"]
            for quote in passage["cited"]
        ]
    }


@asynccontextmanager
async def wiki_of(concepts: int) -> AsyncIterator[tuple[Desk, Any]]:
    """The same folder each time, with claims for its first sections. All share common words."""
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "share"), Home(Path(scratch, "home"))
        folder.mkdir()
        home.root.mkdir()
        for start in range(0, SIZES[1] + SAMPLES, SECTIONS):
            sections = (
                f"# {title(n)}\n\nThe {title(n)} has a cost for staff of {n + 7} euros a year.\n"
                for n in range(start, start + SECTIONS)
            )
            (folder / f"prices-{start:04}.md").write_text("\n".join(sections))
        async with ClaudeServer(keep=1) as server:
            server.structured = file_cited
            keys = Environment(anthropic_api_key=server.key, anthropic_base_url=server.url)
            async with open_desk(
                Setup(folder, home, keys, Settings.model_validate(SETTINGS))
            ) as desk:
                await desk.library.indexer.sync()
                await _seed(desk, concepts)
                await desk.claude.connect()
                yield desk, server


async def _seed(desk: Desk, concepts: int) -> None:
    catalog, origin = (
        desk.library.catalog,
        Exchange(0, 0, "seed", Scope(), "", "", Answer("", "none")),
    )
    passages = [
        (document, passage)
        for document in await catalog.documents(Scope())
        for passage in await catalog.passages(Scope(), document)
    ]
    async with desk.db.transaction() as tx:
        for document, passage in passages[:concepts]:
            name, text = passage.text.splitlines()
            quote = Evidence(document.id, document.content, passage.ordinal, text)
            claim = claims.NewClaim(name, text, (quote,), stored_terms(text))
            await claims.add(tx, Scope(), origin, claim)


async def ask(desk: Desk, text: str, route: str = "") -> None:
    address = Address("bench", "channel", uuid.uuid4().hex)
    request = Request(address.session, text, Asker("bench:1", "", Scope(address.session)), address)
    answered = await answering.answer(desk, request, lambda progress: None)
    async with desk.db.transaction() as tx:
        await answering.store(desk, tx, request, answered)
    assert route in ("", answered.answer.route), f"{answered.answer.route} in place of {route}"


async def timed(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000
