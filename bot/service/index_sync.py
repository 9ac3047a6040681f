"""Brings the index up to date for a command, itself or through the running service."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bot.errors import UserError
from bot.service.locks import do_or_queue
from core.dispatch.desk import Desk
from core.library.folder.restrictions import UnknownRestriction
from core.library.library import Library

JOB = "index"
Depth = Literal["words", "scans", "vectors"]


async def refresh(desk: Desk, depth: Depth = "words") -> None:
    work = partial(index, desk.library, depth, show=True)
    await do_or_queue(desk.db, desk.home, f"{JOB}.{depth}", depth, work)


async def index(library: Library, depth: Depth, show: bool = False) -> None:
    """Only for the holder of the index lock."""
    with _bar("Reading files", show) as on_progress:
        await library.indexer.sync(on_progress)
    if depth != "words":
        with _bar("Reading scans", show) as on_progress:
            await library.indexer.finish(vectors=False, on_progress=on_progress)
    if depth == "vectors":
        with _bar("Making vectors", show) as on_progress:
            await library.indexer.finish(vectors=True, on_progress=on_progress)


async def check_restrictions(desk: Desk) -> None:
    try:
        await desk.library.restrictions.check()
    except UnknownRestriction as error:
        raise UserError(f"{desk.home.settings}: [[restricted]]: {error}") from None


@contextmanager
def _bar(title: str, show: bool) -> Iterator[Callable[[int, int], None]]:
    """On stderr, and only once there is something to do."""
    console = Console(stderr=True)
    columns = (TextColumn(title), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False)
    task = progress.add_task(title)

    def advance(done: int, total: int) -> None:
        if show and total:
            progress.update(task, completed=done, total=total)
            progress.start()

    try:
        yield advance
    finally:
        if progress.live.is_started:
            progress.stop()
