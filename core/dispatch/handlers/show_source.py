"""The 🔍 button, which shows the pages behind an answer with their quotes highlighted."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from core.access import Scope
from core.chat.posts import File, Post
from core.chat.rendering.bounds import cut
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import code_block
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.replies import source_lines
from core.library.library import Library
from core.library.reading import Unreadable
from core.memory import notes
from core.memory.answers import Citation, files_of, sources
from core.memory.history.exchanges import Exchange

MOST_SOURCES = 4
LONGEST_SOURCE = 3000
LONGEST_QUERY = 5000
"""Room for the longest query that the model may send, and the start of its result."""
MORE_SOURCES = f"*These are the first {MOST_SOURCES} sources. The answer lists the others.*"


async def show_sources(
    library: Library, reply: QueuedPost, exchange: Exchange, scope: Scope
) -> None:
    """Post an answer's sources in its thread, once however many people ask."""
    if await outbox.about(library.db, PostKind.SOURCE, exchange.id):
        return
    shown = sources(exchange.answer.citations)
    posts = []
    for number, source in enumerate(shown[:MOST_SOURCES], 1):
        if source[0].kind == "query":
            posts.append(await _query_post(library, scope, number, files_of(source)))
        else:
            post = await _post(library, scope, number, source[0])
            text = cut(post.text, LONGEST_SOURCE, "The rest is in the file.")
            posts.append(replace(post, text=text))
    if len(shown) > MOST_SOURCES:
        posts.append(Post(MORE_SOURCES))
    async with library.db.transaction() as tx:
        for number, post in enumerate(posts):
            key = PostKey(PostKind.SOURCE, exchange.id, str(number))
            await outbox.put(tx, key, reply.address, replace(post, scope=scope), reply.person)


async def _post(library: Library, scope: Scope, number: int, citation: Citation) -> Post:
    """Show one source: as a picture of its page, or else as the quote in its context."""
    label = f"\\[{number}\\]"
    if citation.kind == "picture":
        return await _picture_post(library, scope, label, citation)
    if citation.kind == "change":
        return await _change_post(library, scope, label, citation)
    quote = _quoted(escape(citation.quote))
    if citation.evidence is None and await _is_still_held(library, scope, citation):
        return Post(f"{label} {source_lines.source_line(citation)}\n\n{quote}")
    shown = await library.highlight(scope, citation.evidence) if citation.evidence else None
    if shown is None:
        return Post(f"{label} That text has changed, or can no longer be shown here.")
    document, passage = shown.hit.document, shown.hit.passage
    place = ", ".join(filter(None, (document.path, passage.locator)))
    if shown.picture:
        name = f"{PurePosixPath(document.path).stem}-page-{passage.page or 1}.png"
        picture = File(name, shown.picture, f"{place}, with the quote highlighted")
        return Post(f"{label} {escape(place)}", file=picture)
    bold = "\n".join(f"**{line}**" for line in escape(shown.quote).splitlines() if line)
    before = escape(shown.before) + ("\n" if shown.before.endswith("\n") else " ")
    after = ("\n" if shown.after.startswith("\n") else " ") + escape(shown.after)
    context = before + bold + after
    return Post(f"{label} {escape(place)}\n\n{_quoted(context.strip())}")


async def _change_post(library: Library, scope: Scope, label: str, citation: Citation) -> Post:
    """Show former text, for as long as it is kept."""
    if citation.change is None:
        return Post(f"{label} That comes from my record of changes, and from no page.")
    if not await library.changes.still_shows(scope, citation.change):
        return Post(f"{label} That former text is no longer kept, or cannot be shown here.")
    return Post(
        f"{label} {source_lines.source_line(citation)}\n\n{_quoted(escape(citation.quote))}"
    )


async def _query_post(library: Library, scope: Scope, number: int, files: list[Citation]) -> Post:
    """Show a query with its result, if every file that it read is unchanged and in scope."""
    label, places = f"\\[{number}\\]", []
    for citation in files:
        if citation.evidence and (hit := await library.catalog.locate(scope, citation.evidence)):
            citation = replace(citation, path=hit.document.path)
        elif citation.evidence or not await _is_still_held(library, scope, citation):
            return Post(f"{label} That text has changed, or can no longer be shown here.")
        places.append(escape(source_lines.place(citation)))
    query = cut(code_block(files[0].quote), LONGEST_QUERY)
    return Post(f"{label} {' joined with '.join(places)}\n\n{query}")


async def _picture_post(library: Library, scope: Scope, label: str, citation: Citation) -> Post:
    """Show the page or picture that something was read from."""
    number = citation.picture or citation.page or 1
    path, view = citation.path or "", None
    with suppress(Unreadable):
        if citation.evidence is None:
            for file in await library.attachments.of(scope):
                if file.id == citation.attachment:
                    view = await library.attachments.view(scope, file, number)
        elif hit := await library.catalog.locate(scope, citation.evidence):
            path, view = hit.document.path, await library.pictures.view(scope, hit.document, number)
    if view is None:
        return Post(f"{label} That picture has changed, or can no longer be shown here.")
    place = f"{path}, {citation.locator}"
    unit = "picture" if citation.picture else "page"
    name = f"{PurePosixPath(path).stem}-{unit}-{number}.{view.media_type.removeprefix('image/')}"
    return Post(f"{label} {escape(place)}", file=File(name, view.data, place))


async def _is_still_held(library: Library, scope: Scope, citation: Citation) -> bool:
    """Whether a cited note or attachment still exists. Either can be deleted."""
    if citation.note:
        return any(note.id == citation.note for note in await notes.visible(library.db, scope))
    files = await library.attachments.of(scope)
    return any(f.name == citation.path and citation.attachment in (None, f.id) for f in files)


def _quoted(markdown: str) -> str:
    return "  \n".join(f"> {line}" for line in markdown.splitlines())
