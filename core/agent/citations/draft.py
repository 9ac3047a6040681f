"""Reports the sentences that code has checked, while the answer is still being written."""

import asyncio
from collections.abc import Sequence
from itertools import takewhile

from core.agent.citations.checked_answer import CheckedAnswer, Sentence
from core.agent.citations.checker import Checker
from core.agent.context import AnswerContext
from core.chat.progress import Checked
from core.llm.messages import Block


class Draft:
    """Follows the text of the call that runs in its `async with` block, and checks it on a thread.

    Blocks that arrive during one check are taken together in the next.
    """

    def __init__(self, context: AnswerContext, checker: Checker, messages: Sequence[Block]) -> None:
        self._context = context
        self._checker = checker
        self._messages = messages
        self._blocks: list[Block] = []
        self._shown = ""
        self._refused: set[str] = set()
        self._checking: asyncio.Task[None] | None = None

    async def __aenter__(self) -> None:
        self._checking = None

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._checking and error:
            self._checking.cancel()
        elif self._checking:
            await self._checking

    def restart(self) -> None:
        """Forget the text so far, because the model starts again."""
        self._blocks = []

    def add(self, block: Block) -> None:
        """Take the next block of text."""
        self._blocks = [*self._blocks, block]
        # Until something is cited, this may be a remark before a tool call.
        is_answer = any(streamed.get("citations") for streamed in self._blocks)
        if is_answer and (self._checking is None or self._checking.done()):
            self._checking = asyncio.create_task(self._check())

    def withdraw_faults(self, answer: CheckedAnswer) -> None:
        """Stop showing the sentences that the sentence check has objected to."""
        self._refused = {sentence.text for sentence in answer.sentences if sentence.objection}
        if self._shown and self._refused:
            self._show(self._sound_start(answer).markdown())

    async def _check(self) -> None:
        checked = None
        while checked is not self._blocks:
            checked = self._blocks
            answer = await asyncio.to_thread(self._checker.check, checked, False, self._messages)
            start = self._sound_start(answer)
            if start.citations:
                self._show(start.markdown())

    def _sound_start(self, answer: CheckedAnswer) -> CheckedAnswer:
        return CheckedAnswer(list(takewhile(self._may_show, answer.sentences)))

    def _may_show(self, sentence: Sentence) -> bool:
        # Only when the answer is done is the platform asked whether a message still stands.
        cites_message = any(citation.kind == "message" for citation in sentence.citations)
        return sentence.passed and sentence.text not in self._refused and not cites_message

    def _show(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            self._context.report(Checked(text))
