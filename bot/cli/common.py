"""What the commands share: two options, loading the set-up, handling errors and printing."""

import json
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from bot.errors import UserError

if TYPE_CHECKING:
    import asyncio

    from bot.setup import Setup
    from core.dispatch.access_gate import Gate
    from core.dispatch.desk import Desk
    from core.library.library import Library
    from core.memory.memory import Memory
    from core.store.home import Home

T = TypeVar("T")
Folder = Annotated[
    Path | None,
    typer.Option(help="The shared folder. Default: the nearest known one above this directory."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def with_setup(
    folder: Path | None,
    work: "Callable[[Setup], Awaitable[T]]",
    uses_model: bool = False,
    new_loop: "Callable[[Setup], asyncio.AbstractEventLoop] | None" = None,
) -> T:
    """Load the folder's set-up, start the logs, and run `work` in an event loop.

    If it `uses_model`, the embedding model loads while `work` imports and opens what it needs.
    """
    import asyncio
    import logging

    from bot.logs import start_logs
    from bot.setup import load_setup

    async def run() -> T:
        return await work(setup)

    with plain_errors():
        setup = load_setup(folder)
        start_logs(logging.WARNING, setup.environment.secrets)
        if uses_model:
            from core.library.search.vector.local_model import preload_model

            preload_model(setup.settings.search.embedding_model)
        with asyncio.Runner(loop_factory=partial(new_loop, setup) if new_loop else None) as runner:
            return runner.run(run())


def with_desk(folder: Path | None, work: "Callable[[Desk], Awaitable[T]]") -> T:
    """Run `work` with the folder's database, library and models open."""

    async def run(setup: "Setup") -> T:
        from bot.wiring import open_desk

        async with open_desk(setup) as desk:
            return await work(desk)

    return with_setup(folder, run)


def with_library(
    folder: Path | None,
    work: "Callable[[Setup, Library, Gate], Awaitable[T]]",
    uses_model: bool = False,
) -> T:
    """Run `work` with only the library open, which starts much sooner than a desk."""

    async def run(setup: "Setup") -> T:
        from bot.library_wiring import open_library_and_gate

        async with open_library_and_gate(setup) as (library, gate):
            return await work(setup, library, gate)

    return with_setup(folder, run, uses_model)


async def maintain_memory(home: "Home", memory: "Memory", thorough: bool = False) -> None:
    """Update memory once, as a service does in the background.

    If another process holds the index lock, or a service starts, the work is left to that process.
    """
    from bot.service import locks

    with locks.try_lock(home, locks.INDEX) as held:
        if held:
            await locks.unless_served(home, lambda: memory.maintain_once(thorough))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn an error that the operator can fix into one message and exit status 1, no traceback."""
    import sqlite3

    from core.store.migrate import NewerHome

    try:
        yield
    except BrokenPipeError:
        raise
    except (UserError, NewerHome, OSError) as error:
        from adapters.terminal.text import harmless

        print(harmless(str(error)), file=sys.stderr)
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
    """Print text without the control characters that a terminal would obey."""
    from adapters.terminal.text import harmless

    print(harmless(text))


def unescaped(markdown: str) -> str:
    """Undo the Markdown escapes in people's text, since no renderer reads the terminal's output."""
    from markdown_it.common.utils import unescapeAll

    return unescapeAll(markdown)


def silence_logs() -> None:
    """Turn logs off, for commands whose findings say the same in plain words."""
    import logging

    from bot.logs import start_logs

    start_logs(logging.CRITICAL, [])
