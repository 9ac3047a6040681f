"""Shows with the question the pages that the model would have to look at, which saves it a turn."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from core.agent.citations.pictures import ShownPicture, page_label, picture_citation
from core.agent.context import AnswerContext
from core.agent.prompt import tagged
from core.library.documents import Document, Hit
from core.library.picture_marks import ends_in_doubt, picture_mark
from core.library.picture_views import has_pages
from core.library.reading import Unreadable
from core.library.search.named.named_pages import CAPTION, captioned_pages
from core.llm.messages import Block, image_block, text_block

MOST_NAMED = 4
BEST_HITS = 3
MOST_UNCLEAR = 2
TIME_SHARE = 1 / 3
"""How much of an answer's time drawing them may take. The model can still ask for a page."""
CHART = picture_mark("chart").text

Page = tuple[Document, int]


async def page_pictures(
    context: AnswerContext, hits: Sequence[Hit], named: Sequence[Document]
) -> list[Block]:
    """Show the pages that the question names, or else those of its best hits that need it."""
    pages = await _named_pages(context, named) or await _unclear_pages(context, hits, named)
    blocks: list[Block] = []
    with suppress(TimeoutError):
        async with asyncio.timeout(TIME_SHARE * context.options.max_seconds):
            for page in pages:
                blocks += await _show(context, *page)
    return blocks


async def _named_pages(context: AnswerContext, named: Sequence[Document]) -> list[Page]:
    """Find the pages that are named by number, or by a caption such as `Figure 3`."""
    library, question = context.library, context.question
    pages = []
    for document in (one for one in named if has_pages(one.path)):
        numbers = await library.search.named_pages(question.scope, document, question.text)
        if CAPTION.search(question.text):
            passages = await library.catalog.whole(question.scope, document)
            numbers += await asyncio.to_thread(captioned_pages, question.text, passages)
        pages += [(document, number) for number in dict.fromkeys(numbers)]
    return pages[:MOST_NAMED]


async def _unclear_pages(
    context: AnswerContext, hits: Sequence[Hit], named: Sequence[Document]
) -> list[Page]:
    """Find the best pages whose text will not do: those with a chart, and those in doubt."""
    best = [hit for hit in hits if not named or hit.document in named][:BEST_HITS]
    pages = []
    for document, number in dict.fromkeys((hit.document, hit.passage.page) for hit in best):
        if number and has_pages(document.path):
            span = range(number, number + 1)
            passages = await context.library.catalog.passages(
                context.question.scope, document, span
            )
            if any(CHART in p.text or ends_in_doubt(p.text) for p in passages):
                pages.append((document, number))
    return pages[:MOST_UNCLEAR]


async def _show(context: AnswerContext, document: Document, number: int) -> list[Block]:
    library, scope = context.library, context.question.scope
    try:
        view = await library.pictures.view(scope, document, number)
    except Unreadable:
        return []  # If it matters, the model calls `look`, which gives the cause.
    printed = await library.catalog.printed_numbers(scope, document)
    label = f"{document.path}, {page_label(number, printed)}"
    image = image_block(view.data, view.media_type)
    citation = picture_citation(document, number, f"page {number}")
    context.see([document])
    citable = context.show_picture(ShownPicture(image, label, (citation,), is_unasked=True))
    return [text_block(tagged("remark", f"Picture: {label}")), image, *citable]
