"""Forgetting conversations: all of them in time, and one person's at once."""

import time

from core.chat import inbox, sessions
from core.chat.sending import outbox
from core.dispatch.desk import Desk
from core.learning import card_retention
from core.memory.history import exchanges

DAY = 86400
KEYS_DAYS = 7
"""A handled event is only a key. It outlasts any catch-up, to turn the message away again."""


async def prune(desk: Desk) -> None:
    before = time.time() - desk.options.retention_days * DAY
    await desk.library.attachments.remove_before(before)
    await desk.memory.prune(before)
    async with desk.db.transaction() as tx:
        await sessions.prune(tx, before)
        await exchanges.prune(tx, before)
        await outbox.prune(tx, before)
        await inbox.prune(tx, time.time() - KEYS_DAYS * DAY)
    await card_retention.older(desk.library, desk.home, before)


async def erase(desk: Desk, person: str) -> int:
    """Returns how many turns they had."""
    await desk.memory.erase(person)
    await desk.library.attachments.remove_person(person)
    await desk.claude.ledger.forget(person)
    async with desk.db.transaction() as tx:
        await inbox.erase(tx, person)
        await outbox.erase(tx, person)
        await exchanges.erase(tx, person)
        turns = await sessions.erase(tx, person)
    await card_retention.person(desk.library, desk.home, person)
    return turns
