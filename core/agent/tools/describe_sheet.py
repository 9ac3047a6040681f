"""The `describe_sheet` tool, which shows a spreadsheet's columns before it is queried."""

from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_document
from core.agent.tools.tool import Tool, ToolError
from core.library.sheets.tables import SheetError


class DescribeSheet(Tool):
    """The columns, types and sample values of each table in a spreadsheet or CSV file."""

    name = "describe_sheet"
    document: str
    sheet: str = ""

    async def run(self, context: AnswerContext) -> str:
        document = await find_document(context, self.document)
        self.announce(context, f"Reading {document.path}")
        context.open(document)
        scope = context.question.scope
        try:
            return await context.library.describe_sheets(scope, document, self.sheet)
        except SheetError as error:
            raise ToolError(str(error)) from None
