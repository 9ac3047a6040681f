"""Writes a file for each saved answer. One that not everybody may read lies outside `wiki/`."""

import asyncio
from dataclasses import replace
from pathlib import Path

from core.access import EVERYTHING
from core.chat.normalized_text import digest
from core.library.library import Library
from core.memory import saved_answers
from core.memory.evidence import open_scope
from core.memory.saved_answers import SavedAnswer
from core.memory.wiki.files import markdown
from core.store import jobs
from core.store.database import Queries
from core.store.home import Home, write_atomically

DISCARD = "discard"
"""The job that the database queues for the file of a saved answer that is deleted."""


async def file_of(library: Library, home: Home, saved: SavedAnswer) -> Path:
    """Return where a saved answer's file belongs, which depends on who may read it."""
    is_open = await saved_answers.is_visible(library.db, open_scope(library), saved)
    open_file, private_file = _places(home, saved.name)
    return open_file if is_open else private_file


async def write(library: Library, home: Home, saved: SavedAnswer) -> Path:
    """Write a saved answer's file and return its path.

    It is written only if something has changed, so that what a person added to the file stays until
    then.
    """
    file = await file_of(library, home, saved)
    scope = replace(EVERYTHING, audience=saved.scope.audience)
    current = await saved_answers.current(library.db, scope, saved)
    text = markdown.saved_answer(current or saved, is_withdrawn=current is None)
    written = digest(file.parent.name, text)
    if written != saved.written or not file.exists():
        await asyncio.to_thread(write_atomically, file, text.encode())
        for other in set(_places(home, saved.name)) - {file}:
            other.unlink(missing_ok=True)
        await library.db.execute("UPDATE saved SET written = ? WHERE id = ?", written, saved.id)
    return file


async def settle(library: Library, home: Home) -> bool:
    """Write the files of all saved answers, and remove those of deleted ones."""
    home.outputs.mkdir(parents=True, exist_ok=True)
    for saved in await saved_answers.every(library.db):
        await write(library, home, saved)
    while job := await jobs.take_job(library.db, DISCARD):
        for file in _places(home, job.payload):
            file.unlink(missing_ok=True)
        await jobs.finish_job(library.db, job.id)
    return True


async def any_to_discard(db: Queries) -> bool:
    """Tell whether the file of a deleted saved answer has yet to be removed."""
    return await jobs.any_waiting(db, DISCARD)


def _places(home: Home, name: str) -> tuple[Path, Path]:
    return home.outputs / name, home.root / "private" / name
