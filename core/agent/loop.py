"""The agent's loop: call Claude, run its tools, check its answer, and have it repaired once."""

import time
from itertools import takewhile

from core.agent import prompt
from core.agent.citations.checker import CheckedAnswer, Checker, Sentence
from core.agent.context import AnswerContext
from core.agent.method import Method
from core.agent.tools.runner import run_tools
from core.agent.tools.tool import definition
from core.chat.progress import Checked, Thinking
from core.llm.claude import Claude
from core.llm.errors import ClaudeError, UnusableOutput
from core.llm.messages import (
    Block,
    ModelReply,
    ModelRequest,
    StreamListener,
    estimate_tokens,
    text_block,
)
from core.llm.prices import Usage

CUT_SHORT = Sentence("\n\n", "*(The answer was cut short.)*", (), (), miscited=False)
LONGEST_CALL = 120
"""Seconds that a call may take beyond the question's own bound."""


class Loop(StreamListener):
    """One conversation with the model. It listens to its own calls, for progress and cost."""

    def __init__(
        self, claude: Claude, context: AnswerContext, method: Method, first_message: list[Block]
    ) -> None:
        self._claude = claude
        self._context = context
        self._method = method
        self._messages: list[Block] = [{"role": "user", "content": first_message}]
        self._checker = Checker(context, method.checks_figures)
        self._deadline = context.deadline
        self._turns_left = context.options.max_turns
        self._streamed: list[Block] = []
        self._shown = ""

    async def run(self) -> CheckedAnswer:
        """Get an answer, and ask for one repair if the check finds faults in it.

        Raises ClaudeError if there is no answer to be had.
        """
        trace = self._context.trace
        answer = await self._converse()
        if answer.faults and self._method.checks_figures:
            self._note_faults(answer)
            self._add_user_message(
                [text_block(prompt.repair([_describe_fault(s) for s in answer.faults]))]
            )
            self._turns_left = min(self._turns_left, 2)
            try:
                answer = await self._converse()
            except ClaudeError:
                trace.flawed = True
            self._note_faults(answer)
        if answer.faults:
            trace.flawed = True
        return answer

    def begin(self) -> None:
        self._streamed = []

    def think(self, text: str) -> None:
        self._context.report(Thinking(text))

    def write(self, block: Block) -> None:
        """Report the sentences that have passed the check so far."""
        if block["type"] != "text" or not self._context.on_progress:
            return
        self._streamed.append(block)
        # Until something is cited, this may be a remark before a tool call.
        if any(streamed.get("citations") for streamed in self._streamed):
            sentences = self._checker.check(self._streamed, complete=False).sentences
            passed = CheckedAnswer(list(takewhile(lambda sentence: sentence.passed, sentences)))
            text = passed.markdown()
            if passed.citations and text != self._shown:
                self._shown = text
                self._context.report(Checked(text))

    def pay(self, usage: Usage, usd: float) -> None:
        self._context.trace.add_cost(usage, usd)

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
                seconds = self._deadline - time.monotonic()
                self._add_user_message(
                    await run_tools(self._context, self._method.tools, calls, seconds)
                )
            elif answer := self._final_answer(reply):
                self._add_reply(reply)
                return answer
            elif nudged:
                raise UnusableOutput("Claude gave no answer")
            else:
                nudged = True

    def _final_answer(self, reply: ModelReply) -> CheckedAnswer | None:
        """Check a reply as the answer. Returns None if it is empty or wants to go on."""
        if reply.blocks("tool_use") or reply.stop_reason == "pause_turn":
            return None
        complete = reply.stop_reason in ("end_turn", "stop_sequence")
        answer = self._checker.check(reply.blocks("text"), complete)
        if answer.sentences and not complete:
            self._context.trace.flawed = True
            return CheckedAnswer([*answer.sentences, CUT_SHORT])
        return answer if answer.sentences else None

    def _at_bound(self) -> bool:
        too_long = estimate_tokens(self._messages) >= self._context.options.max_tokens
        return self._turns_left <= 0 or too_long or time.monotonic() >= self._deadline

    async def _call(self, must_answer: bool) -> ModelReply:
        question = self._context.question
        request = ModelRequest(
            self._claude.query_model,
            prompt.system_prompt(self._method.advice, question.briefing),
            self._messages,
            [definition(tool) for tool in self._method.tools],
            must_answer,
            self._context.options.effort,
            seconds=max(self._deadline - time.monotonic(), 0) + LONGEST_CALL,
        )
        reply = await self._claude.call(request, question.charge, self)
        self._context.trace.model_calls += 1
        return reply

    def _add_reply(self, reply: ModelReply) -> None:
        # The API writes blank text between cited blocks, and refuses to be sent it.
        content = [b for b in reply.content if b["type"] != "text" or b["text"].strip()]
        self._messages.append({"role": "assistant", "content": content})

    def _add_user_message(self, content: list[Block]) -> None:
        self._messages.append({"role": "user", "content": content})

    def _note_faults(self, answer: CheckedAnswer) -> None:
        failed = self._context.trace.failed_checks
        for sentence in answer.faults:
            for figure in sentence.figures:
                if figure not in failed:
                    failed.append(figure)


def _describe_fault(sentence: Sentence) -> str:
    what = "the citation" if sentence.miscited else ", ".join(sentence.figures)
    return f"{what} in: {sentence.text}"
