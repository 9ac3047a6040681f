"""The folder as passages, with everything that reads it and keeps it fresh."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from core.library.attachments import Attachments
from core.library.catalog import Catalog
from core.library.folder.options import FolderOptions
from core.library.folder.restrictions import Restrictions
from core.library.folder.sync.catalog_writer import CatalogWriter
from core.library.folder.sync.indexer import Indexer
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.listeners import Listeners
from core.library.ocr.scans import Ocr, OcrOptions
from core.library.reading import ReadingOptions
from core.library.search.engine import SearchEngine, SearchOptions, open_search
from core.library.workers import Workers
from core.options import Options
from core.store.database import Database
from core.store.home import Home


class LibraryOptions(Options):
    folder: FolderOptions = FolderOptions()
    reading: ReadingOptions = ReadingOptions()
    search: SearchOptions = SearchOptions()
    ocr: OcrOptions = OcrOptions()


@dataclass(frozen=True, slots=True)
class Library:
    folder: Path
    db: Database
    options: LibraryOptions
    catalog: Catalog
    search: SearchEngine
    indexer: Indexer
    restrictions: Restrictions
    workers: Workers
    ocr: Ocr
    attachments: Attachments


@asynccontextmanager
async def open_library(
    folder: Path, home: Home, db: Database, options: LibraryOptions, restricted: Sequence[str] = ()
) -> AsyncIterator[Library]:
    """Writes nothing and starts no process, so a command can open it beside a running service."""
    folder = folder.resolve()
    async with Workers() as workers, open_search(db, home.index, workers, options.search) as search:
        ocr, listeners = Ocr(db, workers, options.ocr), Listeners()
        restrictions = Restrictions(db, folder, restricted, listeners)
        intake = Ingester(
            folder, CatalogWriter(db, restrictions, listeners), workers, ocr, options.reading
        )
        yield Library(
            folder=folder,
            db=db,
            options=options,
            catalog=Catalog(db),
            search=search,
            indexer=Indexer(intake, search, options.folder),
            restrictions=restrictions,
            workers=workers,
            ocr=ocr,
            attachments=Attachments(db, home.root, workers, ocr, options.reading),
        )
