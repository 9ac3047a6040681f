"""The library's settings, apart from the library, so that reading them loads little."""

from itertools import combinations

from pydantic import Field, field_validator

from core.access import is_same_path
from core.library.changes.options import ChangeOptions
from core.library.folder.options import FolderOptions
from core.library.ocr.options import OcrOptions
from core.library.reading import ReadingOptions
from core.library.search.options import SearchOptions
from core.library.sources.options import DriveOptions, FolderEntry
from core.options import Options


class LibraryOptions(Options):
    folder: FolderOptions = FolderOptions()
    reading: ReadingOptions = ReadingOptions()
    search: SearchOptions = SearchOptions()
    ocr: OcrOptions = OcrOptions()
    changes: ChangeOptions = ChangeOptions()
    drives: DriveOptions = DriveOptions()
    folders: list[FolderEntry] = Field(default=[])

    @field_validator("folders")
    @classmethod
    def _distinct_names(cls, folders: list[FolderEntry]) -> list[FolderEntry]:
        for one, other in combinations(folders, 2):
            if is_same_path(one.name, other.name):
                raise ValueError(f'the name "{other.name}" collides with "{one.name}". Change one')
        return folders
