"""Asks the cheap model for a judgement that a question waits for."""

import asyncio
from collections.abc import Callable, Sequence

import structlog

from core.llm.claude import Claude, Shape
from core.llm.errors import ClaudeError
from core.llm.ledger import Charge
from core.llm.messages import Block, StreamListener
from core.llm.prices import Usage

OnCost = Callable[[Usage, float], None]
MOST_OUTPUT = 4000

log = structlog.get_logger()


async def judge(
    claude: Claude,
    shape: type[Shape],
    system: str,
    content: str | Sequence[Block],
    charge: Charge,
    seconds: float,
    on_cost: OnCost | None = None,
) -> Shape | None:
    """Get structured output from the cheap model, or None if it gives none within `seconds`.

    Let `shape` list findings, so that an empty list means none. On None, take the cautious course.
    """
    if not claude.available:
        return None
    try:
        async with asyncio.timeout(seconds):
            return await claude.extract(
                shape,
                system,
                content,
                charge,
                # The limit above comes first, so that a slow judgement is not taken for an outage.
                seconds=seconds * 2,
                max_tokens=MOST_OUTPUT,
                listener=_CostListener(on_cost),
            )
    except (TimeoutError, ClaudeError) as error:
        log.warning("judgement_given_up", judgement=shape.__name__, cause=str(error) or "too slow")
        return None


class _CostListener(StreamListener):
    def __init__(self, on_cost: OnCost | None) -> None:
        self._on_cost = on_cost

    def pay(self, usage: Usage, usd: float) -> None:
        if self._on_cost:
            self._on_cost(usage, usd)
