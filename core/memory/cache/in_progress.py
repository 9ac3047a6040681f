"""Questions that are being answered now, so that the same one asked meanwhile costs no run."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from core.access import OPEN, Scope
from core.memory.answers import Answer
from core.memory.cache.same_question import wording


@dataclass(slots=True)
class AnswerInProgress:
    origin: str
    answer: Answer | None = None
    """Stays None if its asker stopped it, or it failed."""
    landed: asyncio.Event = field(default_factory=asyncio.Event)


class AnswersInProgress:
    def __init__(self) -> None:
        self._flights: dict[tuple[object, ...], AnswerInProgress] = {}

    def find(self, scope: Scope, question: str, stamp: str) -> AnswerInProgress | None:
        keys = (_key(scope, audience, question, stamp) for audience in (scope.audience, OPEN))
        return next(filter(None, map(self._flights.get, keys)), None)

    @contextmanager
    def lead(
        self, scope: Scope, question: str, stamp: str, origin: str
    ) -> Iterator[AnswerInProgress]:
        key = _key(scope, scope.audience, question, stamp)
        self._flights[key] = flight = AnswerInProgress(origin)
        try:
            yield flight
        finally:
            del self._flights[key]
            flight.landed.set()


def _key(scope: Scope, audience: str, question: str, stamp: str) -> tuple[object, ...]:
    return audience, scope.only, scope.hidden, wording(question), stamp
