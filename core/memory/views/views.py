"""Rewrites each view that is behind. All show the open scope, with every restricted path hidden."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from core.access import Scope
from core.library.library import Library
from core.memory import claims, summaries
from core.memory.evidence import open_scope
from core.memory.traces import SCOPES
from core.memory.views import outputs, pages, sources
from core.memory.wording import digest
from core.store.home import Home, write_atomically
from core.store.state import get_state, set_state

SHOWN = "memory.views"
MOST_QUESTIONS = 1000
QUESTIONS = f"""
    SELECT at, question, route, json_remove(scope, '$.session') AS scope FROM traces
    WHERE audience = 'open' AND question != '' ORDER BY id DESC LIMIT {MOST_QUESTIONS}
"""


async def settle(library: Library, home: Home, source_seconds: float = math.inf) -> None:
    db, scope = library.db, open_scope(library)
    ticks = dict(map(tuple, await db.rows("SELECT * FROM ticks")))
    ticks["folder"] = await library.shelf.revision()
    shown = await get_state(db, SHOWN, {})

    async def page(name: str, render: Callable[[Library, Scope], Awaitable[str]]) -> bool:
        text = await render(library, scope)
        await asyncio.to_thread(write_atomically, home.wiki / name, text.encode())
        return True

    async def saved(_: str) -> bool:
        home.outputs.mkdir(parents=True, exist_ok=True)
        await outputs.settle(library, home)
        return True

    views: dict[str, tuple[Callable[[str], Awaitable[bool]], list[str]]] = {
        "outputs": (saved, ["folder", "saved", "votes"]),
        "wiki.md": (lambda name: page(name, _wiki), ["folder", "claims", "votes"]),
        "index.md": (lambda name: page(name, _index), ["folder", "summaries"]),
        "queries.md": (lambda name: page(name, _queries), ["questions"]),
        "sources": (
            lambda name: sources.settle(library, scope, home.wiki / name, source_seconds),
            ["folder"],
        ),
    }
    for name, (write, follows) in views.items():
        state = digest(scope.hidden, [ticks[tick] for tick in follows])
        is_behind = shown.get(name) != state or not (home.wiki / name).exists()
        if is_behind:
            shown[name] = state if await write(name) else ""
            await set_state(db, SHOWN, shown)


async def _index(library: Library, scope: Scope) -> str:
    documents = await library.shelf.documents(scope)
    lines = await summaries.of(library.db, scope, documents)
    return await asyncio.to_thread(pages.index, documents, lines)


async def _wiki(library: Library, scope: Scope) -> str:
    held = await claims.labelled(library, scope, await claims.every(library.db, scope))
    return await asyncio.to_thread(pages.wiki, held)


async def _queries(library: Library, scope: Scope) -> str:
    rows = await library.db.rows(QUESTIONS)
    scopes = {row["scope"] for row in rows}
    covered = {text for text in scopes if scope.covers(SCOPES.validate_json(text))}
    return await asyncio.to_thread(pages.queries, [r for r in rows if r["scope"] in covered])
