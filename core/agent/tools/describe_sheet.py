"""The `describe_sheet` tool, which shows a spreadsheet's columns before it is queried."""

from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_spreadsheet, name_of
from core.agent.tools.tool import Tool, ToolError
from core.library.sheets.tables import SheetError


class DescribeSheet(Tool):
    """The columns, types and sample values of each table in a spreadsheet or CSV file, in
    the folder or attached."""

    name = "describe_sheet"
    document: str
    sheet: str = ""

    async def run(self, context: AnswerContext) -> str:
        source = await find_spreadsheet(context, self.document)
        self.announce(context, f"Reading {name_of(source)}")
        scope = context.question.scope
        try:
            return await context.library.sheets.describe(scope, source, self.sheet)
        except SheetError as error:
            raise ToolError(str(error)) from None
