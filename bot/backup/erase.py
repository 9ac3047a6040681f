"""Takes one person out of the home, down to the bytes on the disk."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from bot.backup.archive import REPLACED
from bot.errors import UserError
from bot.mcp import clients, tokens
from bot.service import locks
from core.dispatch.desk import Desk
from core.dispatch.jobs import retention
from core.library.history.stored import every_message
from core.library.search.engine import SearchEngine
from core.memory.history import exchanges
from core.memory.memory import Memory
from core.memory.wiki.files import saved_answer_files
from core.store.database import Queries
from core.store.home import Home


@dataclass(frozen=True, slots=True)
class Erased:
    """What was deleted of a person, and what is left for the operator to delete."""

    turns: int
    traces: int
    copies: list[Path]
    """Earlier databases in the home, which were left as they are."""
    messages: int = 0
    """From channel history."""


async def erase(desk: Desk, person: str) -> Erased:
    """Delete all that is stored of a person, from the database, its log and the wiki's files."""
    home = desk.home
    if client := clients.name_in(person):
        tokens.revoke(home, client)
    traces = await exchanges.count_asked_by(desk.db, person)
    messages = len([one async for one in every_message(desk.db, person)])
    turns = await retention.erase(desk.library, desk.memory, desk.claude.ledger, desk.home, person)
    if await desk.library.history.was_ever_on():
        await _rebuild_keywords(home, desk.library.search)
    await _update_wiki_files(home, desk.db, desk.memory)
    # The write-ahead log keeps earlier versions of the pages.
    [(is_busy, *_)] = await desk.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_busy:
        raise UserError(
            f"The records are deleted, but a long read keeps traces in {home.database}-wal. "
            "Run this command again."
        )
    patterns = (f"{home.database.name}.format-*", f"{REPLACED}*")
    copies = sorted(path for p in patterns for path in home.root.glob(p))
    return Erased(turns, traces, copies, messages)


async def _rebuild_keywords(home: Home, search: SearchEngine) -> None:
    """Build the keyword index anew, or leave that to a running service, which does it at once."""
    search.discard_keywords()
    with locks.try_lock(home, locks.INDEX) as held:
        if held:
            await search.sync_keywords()


async def _update_wiki_files(home: Home, db: Queries, memory: Memory) -> None:
    """Rewrite the wiki's files, or wait for a running service to do it.

    The jobs that remove files name them after questions, so those jobs must be gone too.
    """
    while True:
        with locks.try_lock(home, locks.INDEX) as held:
            if held:
                await memory.show()
                return
        if not await saved_answer_files.any_to_discard(db):
            return
        await asyncio.sleep(locks.POLL_SECONDS)
