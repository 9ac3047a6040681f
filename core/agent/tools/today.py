"""The `today` tool, which tells the model the date and the time."""

from core.agent.context import AnswerContext
from core.agent.tools.tool import Tool


class Today(Tool):
    """Today's date and the time. Call it only if the answer turns on them."""

    name = "today"

    async def run(self, context: AnswerContext) -> str:
        self.announce(context, "Checking the date")
        return context.tell_date()
