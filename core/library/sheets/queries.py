"""Lets the agent see a spreadsheet's columns and run a query over it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TypeVar

from core.access import Scope
from core.library.attachments import Attachment, Attachments, is_spreadsheet
from core.library.catalog import Catalog
from core.library.documents import Document, content_hash
from core.library.reading import ReadingOptions, Unreadable
from core.library.sheets.result_files import Output
from core.library.sheets.tables import SheetError
from core.library.sheets.worker import QueryResult, SheetFile, describe_file, query_files
from core.library.sources import Sources
from core.library.workers import Workers

T = TypeVar("T")
SECONDS = 90
Spreadsheet = Document | Attachment


@dataclass(frozen=True, slots=True)
class SheetResult:
    """The result of a query as text, with the name of the sheet that it ran over."""

    sheet: str
    sql: str
    text: str


@dataclass(frozen=True, slots=True)
class SheetQueries:
    """Describes and queries the folder's and attached spreadsheets. Failures raise `SheetError`."""

    sources: Sources
    catalog: Catalog
    workers: Workers
    options: ReadingOptions
    attachments: Attachments

    async def describe(self, scope: Scope, source: Spreadsheet, sheet: str = "") -> str:
        """Gives each table's columns, types and samples, what was left out and what is unclear."""
        async with AsyncExitStack() as stack:
            file = await self._open(stack, scope, source)
            return await self._in_worker([file], describe_file, file, sheet)

    async def query(self, scope: Scope, document: Document, sheet: str, sql: str) -> SheetResult:
        """Runs one SELECT over the table `sheet`. A file with one table needs no sheet name."""
        result = await self.query_all(scope, [document], sheet, sql)
        return SheetResult(result.sheets[0], sql, result.text)

    async def query_all(
        self,
        scope: Scope,
        sources: Sequence[Spreadsheet],
        sheet: str,
        sql: str,
        output: Output | None = None,
    ) -> QueryResult:
        """Runs one SELECT over several files, and makes the `output` of its result."""
        async with AsyncExitStack() as stack:
            files = [await self._open(stack, scope, source) for source in sources]
            return await self._in_worker(files, query_files, files, sheet, sql, output)

    async def _open(self, stack: AsyncExitStack, scope: Scope, source: Spreadsheet) -> SheetFile:
        """Checks a source against the scope. An attachment lies on the disk until `stack` ends."""
        if isinstance(source, Document):
            if not await self.catalog.documents_by_id(scope, [source.id]):
                raise SheetError("There is no such document.")
            folder = self.sources.folder_of(source.path)
            if folder is None:
                raise SheetError(f"{source.path} is not a spreadsheet or a CSV file.")
            inner = folder.inner(source.path)
            return SheetFile(folder.root, inner, source.content, self.options, source.path)
        if not is_spreadsheet(source.name):
            raise SheetError(f"{source.name} is not a spreadsheet or a CSV file.")
        try:
            path = await stack.enter_async_context(self.attachments.opened(scope, source))
        except Unreadable as cause:
            raise SheetError(f"Could not read {source.name}: {cause}.") from None
        content = await asyncio.to_thread(content_hash, path)
        return SheetFile(path.parent, path.name, content, self.options, source.name)

    async def _in_worker(
        self, files: Sequence[SheetFile], work: Callable[..., T], *arguments: object
    ) -> T:
        try:
            return await self.workers.run(work, *arguments, seconds=SECONDS)
        except Unreadable as cause:
            names = " with ".join(file.name for file in files)
            raise SheetError(f"Could not read {names}: {cause}.") from None
