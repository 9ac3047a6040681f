"""The tools that read no document."""

from pydantic import Field

from core.agent.context import AnswerContext
from core.agent.tools.arithmetic import CalculationError, calculate
from core.agent.tools.tool import Tool, ToolError
from core.figures.support import Source


class Calculate(Tool):
    """Exact arithmetic: + - * / ** ( ), abs, min, max and round, on numbers without separators or
    units. date('2026-03-01') + 30 gives a date, and two dates subtract to days."""

    name = "calculate"
    expression: str

    async def run(self, inquiry: AnswerContext) -> str:
        self.announce(inquiry, "Calculating")
        try:
            result = calculate(self.expression)
        except CalculationError as error:
            raise ToolError(str(error)) from None
        inquiry.given.append(Source(result, computed=True))
        inquiry.told.append(self.expression)
        return result


class Today(Tool):
    """Today's date and the time. Call it only if the answer turns on them."""

    name = "today"

    async def run(self, inquiry: AnswerContext) -> str:
        self.announce(inquiry, "Checking the date")
        return inquiry.tell_date()


class FindRules(Tool):
    """The rules that the team has approved for a topic. Follow them like those in the prompt."""

    name = "find_rules"
    topic: str = Field(max_length=1000)

    async def run(self, inquiry: AnswerContext) -> str:
        self.announce(inquiry, "Looking up the team's rules")
        find = inquiry.question.briefing.find_rules
        rules = await find(self.topic) if find else ()
        return "\n".join(f"- {rule}" for rule in rules) or "No rule applies."
