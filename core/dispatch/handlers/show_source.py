"""The 🔍 button, which shows every source of an answer with all its quotes marked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile
from pathlib import PurePosixPath

from core.access import Scope
from core.chat.posts import MOST_ATTACHMENTS, File, Post
from core.chat.rendering.bounds import cut
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import code_block, quoted
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.replies import source_lines
from core.library.documents import Passage
from core.library.highlights import Highlight, excerpt
from core.library.library import Library
from core.library.reading import Unreadable
from core.memory import notes
from core.memory.answers import Citation, files_of, sources
from core.memory.history.exchanges import Exchange

LONGEST_SOURCE = 5000
LONGEST_QUERY = 5000
"""Room for the longest query that the model may send, and the start of its result."""
LONGEST_PLACE = 400
POST_CHARACTERS = 10_000
"""Further sources go into another post, so that none is cut off as too long for a chat."""
POST_BYTES = 20 * 2**20
"""Discord takes 25 MiB in one request."""
ONE_MESSAGE = 1500
"""Text of this length fits one message on any platform."""
LONGEST_QUOTE = 160
CHANGED = "That text has changed, or can no longer be shown here."


@dataclass(frozen=True, slots=True)
class _Shown:
    """What is shown of a source: Markdown, which may be the caption of a picture."""

    text: str
    picture: File | None = None
    quotes: str = ""
    """What the picture marks, which a phone does not show legibly until it is opened."""


async def show_sources(
    library: Library, reply: QueuedPost, exchange: Exchange, scope: Scope
) -> None:
    """Post an answer's sources in its thread, once however many people ask."""
    if await outbox.about(library.db, PostKind.SOURCE, exchange.id):
        return
    shown = [
        replace(one, text=f"**\\[{number}\\]** {one.text}")
        for number, source in enumerate(sources(exchange.answer.citations), 1)
        for one in await _show(library, scope, source)
    ]
    if sum(len(one.text) + len(one.quotes) for one in shown) <= ONE_MESSAGE:
        shown = [replace(one, text=f"{one.text}\n{one.quotes}".strip()) for one in shown]
    else:
        # Pictures stand under the last message, so their captions come last.
        shown.sort(key=lambda one: one.picture is not None)
    async with library.db.transaction() as tx:
        for number, batch in enumerate(_batches(shown)):
            key = PostKey(PostKind.SOURCE, exchange.id, str(number))
            await outbox.put(tx, key, reply.address, _as_post(batch, scope), reply.person)


def _batches(shown: Sequence[_Shown]) -> Iterator[list[_Shown]]:
    """Put as many sources into each post as it holds."""
    batch: list[_Shown] = []
    for one in shown:
        sizes = [len(held.picture.data) for held in (*batch, one) if held.picture]
        is_long = sum(len(held.text) for held in (*batch, one)) > POST_CHARACTERS
        if batch and (is_long or len(sizes) > MOST_ATTACHMENTS or sum(sizes) > POST_BYTES):
            yield batch
            batch = []
        batch.append(one)
    if batch:
        yield batch


def _as_post(batch: Sequence[_Shown], scope: Scope) -> Post:
    pictures: dict[str, File] = {}
    for picture in filter(None, (one.picture for one in batch)):
        name = picture.name if picture.name not in pictures else f"{len(pictures)}-{picture.name}"
        pictures[name] = replace(picture, name=name)
    text = "\n\n".join(one.text for one in batch)
    return Post(text, attachments=tuple(pictures.values()), scope=scope)


async def _show(library: Library, scope: Scope, source: list[Citation]) -> list[_Shown]:
    """Show one source. An edit since the answer may have spread its quotes over several pages."""
    first = source[0]
    if first.kind == "query":
        return [await _query(library, scope, files_of(source))]
    if first.kind == "picture":
        return [await _picture(library, scope, first)]
    if first.kind == "change":
        return [await _former_text(library, scope, source)]
    if first.message and not await library.history.verify([first.message]):
        return [_Shown(_place(first))]  # It may have been deleted, so its words are not shown.
    if first.evidence is None:
        is_held = await _is_still_held(library, scope, first)
        return [_quotes(source) if is_held else _Shown(CHANGED)]
    found = await library.highlight_all(scope, [c.evidence for c in source if c.evidence])
    places: dict[tuple[str, str], list[Highlight]] = {}
    for one in filter(None, found):
        places.setdefault((one.hit.document.path, one.hit.passage.locator), []).append(one)
    shown = [await _in_place(library, scope, first, there) for there in places.values()]
    return shown if all(found) else [*shown, _Shown(CHANGED)]


async def _in_place(
    library: Library, scope: Scope, cited: Citation, highlights: list[Highlight]
) -> _Shown:
    """Show the quotes of one page or section: on its picture, or else among their context."""
    document, passage = highlights[0].hit.document, highlights[0].hit.passage
    cited = replace(cited, path=document.path, page=passage.page, locator=passage.locator)
    if passage.page:
        printed = await library.catalog.printed_numbers(scope, document)
        cited = source_lines.as_printed(cited, printed)
    if picture := highlights[0].picture:
        name = f"{PurePosixPath(document.path).stem}-page-{cited.printed_page or cited.page}.png"
        described = f"{source_lines.place(cited)}, with the quotes highlighted"
        quotes = "  \n".join(f"> {quoted(one.quote, LONGEST_QUOTE)}" for one in highlights)
        return _Shown(_place(cited), File(name, picture, described), quotes)
    by_passage: dict[int, list[Highlight]] = {}
    for one in sorted(highlights, key=lambda one: one.hit.passage.ordinal):
        by_passage.setdefault(one.hit.passage.ordinal, []).append(one)
    return _with_quoted(_place(cited), "\n".join(map(_in_context, by_passage.values())))


def _in_context(highlights: list[Highlight]) -> str:
    """Write the part of a passage that holds its quotes, with those in bold."""
    quotes = [one.quote for one in highlights]
    written = []
    for text, is_quote in excerpt(_without_caption(highlights[0].hit.passage, quotes), quotes):
        lines = [line for line in escape(text).splitlines() if line]
        words = "\n".join(f"**{line}**" if is_quote else line for line in lines)
        opening, closing = ("\n" if edge == "\n" else " " for edge in (text[:1], text[-1:]))
        written.append(words if is_quote else f"{opening}{words}{closing}" if words else opening)
    return "".join(written).strip()


def _without_caption(passage: Passage, quotes: Sequence[str]) -> str:
    """Return a passage's text without the opening headings that its caption gives already."""
    said = {heading for heading in passage.headings if heading in passage.locator}
    said -= {line for quote in quotes for line in quote.split("\n")}
    return "\n".join(dropwhile(lambda line: line in said, passage.text.split("\n")))


async def _former_text(library: Library, scope: Scope, source: list[Citation]) -> _Shown:
    """Show former text, for as long as it is kept."""
    entries = {citation.change for citation in source if citation.change is not None}
    if not entries:
        return _Shown("That comes from my record of changes, and from no page.")
    for entry in entries:
        if not await library.changes.still_shows(scope, entry):
            return _Shown("That former text is no longer kept, or cannot be shown here.")
    return _quotes(source)


async def _query(library: Library, scope: Scope, files: list[Citation]) -> _Shown:
    """Show a query with its result, if every file that it read is unchanged and in scope."""
    places = []
    for citation in files:
        if citation.evidence and (hit := await library.catalog.locate(scope, citation.evidence)):
            citation = replace(citation, path=hit.document.path)
        elif citation.evidence or not await _is_still_held(library, scope, citation):
            return _Shown(CHANGED)
        places.append(_place(citation))
    query = cut(code_block(files[0].quote), LONGEST_QUERY)
    return _Shown(f"{' joined with '.join(places)}\n\n{query}")


async def _picture(library: Library, scope: Scope, citation: Citation) -> _Shown:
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
        return _Shown("That picture has changed, or can no longer be shown here.")
    citation = replace(citation, path=path)
    unit = "picture" if citation.picture else "page"
    name = f"{PurePosixPath(path).stem}-{unit}-{number}.{view.media_type.removeprefix('image/')}"
    return _Shown(_place(citation), File(name, view.data, source_lines.place(citation)))


async def _is_still_held(library: Library, scope: Scope, citation: Citation) -> bool:
    """Whether a cited note or attachment still exists. Either can be deleted."""
    if citation.note:
        return any(note.id == citation.note for note in await notes.visible(library.db, scope))
    files = await library.attachments.of(scope)
    return any(f.name == citation.path and citation.attachment in (None, f.id) for f in files)


def _place(citation: Citation) -> str:
    if citation.kind == "message":
        return source_lines.source_line(citation)
    return quoted(source_lines.place(citation), LONGEST_PLACE)


def _quotes(source: list[Citation]) -> _Shown:
    quotes = "\n".join(dict.fromkeys(escape(citation.quote) for citation in source))
    return _with_quoted(source_lines.source_line(source[0]), quotes)


def _with_quoted(heading: str, markdown: str) -> _Shown:
    block = "  \n".join(f"> {line}" for line in markdown.splitlines() if line.strip())
    return _Shown(cut(f"{heading}\n{block}", LONGEST_SOURCE, "The rest is in the file."))
