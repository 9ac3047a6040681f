"""Deletes conversations: everyone's once they are old, and one person's on request."""

import time

from core.chat import inbox, sessions
from core.chat.sending import outbox
from core.dispatch.dashboard import viewers
from core.dispatch.replies import local_files
from core.learning import erasure
from core.learning.report import usage
from core.library.changes import watches
from core.library.history.update import history_update
from core.library.library import Library
from core.llm.ledger import Ledger
from core.memory.history import cited_messages, exchanges
from core.memory.memory import Memory
from core.store.home import Home

DAY = 86400
KEYS_DAYS = 7
"""How long a handled event's key is kept. It outlasts any catch-up, to turn the message away."""


async def prune(library: Library, memory: Memory, home: Home, retention_days: int) -> None:
    """Delete all that is older than the retention period."""
    before = time.time() - retention_days * DAY
    await library.attachments.remove_before(before)
    await library.changes.prune(before)
    local_files.prune(home, before)
    await memory.prune(before)
    async with library.db.transaction() as tx:
        async with history_update(tx) as history:
            await history.prune(before)
        direct = await sessions.direct_channels(tx)
        await sessions.prune(tx, before)
        await usage.keep_as_direct(tx, direct - await sessions.direct_channels(tx))
        await exchanges.prune(tx, before)
        await outbox.prune(tx, before)
        await inbox.prune(tx, time.time() - KEYS_DAYS * DAY)
    await erasure.older(library, home, before)


async def erase(library: Library, memory: Memory, ledger: Ledger, home: Home, person: str) -> int:
    """Delete all that is stored of one person. Returns how many turns they had."""
    await memory.erase(person)
    await library.attachments.remove_person(person)
    local_files.erase(home, person)
    await ledger.forget(person)
    await viewers.remove(library.db, person)
    async with library.db.transaction() as tx:
        async with history_update(tx) as history:
            await cited_messages.erase(tx, await history.erase(person))
        await inbox.erase(tx, person)
        await outbox.erase(tx, person)
        await watches.erase(tx, person)
        await erasure.posted_reports(tx, person)
        await exchanges.erase(tx, person)
        turns = await sessions.erase(tx, person)
    await erasure.person(library, home, person)
    return turns
