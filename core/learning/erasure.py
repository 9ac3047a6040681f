"""Takes out of cards and reports what may no longer be kept, once its exchanges have gone."""

from dataclasses import replace

from core.cards import cards, lifecycle
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.learning.mining import duplicate_rules, feedback
from core.learning.proposals import previews
from core.learning.report import report_files
from core.library.library import Library
from core.memory.evidence import open_scope
from core.memory.history import exchanges
from core.store.database import Queries
from core.store.home import Home


async def person(library: Library, home: Home, person: str) -> None:
    """Take a person out of the cards, the mined rules and the saved reports."""
    async with library.db.transaction() as tx:
        await duplicate_rules.erase(tx, person)
        await lifecycle.erase(tx, person)
    await lost(library, home)


async def posted_reports(db: Queries, person: str) -> None:
    """Take the lines that rest on a person's questions out of our copies of posted reports.

    Call this before their exchanges go. A report that waits is still sent, without those lines.
    """
    asked = await exchanges.times_asked_by(db, person)
    quoted = {*asked, *await feedback.spoken_of_by(db, person)}
    for queued in await outbox.of_kind(db, PostKind.REPORT) if quoted else ():
        post = queued.post
        if post.quotes is None:
            # Nothing says whom it quotes, so all that is known is when it was written.
            if asked and min(asked.values()) <= queued.created_at:
                await outbox.redact(db, queued, Post(""))
        elif lines := [line for line, ids in post.quotes.items() if not quoted.isdisjoint(ids)]:
            await outbox.redact(db, queued, _without(post, lines))


def _without(post: Post, lines: list[str]) -> Post:
    """Return a report's post with some lines taken out. A picture is taken out as a whole."""
    if "" in lines:
        return Post("", quotes={})
    text = post.file.data.decode() if post.file else post.text
    for line in lines:
        text = text.replace(f"{line}\n", f"{report_files.TAKEN_OUT}\n")
    quotes = {line: ids for line, ids in (post.quotes or {}).items() if line not in lines}
    if post.file:
        return replace(post, file=replace(post.file, data=text.encode()), quotes=quotes)
    return replace(post, text=text, quotes=quotes)


async def older(library: Library, home: Home, before: float) -> None:
    """Take out of cards and reports what has passed the retention period."""
    await cards.prune(library.db, before)
    await lost(library, home)


async def lost(library: Library, home: Home) -> None:
    """Take out all that rests on a question which is gone, or on a document which is hidden now."""
    await previews.withdraw_lost(library.db)
    await _withdraw_retraction_offers(library.db)
    await report_files.take_out_lost(library.db, home, open_scope(library))
    await report_files.show_insights(library.db, home)


async def _withdraw_retraction_offers(db: Queries) -> None:
    """Edit the posts that show a wrong answer whose question is gone."""
    offers = await outbox.of_kind(db, PostKind.RETRACTION)
    standing = await exchanges.with_question(db, [int(queued.subject) for queued in offers])
    for queued in offers:
        if int(queued.subject) not in standing:
            await outbox.edit(db, queued, Post("The question behind this post was deleted."))
