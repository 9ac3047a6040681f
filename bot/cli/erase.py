"""`threadlore erase` deletes all that is stored about one person."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.arguments import PERSON_HELP, checked_person
from bot.cli.common import AsJson, Folder, plain_errors, print_json, print_text, with_desk

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def erase(
    person: Annotated[str, typer.Argument(help=PERSON_HELP)],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first at a terminal.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Delete all that a person said, attached and was told, and what memory made of it."""

    async def work(desk: "Desk") -> None:
        from bot.backup import erase as erasing

        erased = await erasing.erase(desk, person)
        if as_json:
            print_json(asdict(erased))
            return
        print_text(f"Erased {person}. Turns: {erased.turns:,}, traces: {erased.traces:,}")
        if erased.messages:
            print_text(f"Messages in channel history: {erased.messages:,}")
        print_text("Backups, exports and the messages on the platform are unchanged.")
        for copy in erased.copies:
            print_text(f"An earlier copy may still hold their data, so delete it: {copy}")

    with plain_errors():
        checked_person(person)
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Erase {person} for good?", abort=True, err=True)
    with_desk(folder, work)
