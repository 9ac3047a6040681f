"""Opens the library: the folders with their catalog, search, indexer and workers."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from core.access import Scope
from core.library.attachments import Attachments
from core.library.catalog import Catalog
from core.library.changes.record import ChangeRecord
from core.library.documents import Document, Evidence
from core.library.drives.mirroring import Drives
from core.library.drives.rclone import Rclone
from core.library.folder.change_listeners import Listeners
from core.library.folder.named_folders import make_sources
from core.library.folder.restrictions import Restrictions
from core.library.folder.single_file import FileText, read_single_file
from core.library.folder.status import FolderStatus, read_folder_status
from core.library.folder.sync.catalog_writer import CatalogWriter
from core.library.folder.sync.indexer import Indexer
from core.library.folder.sync.ingest import Ingester
from core.library.highlights import Highlight, Highlighter
from core.library.history.history import History
from core.library.ocr.scans import Ocr
from core.library.options import LibraryOptions
from core.library.picture_descriptions import PictureDescriptions
from core.library.picture_views import PictureViewer
from core.library.search.engine import SearchEngine, open_search
from core.library.second_pass import SecondPass
from core.library.sources import Folder, Sources
from core.library.workers import Workers
from core.store.database import Database
from core.store.home import Home

if TYPE_CHECKING:
    from core.library.sheets.queries import SheetQueries, SheetResult


@dataclass(frozen=True, slots=True)
class Library:
    """The parts of an open library, for the layers above it."""

    sources: Sources
    db: Database
    options: LibraryOptions
    catalog: Catalog
    search: SearchEngine
    indexer: Indexer
    drives: Drives
    restrictions: Restrictions
    workers: Workers
    ocr: Ocr
    attachments: Attachments
    pictures: PictureViewer
    descriptions: PictureDescriptions
    history: History

    @property
    def folder(self) -> Path:
        """The main folder. `sources` knows where a document's file lies."""
        return self.sources.main.root

    @property
    def second_pass(self) -> SecondPass:
        return SecondPass(self.db, self.workers)

    @property
    def changes(self) -> ChangeRecord:
        options, viewers = self.options, self.restrictions.viewers
        return ChangeRecord(self.db, viewers, self.workers, options.changes, options.ocr.enabled)

    async def folder_status(self, scope: Scope) -> FolderStatus:
        """Reports what the catalog holds and what it lacks, as far as the scope may know."""
        return await read_folder_status(
            self.db, self.restrictions, scope, ocr_enabled=self.options.ocr.enabled
        )

    async def read_file(self, path: str | Path) -> FileText:
        """Reads one file of the folder from the disk, or raises `Unreadable` with the cause."""
        return await read_single_file(
            self.sources, path, self.workers, self.ocr, self.options.reading
        )

    async def linked_document(self, scope: Scope, url: str) -> Document | None:
        """Returns the document that a pasted link names, if the scope sees it."""
        return await self.catalog.linked(scope, url)

    async def highlight(self, scope: Scope, evidence: Evidence) -> Highlight | None:
        """Shows a quote where it stands, or returns None if it is gone or hidden."""
        [shown] = await self.highlight_all(scope, [evidence])
        return shown

    async def highlight_all(
        self, scope: Scope, evidence: Sequence[Evidence]
    ) -> list[Highlight | None]:
        """Does the same for each quote. Those on one page share a picture that marks them all."""
        highlighter = Highlighter(self.sources, self.db, self.catalog, self.workers)
        return await highlighter.highlight_all(scope, evidence)

    async def describe_sheets(self, scope: Scope, document: Document, sheet: str = "") -> str:
        """Describes the tables of a spreadsheet, or raises `SheetError`."""
        return await self.sheets.describe(scope, document, sheet)

    async def query_sheet(
        self, scope: Scope, document: Document, sheet: str, select: str
    ) -> "SheetResult":
        """Runs one SELECT over a sheet, or raises `SheetError`."""
        return await self.sheets.query(scope, document, sheet, select)

    @property
    def sheets(self) -> "SheetQueries":
        # Imported here, since it brings the readers of spreadsheets along.
        from core.library.sheets.queries import SheetQueries

        return SheetQueries(
            self.sources, self.catalog, self.workers, self.options.reading, self.attachments
        )


@asynccontextmanager
async def open_library(
    folder: Path,
    home: Home,
    db: Database,
    options: LibraryOptions,
    restricted: Sequence[str] = (),
    base_url: str = "",
) -> AsyncIterator[Library]:
    """Opens the library of a folder, and stops its workers on leaving.

    Opening writes nothing and starts no process, so a command can do it beside a running service.
    Raises `FolderCollision`.
    """
    sources = await make_sources(Folder("", folder.resolve(), base_url), options.folders, home)
    async with Workers() as workers, open_search(db, home.index, workers, options.search) as search:
        ocr, listeners = Ocr(db, workers, options.ocr), Listeners()
        restrictions = Restrictions(db, sources, restricted, listeners)
        keeps_text = options.changes.keep_days > 0
        writer = CatalogWriter(db, restrictions, listeners, keeps_former_text=keeps_text)
        ingester = Ingester(sources, writer, workers, ocr, options.reading)
        yield Library(
            sources=sources,
            db=db,
            options=options,
            catalog=Catalog(db, sources),
            search=search,
            indexer=Indexer(ingester, search, options.folder),
            drives=Drives(db, sources, home.mirrors, Rclone(options.drives), options.reading),
            restrictions=restrictions,
            workers=workers,
            ocr=ocr,
            attachments=Attachments(db, home.root, workers, ocr, options.reading),
            pictures=PictureViewer(sources, workers),
            descriptions=PictureDescriptions(ingester.writer, search, options.ocr.enabled),
            history=History(db, search, writer.vectors_due),
        )
