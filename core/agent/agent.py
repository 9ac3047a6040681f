"""Answers a question from the library, with citations that code has checked."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from core.access import Scope
from core.agent import question_cues
from core.agent.citations.checker import CheckedAnswer
from core.agent.context import AnswerContext
from core.agent.fallback.passages_only import INTRODUCTION, best_quotes, passages_reply
from core.agent.first_request import first_message, first_search
from core.agent.loop import Loop
from core.agent.method import Method
from core.agent.options import AgentOptions
from core.agent.question import Question
from core.agent.tools.find_rules import FindRules
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.library.documents import Hit
from core.library.library import Library
from core.llm.claude import Claude
from core.llm.errors import ClaudeError
from core.memory import answers
from core.memory.answers import Answer, Citation, Route, Trace

__all__ = ["Agent", "AgentOptions", "Method", "first_search"]

MOST_UNREADABLE = 3


class Agent:
    def __init__(
        self,
        library: Library,
        claude: Claude,
        options: AgentOptions,
        method: Method | None = None,
    ) -> None:
        self._library, self._claude, self._options = library, claude, options
        self._method = method or Method()

    async def answer(self, question: Question, on_progress: OnProgress | None = None) -> Answer:
        """After trouble with Claude, the answer is the best passages, and why."""
        started = time.monotonic()
        options = self._options.deepened() if question.deep else self._options
        trace = Trace(revision=await self._library.catalog.revision())
        attachments = await self._library.attachments.of(question.scope)
        if attachments:
            trace.depends_on.add("attachment")
        cause = "the documents kept changing while I read them"
        deadline = started + options.max_seconds
        for _ in range(2):
            context = AnswerContext(
                self._library, question, options, deadline, trace, attachments, on_progress
            )
            try:
                if answer := await self._research(context):
                    break
            except ClaudeError as error:
                answer, cause = None, str(error)
                break
        if not (answer or self._method.falls_back):
            raise ClaudeError(cause)
        answer = answer or await self._passages_only(context, cause)
        trace.seconds = time.monotonic() - started
        return replace(answer, text=answer.text + _unreadable(context, answer))

    async def _research(self, context: AnswerContext) -> Answer | None:
        """None if text that the answer quotes has changed meanwhile."""
        question, trace = context.question, context.trace
        hits = await self._look(context)
        method = self._method
        if question.briefing.find_rules:
            method = replace(method, tools=[*method.tools, FindRules])
        draft = await Loop(self._claude, context, method, await first_message(context, hits)).run()
        if not (current := await self._refresh(question.scope, draft)):
            return None
        text, citations = current.markdown(), current.citations
        said = "\n".join([text, *(citation.quote for citation in citations)])
        if question_cues.is_about_asker(question.text) or question_cues.mentions(
            said, question.name
        ):
            trace.depends_on.add("asker")
        trace.small_talk = not citations and (
            draft.small_talk or question_cues.is_greeting(question.text)
        )
        return Answer(text, _route(citations, trace), citations, trace)

    async def _look(self, context: AnswerContext) -> list[Hit]:
        question, search = context.question, self._method.first_search
        if search is None or question_cues.is_greeting(question.text):
            return []
        named = await self._library.search.named(question.scope, question.text)
        context.unreadable = [document for document in named if document.problem][:MOST_UNREADABLE]
        context.searched(answers.SearchQuery(question.text))
        limit = context.options.passages
        return await search(self._library, question.scope, question.text, question.history, limit)

    async def _refresh(self, scope: Scope, draft: CheckedAnswer) -> CheckedAnswer | None:
        """The draft with each citation where it stands now, or None if one no longer does."""
        now = {citation: citation for citation in draft.citations}
        for citation in draft.citations:
            if citation.evidence:
                if not (hit := await self._library.catalog.locate(scope, citation.evidence)):
                    return None
                now[citation] = _moved(citation, hit)
        moved = [
            replace(s, citations=tuple(map(now.__getitem__, s.citations))) for s in draft.sentences
        ]
        return replace(draft, sentences=moved)

    async def _passages_only(self, context: AnswerContext, cause: str) -> Answer:
        question, trace = context.question, context.trace
        trace.flawed = True
        if question_cues.is_greeting(question.text):
            trace.small_talk = True
            text = f"{INTRODUCTION} For now I can only show passages, because {escape(cause)}."
            return Answer(text, "none", (), trace)
        # An outage can take minutes to show, so the first search's hits may be stale by now.
        hits = await self._look(context)
        context.see(hit.document for hit in hits)
        citations = tuple(await best_quotes(self._library, question, hits))
        return Answer(
            passages_reply(citations, cause), "quotes" if citations else "none", citations, trace
        )


def _moved(citation: Citation, hit: Hit) -> Citation:
    citation = replace(citation, path=hit.document.path, date=hit.document.date)
    if citation.kind == "query":
        return citation
    return replace(citation, page=hit.passage.page, locator=hit.passage.locator)


def _route(citations: Sequence[Citation], trace: Trace) -> Route:
    if not citations:
        return "none"
    from_wiki = all(citation.claim is not None for citation in citations)
    return "wiki" if from_wiki and not trace.tool_calls else "sources"


def _unreadable(context: AnswerContext, answer: Answer) -> str:
    """A file that was asked about and could not be read is never passed over in silence."""
    cited = {citation.path for citation in answer.citations}
    return "".join(
        f"\n\nI could not read {escape(document.path)}: {escape(document.problem or '')}."
        for document in context.unreadable
        if document.path not in cited
        and (answer.route == "quotes" or PurePosixPath(document.path).name not in answer.text)
    )
