"""The `threadlore` command line, with a module for each command, named as it is typed.

Each command imports what it needs inside its function, so that `--help` starts quickly.
"""

import atexit
import gc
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

app = typer.Typer(
    help="Cited answers from your team's shared folder, in Slack, Discord and the terminal.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# `--help` lists the commands in this order.
for command in (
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
):
    app.add_typer(command.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"threadlore {version('threadlore')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # A start makes many objects and no garbage, and at the end the system frees all at once.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="threadlore")
