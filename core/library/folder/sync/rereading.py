"""Reads a content of the catalog again, with what OCR and the second pass have seen of it."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from core.library.documents import content_hash
from core.library.folder.disk_scan import FileState, file_state
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.parsing import SECONDS, Parsed, parse, reader_of
from core.library.folder.sync.tree_scan import scan_tree
from core.library.second_pass import SecondPass


class FileChanged(Exception):
    """A file changed or went away while it was being read. The next sync will see to it."""


@dataclass(frozen=True, slots=True)
class CatalogFile:
    """A file that held a content of the catalog when it was opened."""

    ingester: Ingester
    content: str
    path: str
    state: FileState

    @classmethod
    async def open(cls, ingester: Ingester, content: str) -> "CatalogFile":
        """Finds a file with the content, or raises `FileChanged`."""
        sql = "SELECT path FROM documents WHERE content = ? ORDER BY path"
        # Each copy is tried, since the folder of one may be missing.
        for (path,) in await ingester.writer.db.rows(sql, content):
            file = ingester.sources.existing_file(path)
            state = await asyncio.to_thread(file_state, file)
            if state and await asyncio.to_thread(content_hash, file) == content:
                return cls(ingester, content, path, state)
        raise FileChanged

    @property
    def file(self) -> Path:
        return self.ingester.sources.existing_file(self.path)

    async def check(self) -> None:
        """Raises `FileChanged` unless the file is still as it was."""
        if await asyncio.to_thread(file_state, self.file) != self.state:
            raise FileChanged

    async def parse(self) -> Parsed:
        """Parses it in the background, with the regions of the pages analysed so far."""
        ingester = self.ingester
        layouts = await SecondPass(ingester.writer.db, ingester.workers).stored(self.content)
        return await ingester.workers.run(
            parse, self.file, ingester.options, layouts, seconds=SECONDS, background=True
        )

    async def write(self, parsed: Parsed) -> None:
        """Replaces the content's passages, and holds its files back if they show a credential."""
        ingester, content = self.ingester, self.content
        paths = [self.path]
        if parsed.credential:
            # Each folder's own ignore file says whether its copy is let in.
            sql = "SELECT path FROM documents WHERE content = ?"
            paths += [path for (path,) in await ingester.writer.db.rows(sql, content)]
        scan = await asyncio.to_thread(scan_tree, ingester.sources, paths)
        if parsed.transient or scan.files.get(self.path) != self.state:
            raise FileChanged
        reader = reader_of(ingester.options)
        async with ingester.writer.lock, ingester.writer.update() as update:
            documents = await update.db.rows("SELECT * FROM documents WHERE content = ?", content)
            if documents:
                await update.store(content, parsed, reader)
            for row in documents:
                if parsed.credential and not scan.allows(row["path"]):
                    stored = FileState(row["size"], row["modified_ns"], row["changed_ns"])
                    await update.hold_back(row["path"], stored, parsed.credential, content, reader)
