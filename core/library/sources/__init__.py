"""Says where documents come from: each path's source, its file and its link.

The library is one tree of paths. The first part of a path may name a source, and every other path
belongs to the main folder.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from core.library.sources.links import link_below, path_below

MESSAGES = "chat:/"
"""The name of the source that holds what people said. No file's path has two slashes in a row."""


@dataclass(frozen=True)
class Source:
    """A place that documents come from. Its paths start with its name, unless that is empty."""

    kind: ClassVar[str] = "messages"
    name: str

    def inner(self, path: str) -> str:
        """Returns a path of the library as the source itself knows it."""
        return path[len(self.name) + 1 :] if self.name else path

    def outer(self, inner: str) -> str:
        """Returns the library's path for one of the source's own."""
        return "/".join(filter(None, (self.name, inner)))


@dataclass(frozen=True)
class Folder(Source):
    """A source whose documents are files on this machine."""

    kind: ClassVar[str] = "folder"
    root: Path
    base_url: str = ""
    ignore: tuple[str, ...] = ()
    """Lines that follow those of its ignore file."""
    polling: bool | None = None
    """Whether it is watched on a timer. None leaves that to the settings for all folders."""

    def link(self, inner: str) -> str:
        """Returns a file's web address, or "" if it has none."""
        return link_below(self.base_url, inner)

    def named_by(self, url: str) -> list[str]:
        """Returns the inner paths that a link may lead to in this folder."""
        path = path_below(self.base_url, url)
        return [path] if path else []


class Sources:
    """The main folder, the folders that have names, and the messages."""

    def __init__(self, main: Folder, named: Sequence[Folder] = ()) -> None:
        self.main, self.named = main, list(named)
        self.folders = [main, *named]
        self.messages = Source(MESSAGES)
        self.all = [*self.folders, self.messages]
        self._by_name = {folder.name: folder for folder in named}

    def of(self, path: str) -> Source:
        """Returns the source that a path belongs to."""
        if path.startswith(f"{MESSAGES}/"):
            return self.messages
        return self._by_name.get(path.partition("/")[0], self.main)

    def folder_of(self, path: str) -> Folder | None:
        """Returns the source of a path, if it has files."""
        source = self.of(path)
        return source if isinstance(source, Folder) else None

    def folders_of(self, paths: Iterable[str]) -> list[Folder]:
        """Returns the folders in which any of the paths lie, in their fixed order."""
        names = {self.of(path).name for path in paths}
        return [folder for folder in self.folders if folder.name in names]

    def existing_file(self, path: str) -> Path:
        """Returns where the file lies, for a path that is known to be a file's."""
        file = self.file(path)
        if file is None:
            raise FileNotFoundError(path)
        return file

    def file(self, path: str) -> Path | None:
        """Returns where a document's file lies, or None if it has none."""
        folder = self.folder_of(path)
        return folder.root / folder.inner(path) if folder else None

    def link(self, path: str) -> str:
        """Returns a document's web address, or "" if it has none."""
        folder = self.folder_of(path)
        return folder.link(folder.inner(path)) if folder else ""

    def paths_named_by(self, url: str) -> list[str]:
        """Returns the paths that a pasted link may name. No document need stand at them."""
        paths = [(one, one.outer(inner)) for one in self.folders for inner in one.named_by(url)]
        return [path for folder, path in paths if self.of(path) is folder]
