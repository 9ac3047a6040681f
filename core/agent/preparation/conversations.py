"""Puts each message that search found among those around it, since one alone may mislead."""

from collections.abc import Sequence

from core.agent.context import AnswerContext
from core.library.documents import Document, Hit, Passage
from core.library.history.grouping import is_thread
from core.llm.messages import estimate_tokens

TOKENS = 2500
"""What the messages around the hits may add to one search."""
FOLLOWING = 3
LAST = 6


async def with_conversations(context: AnswerContext, hits: Sequence[Hit]) -> list[Hit]:
    """Return the hits with what each message answers and what followed it, in the order said."""
    documents = dict.fromkeys(hit.document for hit in hits if hit.document.is_history)
    if not documents:
        return list(hits)
    room = min(TOKENS, context.options.max_tokens // 16)
    shown: dict[Document, list[Hit]] = {}
    for document in documents:
        found = [hit.passage for hit in hits if hit.document == document]
        said = await context.library.catalog.passages(context.question.scope, document)
        for passage in _around(found, said, is_thread(document.path)):
            if passage not in found and (tokens := tokens_of(passage)) <= room:
                found.append(passage)
                room -= tokens
        shown[document] = [Hit(document, p) for p in sorted(found, key=lambda p: p.ordinal)]
    placed = (shown.pop(hit.document, []) if hit.document.is_history else [hit] for hit in hits)
    return [hit for group in placed for hit in group]


def _around(found: Sequence[Passage], said: Sequence[Passage], in_thread: bool) -> list[Passage]:
    """List the passages around those found, the most telling first.

    A thread is about one thing, and its last messages may correct any before them.
    """
    around = []
    for at in (said.index(passage) for passage in found if passage in said):
        around += [*said[at + 1 : at + 1 + FOLLOWING], *said[max(at - 1, 0) : at]]
    return [*around, *said[:1], *reversed(said[-LAST:])] if in_thread else around


def tokens_of(passage: Passage) -> int:
    """Estimate what showing a message costs. For a short one, most of that is its frame."""
    return estimate_tokens(passage.text) + 50
