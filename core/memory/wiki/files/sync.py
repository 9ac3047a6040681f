"""Keeps the files under `wiki/` in line with memory and the folder."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from core.access import Scope
from core.chat.normalized_text import digest
from core.library.catalog import Extent
from core.library.library import Library
from core.memory import summaries
from core.memory.evidence import covered, open_scope
from core.memory.wiki.files import markdown, saved_answer_files, source_pages
from core.memory.wiki.files.concepts_page import WikiPage
from core.store.home import Home, write_atomically
from core.store.state import get_state, set_state

Write = Callable[[Path], Awaitable[bool]]
"""Writes one file or folder, and returns whether it is now whole."""
SHOWN = "memory.views"
IMPORT_SECONDS = 30
"""How long new documents may go unlisted while more are being taken in."""
MOST_QUESTIONS = 1000
QUESTIONS = f"""
    SELECT at, question, route, json_remove(scope, '$.session', '$.history') AS scope
    FROM traces WHERE audience = 'open' AND question != '' ORDER BY id DESC LIMIT {MOST_QUESTIONS}
"""


class _Listed(NamedTuple):
    """When `index.md` and `sources/` were last brought up to date, and with what."""

    scope: Scope
    extent: Extent
    at: float


class WikiFiles:
    """Writes the wiki's files. All show the open scope, with every restricted path hidden."""

    def __init__(self, library: Library, home: Home) -> None:
        self._library = library
        self._home = home
        self._wiki = WikiPage(library)
        self._unwritten = source_pages.Backlog()
        self._listed: _Listed | None = None

    async def settle(self, source_seconds: float = math.inf) -> None:
        """Rewrite each file that is behind, spending at most `source_seconds` on `sources/`."""
        library = self._library
        home = self._home
        db = library.db
        scope = open_scope(library)
        before = await library.catalog.extent()
        ticks = {row["name"]: row["count"] for row in await db.rows("SELECT * FROM ticks")}
        ticks["folder"] = await library.catalog.files_revision()
        ticks["catalog"] = await library.catalog.revision()
        shown = await get_state(db, SHOWN, {})
        # How each file or folder is written, and the changes that put it behind.
        files: dict[str, tuple[Write, list[str]]] = {
            "outputs": (
                lambda _: saved_answer_files.settle(library, home),
                ["catalog", "saved", "votes"],
            ),
            "wiki.md": (_page(self._wiki.text, scope), ["folder", "claims", "votes"]),
            "queries.md": (_page(partial(_queries, library), scope), ["questions"]),
        }
        sources = partial(source_pages.settle, seconds=source_seconds, backlog=self._unwritten)
        waits = await self._waits_for_import(scope)
        if not waits:
            self._listed = None
            files["index.md"] = _page(partial(_index, library), scope), ["folder", "summaries"]
            files["sources"] = partial(sources, library, scope), ["folder"]
        for name, (write, follows) in files.items():
            state = digest(scope.hidden, scope.lifted, [ticks[tick] for tick in follows])
            if shown.get(name) != state or not (home.wiki / name).exists():
                shown[name] = state if await write(home.wiki / name) else ""
                await set_state(db, SHOWN, shown)
        if not waits:
            # The files may have missed any change since the start, and show any document so far.
            after = await library.catalog.extent()
            extent = Extent(before.last_change, after.last_document)
            self._listed = _Listed(scope, extent, time.monotonic())

    async def _waits_for_import(self, scope: Scope) -> bool:
        """Whether to put off the files that list every document, since more are being added.

        They never wait while they show something that has changed, gone or been restricted.
        """
        listed = self._listed
        if not (listed and listed.scope == scope and self._library.indexer.lag):
            return False
        is_recent = time.monotonic() - listed.at < IMPORT_SECONDS
        return is_recent and await self._library.catalog.has_only_grown(listed.extent)


def _page(render: Callable[[Scope], Awaitable[str]], scope: Scope) -> Write:
    async def write(file: Path) -> bool:
        await asyncio.to_thread(write_atomically, file, (await render(scope)).encode())
        return True

    return write


async def _index(library: Library, scope: Scope) -> str:
    documents = await library.catalog.documents(scope)
    lines = await summaries.of(library.db, scope, documents)
    return await asyncio.to_thread(markdown.index, documents, lines)


async def _queries(library: Library, scope: Scope) -> str:
    return await asyncio.to_thread(
        markdown.queries, covered(scope, await library.db.rows(QUESTIONS))
    )
