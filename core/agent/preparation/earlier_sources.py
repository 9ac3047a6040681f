"""Gives a thread's earlier answers back their sources and queries."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from core.agent.context import AnswerContext
from core.agent.thread_history import clip
from core.chat.turns import Turn
from core.library.documents import Hit
from core.memory.answers import Citation, files_of, sources
from core.memory.evidence import Found, evidence_of, locate_all, moved
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange

MOST_ANSWERS = 6
MOST_SHOWN = 4
QUERY_TOKENS = 300


@dataclass(frozen=True, slots=True)
class EarlierSources:
    """A thread's turns with their sources, and what its last cited answer rests on."""

    turns: Sequence[Turn]
    hits: list[Hit] = field(default_factory=list)
    queries: list[list[Citation]] = field(default_factory=list)
    """Each has a citation for every file that it read."""


async def earlier_sources(context: AnswerContext) -> EarlierSources:
    """Look up what the latest answers cited, as far as it still stands and is in scope."""
    history, db = context.question.history, context.library.db
    ids = [turn.trace for turn in history if turn.trace and not turn.outdated][-MOST_ANSWERS:]
    cited = {one.id: one for one in await exchanges.by_id(db, ids) if one.answer.citations}
    if not cited:
        return EarlierSources(history)
    citations = [citation for one in cited.values() for citation in one.answer.citations]
    places = await locate_all(db, context.question.scope, evidence_of(citations))
    context.see(hit.document for hit in places.values())
    turns = [
        replace(turn, text="\n".join([turn.text, *_source_lines(cited[turn.trace], places)]))
        if turn.trace in cited
        else turn
        for turn in history
    ]
    last = cited[max(cited)].answer.citations
    earlier = EarlierSources(turns, queries=_standing_queries(context, last, places))
    for citation, *_ in sources(last)[:MOST_SHOWN]:
        hit = places.get(citation.evidence) if citation.evidence else None
        if hit and citation.kind in ("passage", "message"):
            label = await context.library.search.label(context.question.scope, hit.document)
            earlier.hits.append(replace(hit, label=label))
    return earlier


def _standing_queries(
    context: AnswerContext, citations: Sequence[Citation], places: Found
) -> list[list[Citation]]:
    """Find the cited queries whose files are all still there, unchanged."""
    queries = [files_of(one) for one in sources(list(citations)) if one[0].kind == "query"]
    attached = {None, *(file.id for file in context.attachments)}
    return [
        list(present)
        for query in queries[:MOST_SHOWN]
        if all(c.attachment in attached for c in query) and (present := moved(query, places))
    ]


def _source_lines(exchange: Exchange, places: Found) -> list[str]:
    """Say what each number in an answer stands for, and what was searched for to find it."""
    lines = []
    for number, source in enumerate(sources(exchange.answer.citations), 1):
        if not (files := moved(files_of(source), places)):
            continue
        citation = files[0]
        paths = " joined with ".join(file.path or file.kind for file in files)
        query = clip(citation.quote, QUERY_TOKENS) if citation.kind == "query" else ""
        facts = (paths, citation.locator, query)
        lines.append(f"[{number}] {', '.join(filter(None, facts))}")
    searches = [s.text for s in exchange.answer.trace.searches if s.text != exchange.question]
    if searches:
        lines.append(f"Searched for: {clip('; '.join(searches), QUERY_TOKENS)}")
    return lines
