"""Runs memory's work in the background. Only the holder of the index lock may do it."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable

from core import supervision
from core.backoff import Backoff
from core.chat import inbox
from core.library.library import Library
from core.llm.claude import Claude
from core.memory import descriptions, summaries
from core.memory.evidence import open_scope
from core.memory.history import cited_messages, outdated_replies, quote_tracking
from core.memory.options import MemoryOptions
from core.memory.wiki import claim_extraction, corrections
from core.memory.wiki.files.sync import WikiFiles

POLL_SECONDS = 0.5
RETRY_SECONDS = 20
PATIENCE_SECONDS = 30
"""How long the check of quotes waits for a folder that keeps changing."""
QUICK_SECONDS = 15
QUICK_JOBS = 3
SOURCE_SECONDS = 1
REST = 8
"""How many times as long as the wiki's files took to write they then rest."""
BUSY_SECONDS = 5
"""Questions go first. While any are open, filing rests this long after each answer, and the files
rest ten times as long as usual, up to this."""


class Maintenance:
    """Files claims, makes summaries, remarks on outdated replies and writes the wiki's files.

    Each of the four steps returns the seconds for which to pause before it runs again.
    """

    def __init__(
        self, library: Library, claude: Claude, wiki_files: WikiFiles, options: MemoryOptions
    ) -> None:
        self._library = library
        self._claude = claude
        self._wiki_files = wiki_files
        self._options = options
        self._db = library.db
        self._followed = self._summarised = -1
        self._followed_at = time.monotonic()

    async def maintain(self) -> None:
        """Repeat each step, side by side, until cancelled."""
        async with asyncio.TaskGroup() as group:
            group.create_task(_repeat("filing claims", self._file))
            group.create_task(_repeat("making summaries", self._summarise))
            group.create_task(_repeat("marking outdated replies", self._remark))
            group.create_task(_repeat("writing the wiki's files", self._show))

    async def maintain_once(self, thorough: bool) -> None:
        """Run each step once. Unless `thorough`, keep it short and make no summary."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None if thorough else QUICK_SECONDS):
                await self._file(math.inf if thorough else QUICK_JOBS)
        if thorough:
            await self._summarise()
        await self._remark()
        await self._wiki_files.settle(math.inf if thorough else SOURCE_SECONDS)

    async def _file(self, most: float = math.inf) -> float:
        """File the claims of at most this many queued answers, and apply new notes to them."""
        seconds = self._options.filing_seconds
        while most > 0 and await claim_extraction.is_waiting(self._db):
            if await self._claude.ledger.left("background") <= 0:
                return RETRY_SECONDS
            if not await claim_extraction.file_next(self._library, self._claude, seconds):
                return RETRY_SECONDS
            most -= 1
            if await inbox.depth(self._db):
                await asyncio.sleep(BUSY_SECONDS)
        is_done = await corrections.apply_new_notes(self._db, self._claude, seconds)
        return POLL_SECONDS if is_done else RETRY_SECONDS

    async def _summarise(self) -> float:
        """Summarise the open documents that are new, and describe their pictures."""
        revision = await self._library.catalog.files_revision()
        if self._options.summaries and revision != self._summarised:
            # Restricted text goes to the model only when someone who may see it asks.
            scope = open_scope(self._library)
            if not await summaries.make_missing(self._db, scope, self._claude):
                return RETRY_SECONDS
            seconds = self._options.description_seconds
            if not await descriptions.make_missing(self._library, scope, self._claude, seconds):
                return RETRY_SECONDS
            self._summarised = revision
        return POLL_SECONDS

    async def _remark(self) -> float:
        """Follow quotes through the folder's changes, and remark on the outdated replies."""
        revision = await self._library.catalog.revision()
        now = time.monotonic()
        # Halfway through a move, a document looks as if it were gone.
        is_calm = not self._library.indexer.lag or now - self._followed_at > PATIENCE_SECONDS
        if revision != self._followed and is_calm:
            await quote_tracking.follow(self._db)
            await cited_messages.withdraw_gone(self._db)
            self._followed = revision
        if revision == self._followed:
            self._followed_at = now
        await outdated_replies.remark(self._db, self._options)
        return POLL_SECONDS

    async def _show(self) -> float:
        """Rewrite the wiki's files that are behind."""
        started = time.monotonic()
        await self._wiki_files.settle(SOURCE_SECONDS)
        rest = (time.monotonic() - started) * REST
        if await inbox.depth(self._db):
            rest = max(rest, min(rest * 10, BUSY_SECONDS))
        return max(POLL_SECONDS, rest)


async def _repeat(name: str, step: Callable[[], Awaitable[float]]) -> None:
    async def run_and_pause() -> None:
        await asyncio.sleep(await step())

    backoff = Backoff(RETRY_SECONDS, RETRY_SECONDS)
    await supervision.repeat(name, run_and_pause, every=0, backoff=backoff)
