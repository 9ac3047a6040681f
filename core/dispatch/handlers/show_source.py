"""Shows the page behind an answer, with the quote highlighted."""

from pathlib import PurePosixPath

from core.access import Scope
from core.chat.posts import File, Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.desk import Desk
from core.dispatch.replies import answer_post
from core.library.highlights import highlight
from core.memory import notes
from core.memory.answers import Citation, sources
from core.memory.history.exchanges import Exchange

MOST_SOURCES = 4


async def show_sources(desk: Desk, reply: QueuedPost, exchange: Exchange, scope: Scope) -> None:
    """Once for an answer, however many people ask."""
    if await outbox.about(desk.db, PostKind.SOURCE, exchange.id):
        return
    posts = []
    for number, group in enumerate(sources(exchange.answer.citations)[:MOST_SOURCES], 1):
        posts += await _posts(desk, scope, number, group[0])
    async with desk.db.transaction() as tx:
        for number, post in enumerate(posts):
            key = PostKey(PostKind.SOURCE, exchange.id, str(number))
            await outbox.put(tx, key, reply.address, post, reply.person)


async def _posts(desk: Desk, scope: Scope, number: int, citation: Citation) -> list[Post]:
    label = f"\\[{number}\\]"
    quote = _quoted(escape(citation.quote))
    if citation.evidence is None and await _is_still_held(desk, scope, citation):
        return [Post(f"{label} {answer_post.source_line(citation)}\n\n{quote}")]
    shown = citation.evidence and await highlight(desk.library, scope, citation.evidence)
    if not shown:
        return [Post(f"{label} That text has changed, or can no longer be shown here.")]
    document, passage = shown.hit.document, shown.hit.passage
    if citation.kind == "query":
        return [Post(f"{label} {escape(document.path)}\n\n{quote}")]
    place = ", ".join(filter(None, (document.path, passage.locator)))
    if shown.picture:
        name = f"{PurePosixPath(document.path).stem}-page-{passage.page or 1}.png"
        picture = File(name, shown.picture, f"{place}, with the quote highlighted")
        return [Post(f"{label} {escape(place)}"), Post("", file=picture)]
    bold = "\n".join(f"**{line}**" for line in escape(shown.quote).splitlines() if line)
    context = _join(shown.before[-1:]).join((escape(shown.before), bold))
    context = _join(shown.after[:1]).join((context, escape(shown.after)))
    return [Post(f"{label} {escape(place)}\n\n{_quoted(context.strip())}")]


async def _is_still_held(desk: Desk, scope: Scope, citation: Citation) -> bool:
    """A note can be forgotten, and an attachment goes with its message."""
    if citation.note:
        return any(note.id == citation.note for note in await notes.visible(desk.db, scope))
    return any(file.name == citation.path for file in await desk.library.attachments.of(scope))


def _join(neighbour: str) -> str:
    return "\n" if neighbour == "\n" else " "


def _quoted(markdown: str) -> str:
    return "  \n".join(f"> {line}" for line in markdown.splitlines())
