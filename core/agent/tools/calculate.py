"""The `calculate` tool, whose results count as sources for the figure check."""

import asyncio

from pydantic import Field

from core.agent.context import AnswerContext
from core.agent.tools.tool import Tool, ToolError
from core.figures.arithmetic import CalculationError, calculate
from core.figures.matching import Source

MOST_EXPRESSIONS = 50


class Calculate(Tool):
    """Exact arithmetic for long work and for dates. Short arithmetic needs no call: write it out
    in the answer. Takes + - * / ** ( ), abs, min, max and round, on numbers without separators or
    units. date('2026-03-01') + 30 gives a date, and two dates subtract to days."""

    name = "calculate"
    expressions: list[str] = Field(default=[], max_length=MOST_EXPRESSIONS)
    """All that you need worked out. Each stands alone."""
    expression: str = ""
    """A single expression, in place of the list."""

    async def run(self, context: AnswerContext) -> str:
        self.announce(context, "Calculating")
        expressions = list(filter(None, [self.expression, *self.expressions]))
        if not expressions:
            raise ToolError("Give one or more expressions.")
        lines = []
        for expression in expressions:
            try:
                result = await asyncio.to_thread(calculate, expression)
            except CalculationError as error:
                if len(expressions) == 1:
                    raise ToolError(str(error)) from None
                lines.append(f"{expression}: {error}")
                continue
            context.given.append(Source(result, computed=True))
            context.told.append(f"{expression} = {result}")
            lines.append(f"{expression} = {result}" if len(expressions) > 1 else result)
        return "\n".join(lines)
