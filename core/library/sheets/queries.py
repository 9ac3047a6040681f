"""What the agent may ask of a spreadsheet: its columns, and the result of one query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from core.access import Scope
from core.library.documents import Document
from core.library.reading import Unreadable
from core.library.sheets.tables import SheetError
from core.library.sheets.worker import SheetFile, describe_file, query_file

if TYPE_CHECKING:
    from core.library.library import Library

__all__ = ["SheetError", "SheetResult", "describe_sheets", "query_sheet"]

T = TypeVar("T")
SECONDS = 90


@dataclass(frozen=True, slots=True)
class SheetResult:
    sheet: str
    sql: str
    text: str


async def describe_sheets(
    library: "Library", scope: Scope, document: Document, sheet: str = ""
) -> str:
    """Each table's columns, types and sample values, what was left out and what is ambiguous."""
    return await _ask(library, scope, document, describe_file, sheet)


async def query_sheet(
    library: "Library", scope: Scope, document: Document, sheet: str, sql: str
) -> SheetResult:
    """Runs one SELECT over the table `sheet`. A file with one table needs no sheet name."""
    name, text = await _ask(library, scope, document, query_file, sheet, sql)
    return SheetResult(name, sql, text)


async def _ask(
    library: "Library", scope: Scope, document: Document, work: Callable[..., T], *arguments: str
) -> T:
    if not await library.catalog.documents_by_id(scope, [document.id]):
        raise SheetError("There is no such document.")
    file = SheetFile(library.folder, document.path, document.content, library.options.reading)
    try:
        return await library.workers.run(work, file, *arguments, seconds=SECONDS)
    except Unreadable as cause:
        raise SheetError(f"Could not read {document.path}: {cause}.") from None
