"""Has the platform confirm the messages that an answer cites, before the answer is given.

A message may have been edited or deleted while the bot was away, and nothing tells it afterwards.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from core.access import Scope
from core.dispatch.request import Answered
from core.library.history import stored
from core.library.library import Library
from core.memory.answers import Answer
from core.memory.evidence import evidence_of, locate_all
from core.memory.history.cited_messages import numbers_of

ATTEMPTS = 3
LEFT_OUT = "*I could not check the messages that I found just now, so this leaves them out.*"


async def with_confirmed_messages(
    library: Library, scope: Scope, answer_in: Callable[[Scope], Awaitable[Answered]]
) -> Answered:
    """Return an answer whose messages still stand. If that cannot be had, one from files alone."""
    discarded: list[Answer] = []
    for _ in range(ATTEMPTS):
        answered = await answer_in(scope)
        cited = numbers_of(answered.answer.citations)
        if not cited:
            return _with_costs_of(discarded, answered)
        # A bare "Yes" supports a sentence only together with what it answers.
        rested_on = await stored.with_what_they_answer(library.db, cited)
        is_checked = await library.history.verify(rested_on)
        if is_checked and await _still_stand(library, scope, answered.answer, rested_on):
            return _with_costs_of(discarded, answered)
        discarded.append(answered.answer)
        if not is_checked:
            break
    answered = await answer_in(scope.without_history)
    answer = replace(answered.answer, text=f"{answered.answer.text}\n\n{LEFT_OUT}")
    # Without a stamp it is not cached, so the next asker may get the messages again.
    basis = replace(answered.basis, stamp="")
    return _with_costs_of(discarded, replace(answered, answer=answer, basis=basis))


async def _still_stand(library: Library, scope: Scope, answer: Answer, numbers: set[int]) -> bool:
    """Tell whether these messages are as when the answer was begun, and its quotes are in scope."""
    revisions = await stored.revisions(library.db, numbers)
    if revisions.keys() != numbers or max(revisions.values()) > answer.trace.revision:
        return False
    cited = [citation for citation in answer.citations if citation.kind == "message"]
    found = await locate_all(library.db, scope, evidence_of(cited))
    return all(citation.evidence in found for citation in cited)


def _with_costs_of(discarded: list[Answer], answered: Answered) -> Answered:
    trace = answered.answer.trace
    for other in (answer.trace for answer in discarded):
        trace.cost_usd += other.cost_usd
        trace.seconds += other.seconds
        trace.model_calls += other.model_calls
        trace.tokens.input += other.tokens.input
        trace.tokens.cached += other.tokens.cached
        trace.tokens.output += other.tokens.output
    return answered
