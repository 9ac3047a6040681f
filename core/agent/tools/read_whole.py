"""The `read_whole` tool, which covers all of a document or a folder, however long it is."""

import asyncio
import math
from collections.abc import Sequence
from itertools import groupby

from pydantic import Field

from core.agent.citations.citable import narrowed
from core.agent.context import PROVISIONAL, AnswerContext
from core.agent.request_bound import BLOCK_SHARE
from core.agent.tools.channel_reading import read_channel
from core.agent.tools.document_lookup import find_channels
from core.agent.tools.read import page_ranges
from core.agent.tools.tool import Results, Tool, ToolError
from core.agent.whole import key_quotes
from core.agent.whole.coverage import describe
from core.agent.whole.parts import MOST_FILES, Piece, places, split, total_tokens
from core.agent.whole.subject import Subject, find_subject, load, text_bytes
from core.chat.progress import ToolCall
from core.figures.matching import Source
from core.library.picture_marks import MARK
from core.llm.claude import Claude
from core.llm.ledger import BUDGETS
from core.llm.messages import Block

PART_TOKENS = 30_000
LEAST_SHARE = 200
"""The room that a part needs for a quote or two."""
MOST_NAMED = 30
SAID_FOR_YOU = "That is added under your answer for you, so do not repeat it."


class ReadWhole(Tool):
    """Reads all of a document, attachment or folder ("/" for everything), for a summary or a
    review. Of a long one it returns the key quotes from every part."""

    name = "read_whole"
    document: str
    focus: str = Field(default="", max_length=500)
    """What to look for. Leave it out for a general summary."""
    pages: str = Field(default="", max_length=100)
    """Only these, such as "40-90"."""

    async def run(self, context: AnswerContext) -> str | Results:
        if channels := await find_channels(context, self.document):
            self.announce(context, f"Reading {channels[0].title}")
            return await read_channel(context, channels)
        subject = await find_subject(context, self.document)
        self.announce(context, f"Reading all of {subject.name}")
        wanted = page_ranges(self.pages)
        if subject.is_folder and wanted:
            raise ToolError("Give pages only for one document.")
        if not wanted:
            # What is far too large is refused before its text is loaded.
            tokens = await text_bytes(context, subject) // 3
            if tokens > _room(context):
                parts = max(tokens / _part_tokens(context), len(subject.documents) / MOST_FILES)
                await _afford(context, subject.name, tokens, math.ceil(parts), _room(context))
        pieces = await load(context, subject, wanted)
        if not (
            pieces or subject.unread or subject.is_folder or await text_bytes(context, subject)
        ):
            raise ToolError(f"{subject.name} holds no text. If it is a picture, use look.")
        name = _name(subject, pieces, wanted)
        gaps = _unread(subject, pieces)
        tokens = await asyncio.to_thread(total_tokens, pieces)
        if tokens <= _room(context):
            context.coverage.tokens += tokens
            quotes = [(piece, piece.passage.text) for piece in pieces]
            count, remark = 0, "These results are its full text."
        else:
            parts_read, quotes, failed = await self._in_parts(context, name, pieces, tokens)
            count, remark, gaps = parts_read, _about_quotes(pieces, quotes), failed + gaps
        has_pictures = any(MARK.search(piece.passage.text) for piece in pieces)
        note = describe(name, count, gaps, has_pictures)
        context.coverage.add(name, note, is_complete=not gaps)
        context.given.append(Source(note))
        if not quotes:
            return f"There is no text to show. {note} {SAID_FOR_YOU}"
        return Results(_show(context, pieces, quotes), f"{note} {SAID_FOR_YOU}\n{remark}")

    async def _in_parts(
        self, context: AnswerContext, name: str, pieces: Sequence[Piece], tokens: int
    ) -> tuple[int, list[tuple[Piece, str]], list[str]]:
        """Return the number of parts, their verified quotes, and the places that were not read."""
        parts = await asyncio.to_thread(split, pieces, _part_tokens(context))
        room = _room(context)
        context.coverage.tokens += room  # At once, since the calls of a turn run side by side.
        try:
            usd = await _afford(context, name, tokens, len(parts), room)
        except ToolError:
            context.coverage.tokens -= room
            raise

        def report(done: int) -> None:
            state = f"{done} of {len(parts)} parts done"
            context.report(ToolCall(self.name, f"Reading all of {name}: {state}", state))

        report(0)
        context.coverage.pending_usd += usd
        try:
            readings = await key_quotes.read_parts(
                _claude(context), context, parts, self.focus.strip(), room, report
            )
        finally:
            context.coverage.pending_usd -= usd
        failed = []
        for problem, run in groupby(zip(parts, readings, strict=True), lambda r: r[1].problem):
            if problem:
                context.trace.flawed = True
                missed = [piece for part, _ in run for piece in part]
                failed += [f"{place} ({problem})" for place in places(missed)]
        return len(parts), [quote for reading in readings for quote in reading.quotes], failed


def _name(subject: Subject, pieces: Sequence[Piece], wanted: Sequence[range]) -> str:
    """Name the subject, or those of the wanted pages that have text."""
    if not wanted:
        return subject.name
    if not pieces:
        raise ToolError(f"{subject.name} has no text on such pages. Leave pages out.")
    runs = [[piece for piece in pieces if piece.passage.page in r] for r in wanted]
    return " and ".join(place for run in runs for place in places(run))


async def _afford(context: AnswerContext, name: str, tokens: int, parts: int, room: int) -> float:
    """Return what a reading in parts is likely to cost, or refuse it with that figure."""
    claude, cap = _claude(context), context.options.max_summary_usd
    usd = key_quotes.estimate_usd(claude, tokens, parts, room)
    left_today = await claude.ledger.left(BUDGETS[context.question.charge.purpose])
    pending = context.coverage.pending_usd
    if usd > cap:
        cause = f"and the limit is {_dollars(cap)} (agent.max_summary_usd)"
    elif usd + pending + context.trace.cost_usd > cap:
        cause = f"which takes this question past {_dollars(cap)} (agent.max_summary_usd)"
    elif usd + pending > left_today:
        cause = "which is more than is left of today's budget"
    elif room // parts < LEAST_SHARE:
        cause = f"and its {parts:,} parts are too many for one answer"
    else:
        return usd
    note = f"I did not read all of {name}. That would cost about {_dollars(usd)}, {cause}."
    context.coverage.add(name, note, is_complete=False)
    context.trace.flawed = True
    raise ToolError(
        f"{note} {SAID_FOR_YOU} Do not work round the limit or summarise from search results. "
        "Reply with <cannot/>, and offer to cover a smaller folder, a document or some pages."
    )


def _unread(subject: Subject, pieces: Sequence[Piece]) -> list[str]:
    """Name each file whose text is missing in whole or in part, with the cause."""
    with_text = {piece.path for piece in pieces}
    empty = {d.path: "it holds no text" for d in subject.documents if d.path not in with_text}
    return [f"{path} ({cause})" for path, cause in sorted((empty | subject.unread).items())]


def _show(
    context: AnswerContext, pieces: Sequence[Piece], quotes: Sequence[tuple[Piece, str]]
) -> list[Block]:
    """Make the quotes citable. The checks read each beside its page, which may give its scale."""
    pages: dict[tuple[str, int | None], list[str]] = {}
    for piece in pieces:
        pages.setdefault((piece.path, piece.passage.page), []).append(piece.passage.text)
    blocks = []
    for piece, quote in quotes:
        passage = piece.passage
        nearby = "\n".join(pages[piece.path, passage.page]) if passage.page else passage.text
        about = f"{piece.about}; {PROVISIONAL}" if passage.is_provisional else piece.about
        blocks.append(context.citable.show(narrowed(piece.citation, quote), about, nearby))
    return blocks


def _about_quotes(pieces: Sequence[Piece], quotes: Sequence[tuple[Piece, str]]) -> str:
    remark = (
        "These results are the key quotes of each part, in order. Draw on all of them, to the "
        "end. They are a selection, so do not conclude that it says nothing else."
    )
    silent = sorted({piece.path for piece in pieces} - {piece.path for piece, _ in quotes})
    if silent:
        remark += f" Files with no quote ({len(silent)}): {', '.join(silent[:MOST_NAMED])}"
    return remark


def _room(context: AnswerContext) -> int:
    """Return the tokens that one reading may add to the request. Later ones get less."""
    options = context.options
    uncut = options.request_tokens * BLOCK_SHARE * 0.9
    most = int(min(uncut, options.max_tokens / 3, context.free_tokens / 2))
    return max(most - context.coverage.tokens // 2, most // 8)


def _part_tokens(context: AnswerContext) -> int:
    return min(PART_TOKENS, context.options.request_tokens // 2)


def _claude(context: AnswerContext) -> Claude:
    if context.claude is None:
        raise ToolError("That is too long to read whole. Use outline and read.")
    return context.claude


def _dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.01 or not usd else f"${usd:.4f}"
