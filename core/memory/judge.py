"""Puts memory's judgements to the cheap model, on behalf of one question."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from core.llm.claude import Claude, Shape
from core.llm.judgement import judge
from core.llm.ledger import Charge
from core.memory.answers import Trace
from core.memory.savings import RECALL


@dataclass(frozen=True, slots=True)
class Judge:
    """The cheap model, with who pays for its judgements and how long each may take."""

    claude: Claude
    charge: Charge
    seconds: float
    spent: Trace = field(default_factory=Trace)

    async def ask(
        self, shape: type[Shape], system: str, shown: Mapping[str, object]
    ) -> Shape | None:
        """Return the model's findings on some data, or None if it gives none in time."""
        content = json.dumps(shown, ensure_ascii=False)
        on_cost = partial(self.spent.add_judgement, RECALL)
        return await judge(self.claude, shape, system, content, self.charge, self.seconds, on_cost)

    def add_costs_to(self, trace: Trace) -> None:
        """Count the judgements in the trace of the answer that was given."""
        trace.judgements[:0] = self.spent.judgements
        trace.cost_usd += self.spent.cost_usd
        trace.tokens.input += self.spent.tokens.input
        trace.tokens.cached += self.spent.tokens.cached
        trace.tokens.output += self.spent.tokens.output
