"""Reads the latest messages of an indexed channel, for the tools that read."""

from collections.abc import Sequence

from core.agent.context import AnswerContext
from core.agent.preparation.conversations import tokens_of
from core.agent.tools.tool import Results, ToolError
from core.figures.matching import Source
from core.library.documents import Hit
from core.library.history import stored
from core.library.history.messages import IndexedChannel
from core.library.message_numbers import number_of, time_of

CHANNEL_TOKENS = 8000
MOST_CONVERSATIONS = 100


async def read_channel(
    context: AnswerContext, channels: Sequence[IndexedChannel], start: int = 1
) -> str | Results:
    """Show whole conversations, from the `start`-th latest backwards, as far as there is room."""
    if len(channels) > 1:
        listed = "\n".join(channel.path for channel in channels)
        raise ToolError(f"Several channels have that name. Give one of these paths:\n{listed}")
    [channel] = channels
    context.trace.depends_on.add("folder")  # Any new message changes what the latest are.
    catalog, scope = context.library.catalog, context.question.scope
    paths = await stored.latest_documents(
        context.library.db, channel, start - 1, MOST_CONVERSATIONS + 1
    )
    hits: list[Hit] = []
    count, room = 0, CHANNEL_TOKENS
    for path in paths[:MOST_CONVERSATIONS]:
        if document := await catalog.document(scope, path):
            passages = await catalog.passages(scope, document)
            room -= sum(map(tokens_of, passages))
            if room < 0 and hits:
                break
            hits[:0] = [Hit(document, passage) for passage in passages]
        count += 1
    if not hits:
        return f"No {'message' if start == 1 else 'earlier message'} of {channel.title} is kept."
    remark = _describe(channel, hits)
    context.given.append(Source(remark))
    if any(map(context.has_shown, hits)):
        remark += " Those that you were shown before are not repeated."
    if count < len(paths):
        remark += f" For earlier conversations, call read with start={start + count}."
    else:
        remark += " The channel has no earlier one that is kept."
    blocks = context.show(hits)
    return Results(blocks, remark) if blocks else remark


def _describe(channel: IndexedChannel, hits: Sequence[Hit]) -> str:
    ordinals = [hit.passage.ordinal for hit in hits]
    first, last = time_of(min(ordinals)), time_of(max(ordinals))
    messages = len(set(map(number_of, ordinals)))
    return (
        f"Messages read in {channel.title}: {messages}, from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
    )
