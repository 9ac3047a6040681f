"""The `threadlore` command line, with a module for each command, named as it is typed.

Each command imports what it needs inside its function, so that `--help` starts quickly.
"""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Annotated

import typer

from bot.cli import (
    backup,
    bench,
    cards,
    chat,
    config,
    doctor,
    erase,
    eval,
    export,
    index,
    init,
    mcp,
    query,
    read,
    release,
    restore,
    run,
    search,
    status,
    usage,
)

# `--help` lists the commands in this order.
COMMANDS = (
    init,
    config,
    doctor,
    run,
    status,
    usage,
    query,
    chat,
    mcp,
    search,
    index,
    read,
    release,
    eval,
    cards,
    bench,
    backup,
    restore,
    export,
    erase,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"threadlore {version('threadlore')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def _app_of(commands: Sequence[ModuleType]) -> typer.Typer:
    app = typer.Typer(
        help="Cited answers from your team's shared folder, in Slack, Discord and the terminal.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for command in commands:
        app.add_typer(command.app)
    return app


app = _app_of(COMMANDS)


def tune_process() -> None:
    """Set Python and the libraries up for a quick start."""
    # A start makes many objects and no garbage, and at the end the system frees all at once.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    # Our matrices are small, and NumPy's spare threads would spin on the core that loads the model.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would look through every installed package for plugins, which see all our data.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"


def main() -> None:
    tune_process()
    # Typer analyses every command that it has, so it is given only the one that was typed.
    typed = [one for one in COMMANDS if sys.argv[1:2] == [one.__name__.rpartition(".")[2]]]
    _app_of(typed or COMMANDS)(prog_name="threadlore")
