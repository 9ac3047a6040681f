"""Answers a question from the library, with citations that code has checked."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from core.access import Scope
from core.agent import question_cues
from core.agent.citations.checked_answer import CheckedAnswer
from core.agent.context import AnswerContext
from core.agent.fallback.passages_only import INTRODUCTION, best_quotes, passages_reply
from core.agent.first_request import first_message, prepare
from core.agent.first_search import first_search, searched_turns
from core.agent.loop import Loop
from core.agent.method import Method
from core.agent.options import AgentOptions
from core.agent.preparation.linked_documents import hits_within, linked_documents, without_links
from core.agent.question import Question, Searched
from core.agent.tools.find_rules import FindRules
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.library.documents import Document, Hit
from core.library.library import Library
from core.llm.claude import Claude
from core.llm.errors import ClaudeError
from core.memory import answers
from core.memory.answers import Answer, AnswerFile, Citation, Route, Trace
from core.memory.cache.rested_on import checksums_by_document
from core.off_loop import off_loop_if

__all__ = ["Agent", "AgentOptions", "Method", "first_search"]

MOST_UNREADABLE = 3
LONG_TEXT = 15_000
"""Characters of passages, beyond which their checksums are worked out on a thread."""
ATTEMPTS = 2
"""An answer is written once more if text that it quotes has changed meanwhile."""


class Agent:
    """Answers questions from the documents in their scope. It stores nothing."""

    def __init__(
        self,
        library: Library,
        claude: Claude,
        options: AgentOptions,
        method: Method | None = None,
    ) -> None:
        self._library = library
        self._claude = claude
        self._options = options
        self._method = method or Method()

    @property
    def options(self) -> AgentOptions:
        return self._options

    async def search(self, question: Question) -> Searched:
        """Run a question's first search, unless it brings one that is still current."""
        library, search = self._library, self._method.first_search
        revision = await library.catalog.revision()
        if question.searched and question.searched.revision == revision:
            return question.searched
        if search is None or question_cues.is_greeting(question.text):
            return Searched([], revision)
        limit = (self._options.deepened() if question.deep else self._options).passages
        hits = await search(library, question.scope, question.text, question.history, limit)
        return Searched(hits, revision)

    async def answer(self, question: Question, on_progress: OnProgress | None = None) -> Answer:
        """Research a question and return an answer whose citations have been checked.

        After trouble with Claude, the answer is the best passages and the cause. A method that does
        not fall back raises ClaudeError instead.
        """
        started = time.monotonic()
        options = self._options.deepened() if question.deep else self._options
        trace = Trace(revision=await self._library.catalog.revision())
        attachments = await self._library.attachments.of(question.scope)
        if attachments:
            trace.depends_on.add("attachment")
        cause = "the documents kept changing while I read them"
        deadline = started + options.max_seconds
        answer: Answer | None = None
        for _ in range(ATTEMPTS):
            context = AnswerContext(
                self._library, question, options, deadline, trace, attachments, on_progress
            )
            context.claude = self._claude
            try:
                answer = await self._research(context)
            except ClaudeError as error:
                cause = str(error)
                break
            if answer is not None:
                break
            attachments = list(context.attachments)
        if answer is None:
            if not self._method.falls_back:
                raise ClaudeError(cause)
            answer = await self._passages_only(context, cause)
        await self._library.second_pass.hurry(context.hits)
        trace.seconds = time.monotonic() - started
        return replace(answer, text=answer.text + _unreadable_notice(context, answer))

    async def _research(self, context: AnswerContext) -> Answer | None:
        """Search, then let the model answer. Returns None if quoted text has changed meanwhile."""
        question, trace = context.question, context.trace
        hits = await self._first_search(context)
        await self._library.second_pass.hurry(hits)
        method = self._method
        named: list[Document] = []
        if trace.searches:
            hits, named = await prepare(self._claude, context, hits)
        if question.briefing.find_rules:
            method = replace(method, tools=[*method.tools, FindRules])
        message = await first_message(context, hits, named)
        checked = await Loop(self._claude, context, method, message).run()
        current = await self._relocate_citations(question.scope, checked)
        files = tuple(context.files.values())
        if current is None or not await self._are_unchanged(question.scope, files):
            return None
        text, citations = current.markdown(), _with_queries_of(files, current.citations)
        said = "\n".join([text, *(citation.quote for citation in citations)])
        names_asker = question_cues.mentions(said, question.name)
        if names_asker or question_cues.is_about_asker(question.text):
            trace.depends_on.add("asker")
        passages = _rested_on(context, checked)
        is_long = sum(len(passage.quote) for passage in passages) > LONG_TEXT
        trace.rested_on = await off_loop_if(is_long, checksums_by_document, passages)
        # Whatever is said next in a cited thread or run may correct it.
        trace.covered |= {c.evidence.document for c in citations if c.evidence and c.message}
        # A reply that cites the folder is no small talk, whatever it calls itself.
        declared = None if checked.declared == "chat" and (citations or files) else checked.declared
        is_greeting = question_cues.is_greeting(question.text) and not (declared or citations)
        trace.small_talk = declared == "chat" or is_greeting
        if context.coverage.with_gaps and citations and declared in (None, "answered"):
            declared = "partial"
        text += context.coverage.notice()
        return Answer(
            text,
            _route(citations, trace),
            citations,
            trace,
            declared=declared,
            files=files,
            choices=checked.choices,
        )

    async def _first_search(self, context: AnswerContext) -> list[Hit]:
        question = context.question
        if self._method.first_search is None or question_cues.is_greeting(question.text):
            return []
        searched = await self.search(question)
        turns = searched_turns(question.history)
        context.analysis = await self._library.search.analyse(question.scope, question.text, turns)
        named = context.analysis.asked_about
        context.unreadable = [document for document in named if document.problem][:MOST_UNREADABLE]
        context.searched(answers.SearchQuery(question.text))
        return list(searched.hits)

    async def _relocate_citations(
        self, scope: Scope, checked: CheckedAnswer
    ) -> CheckedAnswer | None:
        """Point each citation at where its quote stands now. Returns None if one is gone."""
        current = {citation: citation for citation in checked.citations}
        for citation in checked.citations:
            if citation.evidence:
                hit = await self._library.catalog.locate(scope, citation.evidence)
                if hit is None:
                    return None
                current[citation] = _moved(citation, hit)
        sentences = []
        for sentence in checked.sentences:
            citations = tuple(current[citation] for citation in sentence.citations)
            sentences.append(replace(sentence, citations=citations))
        return replace(checked, sentences=sentences)

    async def _are_unchanged(self, scope: Scope, files: Sequence[AnswerFile]) -> bool:
        evidence = [one for file in files for one in file.rests_on]
        return all([await self._library.catalog.locate(scope, one) for one in evidence])

    async def _passages_only(self, context: AnswerContext, cause: str) -> Answer:
        question, trace = context.question, context.trace
        trace.flawed = True
        if question_cues.is_greeting(question.text):
            trace.small_talk = True
            text = f"{INTRODUCTION} For now I can only show passages, because {escape(cause)}."
            return Answer(text, "none", (), trace)
        # An outage can take minutes to show, so the first search's hits may be stale by now.
        hits = await self._first_search(context)
        if linked := await linked_documents(context):
            hits = await hits_within(context, linked)
            question = replace(question, text=without_links(question.text, linked))
        await self._library.second_pass.hurry(hits)
        context.see(hit.document for hit in hits)
        library = self._library
        multilingual = bool(library.options.search.multilingual_model)
        citations = tuple(
            await best_quotes(library.search, library.attachments, question, hits, multilingual)
        )
        return Answer(
            passages_reply(citations, cause), "quotes" if citations else "none", citations, trace
        )


def _with_queries_of(
    files: Sequence[AnswerFile], cited: Sequence[Citation]
) -> tuple[Citation, ...]:
    """Add the query behind each table or chart to the citations, if the text does not cite it."""
    quotes = {citation.quote for citation in cited}
    added = (citation for file in files for citation in file.query if citation.quote not in quotes)
    return (*cited, *dict.fromkeys(added))


def _rested_on(context: AnswerContext, answer: CheckedAnswer) -> list[Citation]:
    """Return the passages that an answer quotes. If a sentence quotes none, it may rest on any."""
    shown = context.citable.wholes()
    if not all(sentence.citations for sentence in answer.sentences):
        return shown
    quoted = {(c.evidence.document, c.evidence.ordinal) for c in answer.citations if c.evidence}
    return [c for c in shown if c.evidence and (c.evidence.document, c.evidence.ordinal) in quoted]


def _moved(citation: Citation, hit: Hit) -> Citation:
    if citation.kind == "message":
        return replace(citation, path=hit.document.path)
    citation = replace(citation, path=hit.document.path, date=hit.document.date)
    if citation.kind in ("query", "picture"):
        return citation
    return replace(citation, page=hit.passage.page, locator=hit.passage.locator)


def _route(citations: Sequence[Citation], trace: Trace) -> Route:
    if not citations:
        return "none"
    from_wiki = all(citation.claim is not None for citation in citations)
    return "wiki" if from_wiki and not trace.tool_calls else "sources"


def _unreadable_notice(context: AnswerContext, answer: Answer) -> str:
    """Name each file that was asked about and could not be read, unless the answer does."""
    cited = {citation.path for citation in answer.citations}
    return "".join(
        f"\n\nI could not read {escape(document.path)}: {escape(document.problem or '')}."
        for document in context.unreadable
        if document.path not in cited
        and (answer.route == "quotes" or PurePosixPath(document.path).name not in answer.text)
    )
