"""Takes out of cards and reports what may no longer be kept, once its traces have gone."""

from core.chat import outbox
from core.learning.cards import cards, lifecycle, previews
from core.learning.mining import twins
from core.learning.report import outputs
from core.library.library import Library
from core.memory.evidence import open_scope
from core.store.home import Home

REPORT_POSTS = "review"
"""How the key of a report's post begins, and whom the outbox takes it to be for."""


async def person(library: Library, home: Home, person: str) -> None:
    async with library.db.transaction() as tx:
        await twins.erase(tx, person)
        await lifecycle.erase(tx, person)
        # Any posted report may quote them. As with answers, the platform keeps its own copy.
        await outbox.erase(tx, REPORT_POSTS)
    await lost(library, home)


async def older(library: Library, home: Home, before: float) -> None:
    await cards.prune(library.db, before)
    await lost(library, home)


async def lost(library: Library, home: Home) -> None:
    """All that rests on a question which is gone, or on a document which is hidden now."""
    await previews.withdraw_lost(library.db)
    await outputs.take_out_lost(library.db, home, open_scope(library))
    await outputs.show_insights(library.db, home)
