"""The `calculate` tool, whose results count as sources for the figure check."""

from core.agent.context import AnswerContext
from core.agent.tools.arithmetic import CalculationError, calculate
from core.agent.tools.tool import Tool, ToolError
from core.figures.matching import Source


class Calculate(Tool):
    """Exact arithmetic: + - * / ** ( ), abs, min, max and round, on numbers without separators or
    units. date('2026-03-01') + 30 gives a date, and two dates subtract to days."""

    name = "calculate"
    expression: str

    async def run(self, context: AnswerContext) -> str:
        self.announce(context, "Calculating")
        try:
            result = calculate(self.expression)
        except CalculationError as error:
            raise ToolError(str(error)) from None
        context.given.append(Source(result, computed=True))
        context.told.append(self.expression)
        return result
