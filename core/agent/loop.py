"""The agent's loop: call Claude, run its tools, check its answer, and have it repaired once."""

import asyncio
import time
from dataclasses import replace

from core.agent import prompt, question_cues
from core.agent.citations.checked_answer import CheckedAnswer, Sentence
from core.agent.citations.checker import Checker
from core.agent.citations.draft import Draft
from core.agent.citations.sentence_check import check_sentences
from core.agent.context import AnswerContext
from core.agent.method import Method
from core.agent.request_bound import BLOCK_SHARE, cut_text, fitted
from core.agent.tools.runner import run_tools
from core.agent.tools.tool import definition, size_of
from core.chat.progress import Thinking
from core.llm.claude import Claude
from core.llm.errors import ClaudeError, ClaudeUnavailable, UnusableOutput
from core.llm.messages import (
    Block,
    ModelReply,
    ModelRequest,
    StreamListener,
    estimate_tokens,
    text_block,
)
from core.llm.prices import Usage

LONGEST_CALL = 120
"""Seconds that a call may take beyond the question's own bound."""
RESEARCH_SHARE = 0.8
"""How much of a request research may fill. The rest is for the answer and its repair."""
LEAST_ROOM = 2000


class Loop(StreamListener):
    """One conversation with the model. It listens to its own calls, for progress and cost."""

    def __init__(
        self, claude: Claude, context: AnswerContext, method: Method, first_message: list[Block]
    ) -> None:
        self._claude = claude
        self._context = context
        self._method = method
        self._longest_block = int(context.options.request_tokens * BLOCK_SHARE)
        system = prompt.system_prompt(
            method.advice, context.question.briefing, bool(context.question.scope.history)
        )
        self._system = [cut_text(part, self._longest_block) for part in system]
        self._tools = [definition(tool) for tool in method.tools]
        self._messages: list[Block] = []
        self._fixed_tokens = estimate_tokens(self._system) + sum(map(size_of, method.tools))
        self._message_tokens = 0
        self._checker = Checker(context, method.checks_figures)
        self._draft = Draft(context, self._checker, self._messages)
        self._deadline = context.deadline
        self._turns_left = context.options.max_turns
        self._add_user_message(first_message)

    async def run(self) -> CheckedAnswer:
        """Get an answer, and ask for one repair if the checks find faults in it.

        Raises ClaudeError if there is no answer to be had.
        """
        trace = self._context.trace
        answer = await self._read_over(await self._converse())
        if self._method.checks_figures and not answer.passed:
            self._note_faults(answer)
            answer = await self._repaired(answer)
            self._note_faults(answer)
        trace.marks = len(answer.faults) or int(answer.is_uncited)
        if answer.is_unread or not answer.passed:
            trace.flawed = True
        return answer

    def begin(self) -> None:
        self._draft.restart()

    def think(self, text: str) -> None:
        self._context.report(Thinking(text))

    def write(self, block: Block) -> None:
        if block["type"] == "text" and self._context.on_progress:
            self._draft.add(block)

    def pay(self, usage: Usage, usd: float) -> None:
        self._context.trace.add_cost(usage, usd)

    async def _read_over(self, answer: CheckedAnswer) -> CheckedAnswer:
        """Add what the sentence check finds to what code has found."""
        context = self._context
        is_greeting = question_cues.is_greeting(context.question.text) and not answer.citations
        is_on = context.options.check_sentences and self._method.checks_figures
        if not is_on or is_greeting or answer.small_talk:
            return answer
        read = await check_sentences(self._claude, context, answer)
        return read or replace(answer, is_unread=True)

    async def _repaired(self, faulty: CheckedAnswer) -> CheckedAnswer:
        """Ask for the answer again and check it. If none comes, the faulty one stands."""
        faults = [_describe_fault(sentence) for sentence in faulty.faults]
        self._context.trace.repairs += faults or [prompt.UNCITED]
        self._draft.withdraw_faults(faulty)
        self._add_user_message([text_block(prompt.repair(faults, not faulty.citations))])
        self._turns_left = min(self._turns_left, 2)
        try:
            answer = await self._converse()
        except ClaudeError:
            return faulty
        if faulty.is_uncited and not (answer.citations or answer.declared):
            answer = replace(answer, declared=faulty.declared, is_uncited=True)
        if _wording(answer) == _wording(faulty) and not faulty.is_unread:
            return answer.with_objections_of(faulty)
        answer = await self._read_over(answer)
        return answer.with_objections_of(faulty) if answer.is_unread else answer

    async def _converse(self) -> CheckedAnswer:
        """Call the model and run its tools until it answers. At a bound it must answer."""
        trace = self._context.trace
        nudged = False
        while True:
            last_call = nudged or self._at_bound()
            if last_call:
                if not nudged:
                    trace.flawed = True
                self._add_user_message([text_block(prompt.ANSWER_NOW)])
            reply = await self._call(last_call)
            if reply.stop_reason == "refusal":
                raise UnusableOutput("Claude declined to answer")
            calls = reply.blocks("tool_use")
            if calls and reply.stop_reason == "tool_use" and not last_call:
                self._turns_left -= 1
                self._add_reply(reply)
                self._context.free_tokens = max(self._room(), LEAST_ROOM)
                seconds = self._deadline - time.monotonic()
                self._add_user_message(
                    await run_tools(self._context, self._method.tools, calls, seconds)
                )
            elif answer := await self._final_answer(reply):
                self._add_reply(reply)
                return answer
            elif nudged:
                raise UnusableOutput("Claude gave no answer")
            else:
                nudged = True

    async def _final_answer(self, reply: ModelReply) -> CheckedAnswer | None:
        """Check a reply as the answer. Returns None if it is empty or wants to go on."""
        if reply.blocks("tool_use") or reply.stop_reason == "pause_turn":
            return None
        complete = reply.stop_reason in ("end_turn", "stop_sequence")
        blocks = reply.blocks("text")
        answer = await asyncio.to_thread(self._checker.check, blocks, complete, self._messages)
        if not answer.sentences:
            return None
        if not complete:
            self._context.trace.flawed = True
        return replace(answer, is_cut_short=not complete)

    def _at_bound(self) -> bool:
        too_long = self._message_tokens >= self._context.options.max_tokens
        is_full = self._room() < LEAST_ROOM
        return self._turns_left <= 0 or too_long or is_full or time.monotonic() >= self._deadline

    def _size(self) -> int:
        return self._fixed_tokens + self._message_tokens

    def _room(self) -> int:
        return int(self._context.options.request_tokens * RESEARCH_SHARE) - self._size()

    async def _call(self, must_answer: bool) -> ModelReply:
        # What the model wrote itself cannot be cut, because its thinking is signed.
        if self._size() > self._context.options.request_tokens:
            raise ClaudeUnavailable("too_long")
        request = ModelRequest(
            self._claude.query_model,
            self._system,
            self._messages,
            self._tools,
            must_answer,
            self._context.options.effort,
            seconds=max(self._deadline - time.monotonic(), 0) + LONGEST_CALL,
            tokens=self._size(),
        )
        async with self._draft:
            reply = await self._claude.call(request, self._context.question.charge, self)
        self._context.trace.model_calls += 1
        return reply

    def _add_reply(self, reply: ModelReply) -> None:
        # The API writes blank text between cited blocks, and refuses to be sent it.
        content = [b for b in reply.content if b["type"] != "text" or b["text"].strip()]
        self._add({"role": "assistant", "content": content})

    def _add_user_message(self, content: list[Block]) -> None:
        content = fitted(content, max(self._room(), LEAST_ROOM), self._longest_block)
        self._add({"role": "user", "content": content})

    def _add(self, message: Block) -> None:
        self._messages.append(message)
        self._message_tokens += estimate_tokens(message)

    def _note_faults(self, answer: CheckedAnswer) -> None:
        trace = self._context.trace
        figures = [f for s in answer.faults for f in (*s.figures, *s.miscalculated)]
        trace.failed_checks = list(dict.fromkeys(trace.failed_checks + figures))


def _wording(answer: CheckedAnswer) -> list[object]:
    return [(sentence.text, sentence.citations) for sentence in answer.sentences]


def _describe_fault(sentence: Sentence) -> str:
    what = ["the citation"] if sentence.miscited else list(sentence.figures)
    what += [f"the result {figure}, which is miscalculated," for figure in sentence.miscalculated]
    described = f"{', '.join(what)} in: {sentence.text}" if what else sentence.text
    if objection := sentence.objection:
        return f"{described} ({objection.verdict}: {objection.reason})"
    return described
