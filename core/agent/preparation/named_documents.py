"""Shows the documents that a question names: a short one whole, and of a long one what matters."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.agent.context import AnswerContext
from core.agent.preparation.long_tables import LongTables
from core.agent.preparation.outline_text import brief_outline
from core.agent.prompt import tagged
from core.library.catalog import sections_of
from core.library.documents import Document, Hit, Passage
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
"""A document with more passages than this is never shown whole."""


@dataclass(frozen=True, slots=True)
class _Whole:
    """What takes all of a document's passages to work out, and so is done on a thread."""

    long: LongTables
    outline: list[str]

    @classmethod
    def of(cls, document: Document, passages: Sequence[Passage], outline_tokens: int) -> "_Whole":
        long = LongTables.of(document.path, passages)
        # With no heading, a part of a long table would be listed by its first cells.
        sections = [s for s in sections_of(passages) if s.headings or not long.tables]
        return cls(long, brief_outline(sections, outline_tokens))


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
        passages = await library.catalog.whole(question.scope, document)
        whole = await asyncio.to_thread(
            _Whole.of, document, passages, OUTLINE_TOKENS // len(documents)
        )
        named = await library.search.on_named_pages(question.scope, document, question.text)
        surplus = whole.long.surplus(hit.passage for hit in hits if hit.document == document)
        hits = [h for h in hits if h.document != document or h.passage.ordinal not in surplus]
        opening = [Hit(document, passage, label) for passage in passages[:SHORT_PASSAGES]]
        rest = _tokens_beyond(opening, hits)
        is_wanted = not whole.long.tables and (document in sure or rest <= SUBJECT_TOKENS)
        is_short = is_wanted and len(passages) <= SHORT_PASSAGES and _tokens(opening) <= room
        own = [hit for hit in hits if hit.document == document]
        for group in [list(passages)] if is_short else await _pages(context, document, named, own):
            more = [Hit(document, passage, label) for passage in group]
            if (added := _tokens_beyond(more, hits)) <= room:
                room -= added
                groups.append(more)
        descriptions.append(await _describe(context, document, named, whole, is_short))
    shown = [*(hit for group in groups for hit in group), *hits]
    blocks = context.show(_in_reading_order(shown))
    return blocks + [text_block(description) for description in descriptions]


def _in_reading_order(hits: Sequence[Hit]) -> list[Hit]:
    """Put each document's passages together and in order, where the first of them stood."""
    documents = list(dict.fromkeys(hit.document for hit in hits))
    return sorted(hits, key=lambda hit: (documents.index(hit.document), hit.passage.ordinal))


async def _pages(
    context: AnswerContext, document: Document, named: Sequence[Hit], hits: Sequence[Hit]
) -> list[list[Passage]]:
    """Return the named pages, then the tables of the best pages where a hit is part of one.

    A table is cut into several passages, and a question on one row often needs another.
    """
    asked = dict.fromkeys(hit.passage.page for hit in named)
    found = dict.fromkeys(hit.passage.page for hit in hits if _has_rows(hit.passage))
    catalog, scope = context.library.catalog, context.question.scope
    groups = []
    for page in filter(None, [*asked, *list(found)[:TABLE_PAGES]]):
        if page in asked:
            groups.append([hit.passage for hit in named if hit.passage.page == page])
        else:
            passages = await catalog.passages(scope, document, range(page, page + 1))
            groups.append(list(filter(_has_rows, passages)))
    return groups


def _has_rows(passage: Passage) -> bool:
    return any(map(is_row, passage.text.split("\n")))


async def _describe(
    context: AnswerContext, document: Document, named: Sequence[Hit], whole: _Whole, is_short: bool
) -> str:
    """Give a document's size, how its pages are numbered, and its outline unless it is short."""
    catalog, scope = context.library.catalog, context.question.scope
    lines = [f"It has {document.pages} pages."] if document.pages else whole.long.describe()
    printed = await catalog.printed_numbers(scope, document)
    lines += _numbering(printed, {hit.passage.page or 0 for hit in named})
    context.told += [f"{document.path}: {line}" for line in lines]
    if is_short:
        lines.append("All of its text is among the search results, so there is no more to read.")
    else:
        context.outlines[document.path] = whole.outline
        if whole.outline:
            lines += ["Only parts of it are among the search results. Its outline:", *whole.outline]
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


def _tokens_beyond(hits: Sequence[Hit], shown: Sequence[Hit]) -> int:
    known = set(shown)
    return _tokens([hit for hit in hits if hit not in known])


def _tokens(hits: Sequence[Hit]) -> int:
    return sum(estimate_tokens(hit.passage.text) for hit in hits)
