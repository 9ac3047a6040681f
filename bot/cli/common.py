"""What the commands share: two options, and the way from a command line into the core."""

import json
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from bot.errors import UserError

if TYPE_CHECKING:
    from bot.setup import Setup
    from core.dispatch.desk import Desk

T = TypeVar("T")
Folder = Annotated[
    Path | None,
    typer.Option(help="The shared folder. Default: the nearest known one above this directory."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def with_setup(folder: Path | None, work: "Callable[[Setup], Awaitable[T]]") -> T:
    import asyncio
    import logging

    from bot.logs import start_logs
    from bot.setup import load_setup

    async def run() -> T:
        return await work(setup)

    with plain_errors():
        setup = load_setup(folder)
        start_logs(logging.WARNING, setup.environment.secrets)
        return asyncio.run(run())


def with_desk(folder: Path | None, work: "Callable[[Desk], Awaitable[T]]") -> T:
    from bot.wiring import open_desk

    async def run(setup: "Setup") -> T:
        async with open_desk(setup) as desk:
            return await work(desk)

    return with_setup(folder, run)


async def tend_memory(desk: "Desk", thorough: bool = False) -> None:
    """What a service does in the background. If another process has the lock, it is left to it."""
    from bot.service import locks

    with locks.try_lock(desk.home, locks.INDEX) as held:
        if held:
            await desk.memory.maintain_once(thorough)


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the operator can mend ends in one message and exit status 1, with no traceback."""
    import sqlite3

    from core.store.migrate import NewerHome

    try:
        yield
    except BrokenPipeError:
        raise
    except (UserError, NewerHome, OSError) as error:
        print(error, file=sys.stderr)
        raise typer.Exit(1) from None
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        print(
            f"The home's database cannot be used: {error}. Try `threadlore doctor`.",
            file=sys.stderr,
        )
        raise typer.Exit(1) from None


def print_json(data: object) -> None:
    print(json.dumps(data, ensure_ascii=False, default=str), flush=True)


def print_text(text: str) -> None:
    from adapters.terminal.text import harmless

    print(harmless(text))
