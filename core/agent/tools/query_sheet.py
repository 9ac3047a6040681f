"""The `query_sheet` tool, for questions that need a sum over rows and not a search."""

import re

from pydantic import Field

from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_document
from core.agent.tools.tool import Results, Tool, ToolError
from core.library.documents import Evidence
from core.library.sheets.tables import SheetError
from core.memory.answers import Citation

CLOCK = re.compile(
    r"\b(?:(?:get_)?current_(?:local)?(?:date|time\w*)|localtime\w*"
    r"|(?:now|today|age|ago|transaction_timestamp)\s*\()",
    re.I,
)


class QuerySheet(Tool):
    """Runs one DuckDB SELECT over all rows of one sheet, as the table `sheet`. The result can be
    cited. If it carries a caution, pass that on."""

    name = "query_sheet"
    document: str
    sql: str = Field(max_length=4000)
    sheet: str = ""
    """Needed only if the file has several."""

    async def run(self, context: AnswerContext) -> Results:
        document = await find_document(context, self.document)
        self.announce(context, f"Querying {document.path}")
        context.open(document)
        library, scope = context.library, context.question.scope
        try:
            result = await library.query_sheet(scope, document, self.sheet, self.sql)
        except SheetError as error:
            raise ToolError(str(error)) from None
        if CLOCK.search(self.sql):
            context.trace.depends_on.add("today")
        citation = Citation(
            kind="query",
            path=document.path,
            page=None,
            locator=result.sheet,
            quote=f"{result.sql.strip()}\n{result.text}",
            date=document.date,
            date_is_stated=document.date_is_stated,
            label=await library.search.label(scope, document),
            evidence=Evidence(document.id, document.content, 0, ""),
        )
        return Results([context.citable.show(citation, document.title)])
