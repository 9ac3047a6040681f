"""The `query_sheet` tool, for questions that need a sum over rows and not a search."""

import re
from dataclasses import replace

from pydantic import Field

from core.agent.answer_files import add_file, too_large
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_spreadsheet, name_of
from core.agent.tools.earlier_files import fetch_if_named
from core.agent.tools.tool import Results, Tool, ToolError
from core.library.attachments import Attachment
from core.library.documents import Evidence
from core.library.sheets.queries import Spreadsheet
from core.library.sheets.result_files import Form, Output
from core.library.sheets.table_names import stem_of
from core.library.sheets.tables import SheetError
from core.library.sheets.worker import QueryResult
from core.memory.answers import AnswerFile, Citation

MOST_JOINED = 7
LONGEST_NAME = 60
CLOCK = re.compile(
    r"\b(?:(?:get_)?current_(?:local)?(?:date|time\w*)|localtime\w*"
    r"|(?:now|today|age|ago|transaction_timestamp)\s*\()",
    re.I,
)


class QuerySheet(Tool):
    """Runs one DuckDB SELECT over all rows of spreadsheets or CSV files, in the folder or attached.
    A table is named by its file's stem, as in "sales-2026", and the first also `sheet`. Each sheet
    of a workbook with several is "stem.Sheet". The result can be cited. If it carries a caution,
    pass that on."""

    name = "query_sheet"
    document: str
    sql: str = Field(max_length=4000)
    sheet: str = ""
    """Which one `sheet` is, if the file has several."""
    join: list[str] = Field(default=[], max_length=MOST_JOINED)
    """Further documents that the query reads."""
    attach: Form | None = None
    """Sends the whole result with your reply, as a file or a chart. For a chart select the label,
    then a column of numbers for each series, in order and with readable names."""
    title: str = Field(default="", max_length=120)
    """Of that file or chart."""

    async def run(self, context: AnswerContext) -> Results:
        for name in self.join:
            await fetch_if_named(context, name)
        found = [await find_spreadsheet(context, name) for name in (self.document, *self.join)]
        sources = list({(type(source), source.id): source for source in found}.values())
        self.announce(context, f"Querying {', '.join(map(name_of, sources))}")
        title = " ".join(self.title.split()) or stem_of(name_of(sources[0]))
        output = Output(self.attach, title) if self.attach else None
        sheets, scope = context.library.sheets, context.question.scope
        try:
            result = await sheets.query_all(scope, sources, self.sheet, self.sql, output)
        except SheetError as error:
            raise ToolError(str(error)) from None
        if CLOCK.search(self.sql):
            context.trace.depends_on.add("today")
        quote = f"{self.sql.strip()}\n{result.text}"
        citations = [
            await _citation(context, source, sheet, quote)
            for source, sheet in zip(sources, result.sheets, strict=True)
        ]
        citations[1:] = [replace(citation, is_joined=True) for citation in citations[1:]]
        remark = _attach(context, output, result, citations) if output else ""
        about = "attached" if isinstance(sources[0], Attachment) else sources[0].title
        if result.file:
            # In the title the count can be cited, and the quote stays that of a run with no file.
            about = "; ".join(filter(None, (about, f"{result.file_rows} rows in all")))
        return Results([context.citable.show_query(citations, about)], remark)


async def _citation(
    context: AnswerContext, source: Spreadsheet, sheet: str, quote: str
) -> Citation:
    if isinstance(source, Attachment):
        return Citation("query", source.name, None, sheet, quote, attachment=source.id)
    return Citation(
        kind="query",
        path=source.path,
        page=None,
        locator=sheet,
        quote=quote,
        date=source.date,
        date_is_stated=source.date_is_stated,
        label=await context.library.search.label(context.question.scope, source),
        evidence=Evidence(source.id, source.content, 0, ""),
    )


def _attach(
    context: AnswerContext, output: Output, result: QueryResult, citations: list[Citation]
) -> str:
    """Add the result's file to the answer, and return what the model is told of that."""
    if not result.file:
        return "There are no rows, so nothing is attached."
    rules = context.question.file_rules
    if len(result.file) > rules.max_bytes and not rules.is_local:
        raise ToolError(f"The file is not sent: {too_large(rules)}. Select less.")
    stem = "-".join(re.findall(r"\w+", output.title.lower()))[:LONGEST_NAME] or "result"
    file = AnswerFile(
        f"{stem}.{output.extension}", output.title, query=tuple(citations), data=result.file
    )
    add_file(context, file)
    told = f"{file.name} goes with your reply, made of all the rows."
    context.told.append(told)
    return f"{told} Do not list them again. Another file of the same title would replace it."
