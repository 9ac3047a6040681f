"""Books a benchmark's calls in the real ledger, and measures each step by them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from core.learning.bench.results import ResourceUse
from core.llm.ledger import Charge, Ledger, LedgerOptions
from core.llm.prices import Usage
from core.memory.answers import Tokens
from core.store.database import Database


class CostMeter(Ledger):
    """A ledger that also adds up what the current step of a benchmark uses.

    Every call has the purpose `bench` here, whichever part of the bot makes it.
    """

    def __init__(self, db: Database, options: LedgerOptions) -> None:
        super().__init__(db, options)
        self._effort = ResourceUse()

    @contextmanager
    def measuring(self) -> Iterator[ResourceUse]:
        """Measure one step at a time. What a step spent before it failed counts too."""
        effort = self._effort = ResourceUse()
        started = time.monotonic()
        try:
            yield effort
        finally:
            effort.seconds = time.monotonic() - started

    async def reserve(self, charge: Charge, model: str, usd: float) -> int:
        return await super().reserve(Charge("bench"), model, usd)

    async def settle(self, call: int, outcome: str, usage: Usage, usd: float) -> None:
        tokens = Tokens(usage.input + usage.cache_written, usage.cached, usage.output)
        self._effort.add(ResourceUse(tokens, usd, model_calls=1))
        await super().settle(call, outcome, usage, usd)
