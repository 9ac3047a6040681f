"""Questions that are being answered now, so that the same one asked meanwhile costs no run."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from core.access import OPEN, Scope
from core.chat.normalized_text import wording
from core.memory.answers import Answer


@dataclass(slots=True)
class AnswerInProgress:
    """An answer that is being written, for which others who ask the same can wait."""

    origin: str
    """The key of the question that it is written for."""
    answer: Answer | None = None
    """Stays None if its asker stopped it, or it failed."""
    finished: asyncio.Event = field(default_factory=asyncio.Event)


class AnswersInProgress:
    """The answers that this process is writing, by question, scope and stamp."""

    def __init__(self) -> None:
        self._answers: dict[tuple[object, ...], AnswerInProgress] = {}

    def find(self, scope: Scope, question: str, stamp: str) -> AnswerInProgress | None:
        """Return an answer to this question that is being written for this audience or for all."""
        for audience in (scope.audience, OPEN):
            if found := self._answers.get(_key(scope, audience, question, stamp)):
                return found
        return None

    @contextmanager
    def mark(
        self, scope: Scope, question: str, stamp: str, origin: str
    ) -> Iterator[AnswerInProgress]:
        """Mark a question as being answered until the block ends, then wake those who wait.

        Await nothing between `find` and this, or two askers could both mark it.
        """
        key = _key(scope, scope.audience, question, stamp)
        in_progress = AnswerInProgress(origin)
        self._answers[key] = in_progress
        try:
            yield in_progress
        finally:
            del self._answers[key]
            in_progress.finished.set()


def _key(scope: Scope, audience: str, question: str, stamp: str) -> tuple[object, ...]:
    return audience, scope.paths, wording(question), stamp
