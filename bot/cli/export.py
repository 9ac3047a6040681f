"""`threadlore export` writes sessions and traces to files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.arguments import PERSON_HELP, checked_person, new_output_path
from bot.cli.common import AsJson, Folder, print_json, print_text, with_desk

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def export(
    to: Annotated[
        Path, typer.Argument(help="A new directory, or one to put a dated directory in.")
    ] = Path(),
    person: Annotated[str, typer.Option(help=f"Only this person's. {PERSON_HELP}")] = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write the sessions to sessions.jsonl and the traces to traces.json."""

    async def work(desk: "Desk") -> None:
        from bot.backup import export as exporting

        further = [named.root for named in desk.library.sources.named]
        directory = new_output_path(to, desk.library.folder, "export", further=further)
        only_person = checked_person(person) if person else ""
        counts = await exporting.export(desk.db, directory, only_person)
        if as_json:
            print_json({"directory": directory, **counts})
        else:
            listed = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
            print_text(f"{listed.capitalize()}, in {directory}")

    with_desk(folder, work)
