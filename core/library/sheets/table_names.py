"""Decides what each table of the files in a query is called in SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.library.sheets.tables import TABLE


@dataclass(frozen=True, slots=True)
class TablePlace:
    """Where a table stands: in which of the query's files, and on which sheet."""

    file: int
    sheet: str
    """Empty for the file's main table."""


def stem_of(path: str) -> str:
    """Returns a file's name without its folders and its extension."""
    return PurePosixPath(path).stem


def table_names(files: Sequence[tuple[str, Sequence[str]]]) -> dict[str, TablePlace]:
    """Names the tables of files, which are given as paths with their sheets.

    A file's main table has the file's stem, with a number if that is taken. The first is also
    `sheet`. Where a file has several, each is `stem.Sheet`, and `Sheet` too if that is free.
    """
    names = {TABLE: TablePlace(0, "")}

    def add(name: str, place: TablePlace) -> bool:
        known = next((known for known in names if known.lower() == name.lower()), name)
        return names.setdefault(known, place) == place

    stems = []
    for index, (path, _) in enumerate(files):
        stem, count = stem_of(path), 1
        while not add(stem, TablePlace(index, "")):
            count += 1
            stem = f"{stem_of(path)}_{count}"
        stems.append(stem)
    for index, (_, sheets) in enumerate(files):
        if len(sheets) > 1:
            for sheet in sheets:
                add(sheet, TablePlace(index, sheet))
                add(f"{stems[index]}.{sheet}", TablePlace(index, sheet))
    return names
