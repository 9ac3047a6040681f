"""Takes out of cards and reports what may no longer be kept, once its exchanges have gone."""

from core.cards import cards, lifecycle
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.learning.mining import duplicate_rules
from core.learning.proposals import previews
from core.learning.report import report_files
from core.library.library import Library
from core.memory.evidence import open_scope
from core.store.home import Home


async def person(library: Library, home: Home, person: str) -> None:
    """Take a person out of the cards, the mined rules and the reports."""
    async with library.db.transaction() as tx:
        await duplicate_rules.erase(tx, person)
        await lifecycle.erase(tx, person)
        # Any posted report may quote them. As with answers, the platform keeps its own copy.
        await outbox.remove_all(tx, PostKind.REPORT)
    await lost(library, home)


async def older(library: Library, home: Home, before: float) -> None:
    """Take out of cards and reports what has passed the retention period."""
    await cards.prune(library.db, before)
    await lost(library, home)


async def lost(library: Library, home: Home) -> None:
    """Take out all that rests on a question which is gone, or on a document which is hidden now."""
    await previews.withdraw_lost(library.db)
    await report_files.take_out_lost(library.db, home, open_scope(library))
    await report_files.show_insights(library.db, home)
