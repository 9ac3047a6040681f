"""The `threadlore` command."""

from typing import Annotated

import typer

from bot.cli import asking, benching, indexing, keeping, preparing, reviewing, running

app = typer.Typer(
    help="Cited answers from your team's shared folder, in Slack, Discord and the terminal.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (preparing, running, asking, indexing, reviewing, benching, keeping):
    app.add_typer(group.app)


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
    app(prog_name="threadlore")
