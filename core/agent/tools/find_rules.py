"""The `find_rules` tool, which is offered when not all approved rules fit in the prompt."""

from pydantic import Field

from core.agent.context import AnswerContext
from core.agent.tools.tool import Tool


class FindRules(Tool):
    """The rules that the team has approved for a topic. Follow them like those in the prompt."""

    name = "find_rules"
    topic: str = Field(max_length=1000)

    async def run(self, context: AnswerContext) -> str:
        self.announce(context, "Looking up the team's rules")
        find = context.question.briefing.find_rules
        rules = await find(self.topic) if find else ()
        return "\n".join(f"- {rule}" for rule in rules) or "No rule applies."
