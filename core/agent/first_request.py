"""Builds the first request, which carries enough for an easy question to cost one call."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from core.agent import prompt, question_cues
from core.agent.citations.pictures import ShownPicture, picture_citation
from core.agent.context import AnswerContext
from core.agent.first_search import searched_turns
from core.agent.preparation.conversations import with_conversations
from core.agent.preparation.earlier_sources import earlier_sources
from core.agent.preparation.linked_documents import (
    describe_links,
    hits_within,
    linked_documents,
    without_links,
)
from core.agent.preparation.long_tables import LongTables
from core.agent.preparation.named_documents import show_with_documents, to_show, without_outdated
from core.agent.preparation.page_pictures import page_pictures
from core.agent.preparation.search_rewrite import search_better
from core.agent.thread_history import clip, fit, transcript
from core.chat.turns import Turn
from core.figures.matching import Source
from core.library.documents import Document, Hit
from core.library.search.named.named_pages import page_numbers
from core.llm.claude import Claude
from core.llm.messages import Block, image_block, text_block

LEAD_TOKENS = 600
MOST_PICTURES = 4


async def prepare(
    claude: Claude, context: AnswerContext, hits: Sequence[Hit]
) -> tuple[list[Hit], list[Document]]:
    """Improve on the first search where need be, and choose the named documents to show."""
    question = context.question
    if linked := await linked_documents(context):
        within = await hits_within(context, linked)
        # The first search went by the words of the address, which say little.
        text, limit = without_links(question.text, linked), context.options.passages
        turns = searched_turns(question.history)
        others = await context.library.search.find(question.scope, text, turns, limit=limit)
        return list(dict.fromkeys([*within, *others])), to_show(list(linked.values()), within)
    meant = context.analysis.meant
    better = await search_better(claude, context, hits, without_outdated(meant, hits))
    return better, to_show(meant, better)


async def first_message(
    context: AnswerContext, hits: Sequence[Hit], named: Sequence[Document] = ()
) -> list[Block]:
    """Build the first user message: memory, passages, attachments, history and question.

    The question comes last, where a model attends to it best.
    """
    question = context.question
    earlier = await earlier_sources(context)
    if not named and page_numbers(question.text):
        # "And page 17?" means the document that was last cited, or else the one that fits best.
        named = [hit.document for hit in (*earlier.hits, *hits) if hit.document.pages][:1]
    sure, linked = named, await linked_documents(context)
    if named and not linked and not page_numbers(question.text):
        sure = context.analysis.surely_meant
    found = await with_conversations(context, [*hits, *earlier.hits])
    blocks = [
        *await _memory(context),
        *await show_with_documents(context, found, named, sure),
        *await page_pictures(context, hits, named),
        *(
            context.citable.show_query(query, "run for an earlier answer")
            for query in earlier.queries
        ),
        *await _attachments(context),
    ]
    texts = [
        await describe_links(context, linked),
        _unreadable(context),
        _history(context, earlier.turns),
    ]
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
    best = await context.library.attachments.best_among(context.attachments, question.text, limit)
    long = {
        file.id: await asyncio.to_thread(LongTables.of, file.name, file.passages)
        for file in context.attachments
    }
    for id, tables in long.items():
        surplus = tables.surplus(passage for file, passage in best if file.id == id)
        best = [(file, p) for file, p in best if file.id != id or p.ordinal not in surplus]
    blocks = context.show_attached(sorted(best, key=lambda pair: (pair[0].id, pair[1].ordinal)))
    pictured = [file for file in context.attachments if file.picture][-MOST_PICTURES:]
    for file in context.attachments:
        shown = len([passage for attachment, passage in best if attachment.id == file.id])
        state = f"{shown} of its {len(file.passages)} parts are among the search results."
        state = " ".join([state, *long[file.id].describe()])
        if file.picture:
            state = "The picture follows." if file in pictured else "An earlier picture: use look."
        problem = f" Could not be read: {file.problem}." if file.problem else ""
        blocks.append(text_block(prompt.tagged("attachment", state + problem, name=file.name)))
        context.told.append(file.name + problem)
        if file.picture and file in pictured:
            image = image_block(file.picture.data, file.picture.media_type)
            picture = ShownPicture(image, file.name, (picture_citation(file),))
            blocks += [image, *context.show_picture(picture)]
    return blocks


def _unreadable(context: AnswerContext) -> str:
    context.see(context.unreadable)
    lines = [f"{document.path}: {document.problem}" for document in context.unreadable]
    context.told += lines
    return prompt.tagged("unreadable", "\n".join(lines)) if lines else ""


def _history(context: AnswerContext, history: Sequence[Turn]) -> str:
    if not history:
        return ""
    context.trace.depends_on.add("history")
    turns = fit(history, context.options.history_tokens)
    for turn in turns.values():
        if turn.role == "user" or (turn.role == "quoted" and turn.name):
            context.given.append(Source(turn.text))
        elif not turn.outdated:
            context.earlier_posts.append(turn.text)
    return transcript(turns)
