"""Shows the documents that a question names: a short one whole, and of a long one what matters."""

from collections import Counter
from collections.abc import Sequence

from core.agent.context import AnswerContext
from core.agent.preparation.long_tables import LongTables
from core.agent.preparation.outline_text import brief_outline
from core.agent.prompt import tagged
from core.library.documents import Document, Hit
from core.llm.messages import Block, estimate_tokens, text_block
from core.sentences import is_row

MOST = 2
TEXT_TOKENS = 6000
"""What whole documents and whole pages may add to the first request."""
SUBJECT_TOKENS = 600
"""The same for a document whose name may be no more than the question's subject."""
TABLE_PAGES = 3
OUTLINE_TOKENS = 2500
SHORT_PASSAGES = 60
"""A document with more passages than this is not even loaded to see whether it is short."""


def without_outdated(meant: Sequence[Document], hits: Sequence[Hit]) -> list[Document]:
    """Drop drafts and old versions, which share the current one's name, unless their hit leads."""
    outdated = {hit.document for hit in hits if hit.label} - {hit.document for hit in hits[:1]}
    return [document for document in meant if document not in outdated]


def to_show(meant: Sequence[Document], hits: Sequence[Hit]) -> list[Document]:
    """Choose among documents that the question names equally well, by the order of their hits."""
    wanted = without_outdated(meant, hits)
    return list(dict.fromkeys(hit.document for hit in hits if hit.document in wanted))[:MOST]


async def show_with_documents(
    context: AnswerContext,
    hits: Sequence[Hit],
    documents: Sequence[Document],
    sure: Sequence[Document],
) -> list[Block]:
    """Show the hits, with more of the named documents' text and a description of each.

    `sure` are the documents that are named beyond doubt.
    """
    library, question = context.library, context.question
    room = min(TEXT_TOKENS, context.options.max_tokens // 8)
    groups: list[list[Hit]] = []
    descriptions = []
    for document in documents:
        label = await library.search.label(question.scope, document)
        passages = await library.catalog.passages(question.scope, document)
        whole = [Hit(document, passage, label) for passage in passages]
        named = await library.search.on_named_pages(question.scope, document, question.text)
        long = LongTables.of(document.path, passages)
        surplus = long.surplus(hit.passage for hit in hits if hit.document == document)
        hits = [h for h in hits if h.document != document or h.passage.ordinal not in surplus]
        rest = _tokens([hit for hit in whole[:SHORT_PASSAGES] if hit not in hits])
        is_wanted = not long.tables and (document in sure or rest <= SUBJECT_TOKENS)
        is_short = is_wanted and len(whole) <= SHORT_PASSAGES and _tokens(whole) <= room
        for group in [whole] if is_short else _pages(whole, named, hits):
            added = _tokens([hit for hit in group if hit not in hits])
            if added <= room:
                room -= added
                groups.append(group)
        outline_tokens = 0 if is_short else OUTLINE_TOKENS // len(documents)
        descriptions.append(await _describe(context, document, named, outline_tokens, long))
    shown = [*(hit for group in groups for hit in group), *hits]
    blocks = context.show(_in_reading_order(shown))
    return blocks + [text_block(description) for description in descriptions]


def _in_reading_order(hits: Sequence[Hit]) -> list[Hit]:
    """Put each document's passages together and in order, where the first of them stood."""
    documents = list(dict.fromkeys(hit.document for hit in hits))
    return sorted(hits, key=lambda hit: (documents.index(hit.document), hit.passage.ordinal))


def _pages(whole: Sequence[Hit], named: Sequence[Hit], hits: Sequence[Hit]) -> list[list[Hit]]:
    """Return the named pages, then the tables of the best pages where a hit is part of one.

    A table is cut into several passages, and a question on one row often needs another.
    """
    asked = dict.fromkeys(hit.passage.page for hit in named)
    found = dict.fromkeys(hit.passage.page for hit in hits if hit in whole and _has_rows(hit))
    return [
        [hit for hit in whole if hit.passage.page == page and (page in asked or _has_rows(hit))]
        for page in [*asked, *list(found)[:TABLE_PAGES]]
        if page
    ]


def _has_rows(hit: Hit) -> bool:
    return any(map(is_row, hit.passage.text.split("\n")))


async def _describe(
    context: AnswerContext,
    document: Document,
    named: Sequence[Hit],
    outline_tokens: int,
    long: LongTables,
) -> str:
    """Give a document's size, how its pages are numbered, and its outline if there is room."""
    catalog, scope = context.library.catalog, context.question.scope
    lines = [f"It has {document.pages} pages."] if document.pages else long.describe()
    printed = await catalog.printed_numbers(scope, document)
    lines += _numbering(printed, {hit.passage.page or 0 for hit in named})
    context.told += [f"{document.path}: {line}" for line in lines]
    if outline_tokens:
        # With no heading, a part of a long table would be listed by its first cells.
        sections = await catalog.outline(scope, document)
        sections = [s for s in sections if s.headings or not long.tables]
        outline = brief_outline(sections, outline_tokens)
        context.outlines[document.path] = outline
        if outline:
            lines += ["Only parts of it are among the search results. Its outline:", *outline]
    else:
        lines.append("All of its text is among the search results, so there is no more to read.")
    return tagged("document", "\n".join(lines), path=document.path)


def _numbering(printed: dict[int, str], named: set[int]) -> list[str]:
    """Say where the printed numbers differ from the places in the file, which results give."""
    shifts = {page: page - int(number) for page, number in printed.items() if number.isdecimal()}
    usual = [shift for shift, _ in Counter(shifts.values()).most_common(1) if shift]
    examples = [page for page, shift in shifts.items() if shift in usual][:1]
    return [
        f"Page {page} of the file is printed as page {printed[page]}."
        for page in sorted(named) or examples
        if printed.get(page, str(page)) != str(page)
    ]


def _tokens(hits: Sequence[Hit]) -> int:
    return sum(estimate_tokens(hit.passage.text) for hit in hits)
