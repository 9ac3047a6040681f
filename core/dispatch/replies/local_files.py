"""Keeps the tables and charts that are made for the operator as files in the home."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from core.chat.platform_ids import platform_of
from core.library.sources import Sources
from core.memory.answers import Answer
from core.store.home import Home, write_atomically


def save(home: Home, sources: Sources, answer: Answer) -> list[Path]:
    """Write out an answer's files, and return their paths. A document stays in its folder."""
    paths = []
    for file in answer.files:
        if file.path:
            paths.append(sources.file(file.path) or Path(file.path))
        elif file.data:
            home.files.mkdir(exist_ok=True)
            paths.append(Path(mkdtemp(prefix="answer-", dir=home.files), file.name))
            write_atomically(paths[-1], file.data)
    return paths


def prune(home: Home, before: float) -> None:
    """Delete the files that were made before a time."""
    for directory in home.files.glob("answer-*"):
        if directory.stat().st_mtime < before:
            shutil.rmtree(directory)


def erase(home: Home, person: str) -> None:
    """Delete a person's files. Only the operator has any."""
    if platform_of(person) == "terminal":
        prune(home, float("inf"))
