"""Lets the agent see a spreadsheet's columns and run a query over it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from core.access import Scope
from core.library.catalog import Catalog
from core.library.documents import Document
from core.library.reading import ReadingOptions, Unreadable
from core.library.sheets.tables import SheetError
from core.library.sheets.worker import SheetFile, describe_file, query_file
from core.library.workers import Workers

T = TypeVar("T")
SECONDS = 90


@dataclass(frozen=True, slots=True)
class SheetResult:
    """The result of a query as text, with the name of the sheet that it ran over."""

    sheet: str
    sql: str
    text: str


@dataclass(frozen=True, slots=True)
class SheetQueries:
    """Describes and queries the spreadsheets of one folder. Failures raise `SheetError`."""

    folder: Path
    catalog: Catalog
    workers: Workers
    options: ReadingOptions

    async def describe(self, scope: Scope, document: Document, sheet: str = "") -> str:
        """Gives each table's columns, types and samples, what was left out and what is unclear."""
        return await self._in_worker(scope, document, describe_file, sheet)

    async def query(self, scope: Scope, document: Document, sheet: str, sql: str) -> SheetResult:
        """Runs one SELECT over the table `sheet`. A file with one table needs no sheet name."""
        name, text = await self._in_worker(scope, document, query_file, sheet, sql)
        return SheetResult(name, sql, text)

    async def _in_worker(
        self, scope: Scope, document: Document, work: Callable[..., T], *arguments: str
    ) -> T:
        if not await self.catalog.documents_by_id(scope, [document.id]):
            raise SheetError("There is no such document.")
        file = SheetFile(self.folder, document.path, document.content, self.options)
        try:
            return await self.workers.run(work, file, *arguments, seconds=SECONDS)
        except Unreadable as cause:
            raise SheetError(f"Could not read {document.path}: {cause}.") from None
