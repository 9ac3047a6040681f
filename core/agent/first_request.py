"""Builds the first request, which carries enough for an easy question to cost one call."""

from collections.abc import Sequence
from dataclasses import replace

from core.access import Scope
from core.agent import prompt, question_cues
from core.agent.citations.pictures import picture_citation
from core.agent.context import AnswerContext
from core.agent.thread_history import clip, fit, transcript
from core.chat.turns import Turn
from core.figures.matching import Source
from core.library.documents import Hit
from core.library.library import Library
from core.llm.messages import Block, image_block, text_block

SEARCHED_TURNS = 12
LEAD_TOKENS = 600
MOST_PICTURES = 4


async def first_search(
    library: Library, scope: Scope, text: str, history: Sequence[Turn], limit: int
) -> list[Hit]:
    """Find the passages that the model is given with a question."""
    earlier = [(turn.role, turn.text) for turn in history[-SEARCHED_TURNS:]]
    return await library.search.find(scope, text, earlier, limit=limit)


async def first_message(context: AnswerContext, hits: Sequence[Hit]) -> list[Block]:
    """Build the first user message: memory, passages, attachments, history and question.

    The question comes last, where a model attends to it best.
    """
    question = context.question
    blocks = [*await _memory(context), *context.show(hits), *await _attachments(context)]
    texts = [_unreadable(context), _history(context)]
    if question_cues.depends_on_today(question.text):
        texts.append(context.tell_date())
    if question.deep:
        texts.append(prompt.DEEP)
    asked = clip(question.text, context.options.max_tokens // 4)
    context.given.append(Source(asked))
    context.told += [question.name, question.briefing.guidelines, *question.briefing.rules]
    texts.append(prompt.tagged("question", asked, by=question.name))
    return blocks + [text_block(text) for text in texts if text]


async def _memory(context: AnswerContext) -> list[Block]:
    """Show the notes, wiki claims and saved answers that memory found for the question."""
    briefing, scope = context.question.briefing, context.question.scope
    blocks = [context.citable.show(note, "approved note") for note in briefing.notes]
    for claim in briefing.claims:
        shown = []
        for citation in claim.citations:
            if citation.evidence is None:
                continue
            hit = await context.library.catalog.locate(scope, citation.evidence)
            if hit:
                context.see([hit.document])
                placed = replace(citation, path=hit.document.path, date=hit.document.date)
                shown.append(context.citable.show(placed, hit.document.title, hit.passage.text))
        if shown and len(shown) == len(claim.citations):
            blocks.append(text_block(prompt.tagged("claim", claim.text, concept=claim.concept)))
        blocks += shown
    for lead in briefing.leads:
        context.trace.documents_seen |= {c.evidence.document for c in lead.citations if c.evidence}
        places = dict.fromkeys(f"{c.path}, {c.locator}" for c in lead.citations if c.path)
        text = "\n".join([clip(lead.text, LEAD_TOKENS), *(f"From {place}" for place in places)])
        blocks.append(text_block(prompt.tagged("saved_answer", text, to=lead.question)))
    return blocks


async def _attachments(context: AnswerContext) -> list[Block]:
    if not context.attachments:
        return []
    question, limit = context.question, context.options.passages
    best = await context.library.attachments.best(question.scope, question.text, limit)
    blocks = context.show_attached(sorted(best, key=lambda pair: (pair[0].id, pair[1].ordinal)))
    pictured = [file for file in context.attachments if file.picture][-MOST_PICTURES:]
    for file in context.attachments:
        shown = len([passage for attachment, passage in best if attachment.id == file.id])
        state = f"{shown} of its {len(file.passages)} parts are among the search results."
        if file.picture:
            state = "The picture follows." if file in pictured else "An earlier picture: use look."
        problem = f" Could not be read: {file.problem}." if file.problem else ""
        blocks.append(text_block(prompt.tagged("attachment", state + problem, name=file.name)))
        context.told.append(file.name + problem)
        if file.picture and file in pictured:
            image = image_block(file.picture.data, file.picture.media_type)
            blocks += [image, context.show_picture(picture_citation(file.name), image)]
    return blocks


def _unreadable(context: AnswerContext) -> str:
    context.see(context.unreadable)
    lines = [f"{document.path}: {document.problem}" for document in context.unreadable]
    context.told += lines
    return prompt.tagged("unreadable", "\n".join(lines)) if lines else ""


def _history(context: AnswerContext) -> str:
    if not context.question.history:
        return ""
    context.trace.depends_on.add("history")
    turns = fit(context.question.history, context.options.history_tokens)
    for turn in turns.values():
        if turn.role == "user":
            context.given.append(Source(turn.text))
        elif not turn.outdated:
            context.told.append(turn.text)
    return transcript(turns)
