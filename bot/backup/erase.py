"""Takes one person out of the home, down to the bytes on the disk."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from bot.backup.archive import REPLACED
from bot.errors import UserError
from bot.service import locks
from core.dispatch.desk import Desk
from core.dispatch.jobs import retention
from core.memory.wiki.files.saved_answer_files import DISCARD


@dataclass(frozen=True, slots=True)
class Erased:
    turns: int
    traces: int
    copies: list[Path]
    """Earlier databases in the home, which were left as they are."""


async def erase(desk: Desk, person: str) -> Erased:
    home = desk.home
    traces = await desk.db.value("SELECT count(*) FROM traces WHERE person = ?", person)
    turns = await retention.erase(desk, person)
    await _clear_views(desk)
    # The write-ahead log keeps earlier versions of the pages.
    [(is_busy, *_)] = await desk.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_busy:
        raise UserError(
            f"The records are deleted, but a long read keeps traces in {home.database}-wal. "
            "Run this command again."
        )
    patterns = (f"{home.database.name}.format-*", f"{REPLACED}*")
    return Erased(turns, traces, sorted(path for p in patterns for path in home.root.glob(p)))


async def _clear_views(desk: Desk) -> None:
    """A running service does it by itself. Its jobs name files after questions, so they must go."""
    while True:
        with locks.try_lock(desk.home, locks.INDEX) as held:
            if held:
                return await desk.memory.show()
        if not await desk.db.row("SELECT 1 FROM jobs WHERE kind = ?", DISCARD):
            return None
        await asyncio.sleep(locks.POLL_SECONDS)
