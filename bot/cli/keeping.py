"""`backup`, `restore`, `export` and `erase`."""

import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    AsJson,
    Folder,
    plain_errors,
    print_json,
    print_text,
    with_desk,
)
from bot.errors import UserError

if TYPE_CHECKING:
    from core.dispatch.desk import Desk
    from core.store.home import Home

app = typer.Typer()
PERSON_HELP = "Such as slack:U0LEAD or discord:4711."


@app.command()
def backup(
    to: Annotated[
        Path, typer.Argument(help="A new file, or a directory to put a dated one in.")
    ] = Path(),
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Copy the database, settings, guidelines and saved answers, even while the service runs."""
    from bot.backup.archive import back_up

    with plain_errors():
        folder, home = _folder_and_home(folder)
        file = _new_path(to, folder, "backup", ".zip")
        back_up(home, file)
    if as_json:
        print_json({"file": file, "bytes": file.stat().st_size})
    else:
        print_text(str(file))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `backup` made.")],
    folder: Folder = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Move the home's present database aside.")
    ] = False,
) -> None:
    """Bring a backup back. Pass --folder with the place where the folder is now."""
    import asyncio

    from bot.backup import archive

    with plain_errors():
        if not file.is_file():
            raise UserError(f"{file} is not a file.")
        folder, home = _folder_and_home(folder)
        aside = asyncio.run(archive.restore(file, folder, home, replace))
    print_text(f"Restored into {home.root}, for {folder}.")
    if aside:
        print_text(f"What was there before is in {aside}.")
    print_text("The next start rebuilds the search index. Keys and tokens are not in a backup.")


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

        directory = _new_path(to, desk.library.folder, "export")
        counts = await exporting.export(desk.db, directory, person and _person(person))
        if as_json:
            print_json({"directory": directory, **counts})
        else:
            print_text(f"Turns: {counts['turns']:,}, traces: {counts['traces']:,}, in {directory}")

    with_desk(folder, work)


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
        print_text("Backups, exports and the messages on the platform are unchanged.")
        for copy in erased.copies:
            print_text(f"An earlier copy may still hold their data, so delete it: {copy}")

    with plain_errors():
        _person(person)
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Erase {person} for good?", abort=True, err=True)
    with_desk(folder, work)


def _person(given: str) -> str:
    from pydantic import TypeAdapter, ValidationError

    from bot.operator import OPERATOR
    from core.dispatch.access_settings import Id

    try:
        TypeAdapter(Id).validate_python(given)
        is_person = given.startswith(("slack:U", "slack:W", "discord:"))
    except ValidationError:
        is_person = given == OPERATOR
    if not is_person:
        raise UserError(
            f'"{given}" is not a person\'s id. Write it like slack:U0LEAD or discord:4711, '
            f"or {OPERATOR} for the command line."
        )
    return given


def _folder_and_home(given: Path | None) -> "tuple[Path, Home]":
    """Without the settings, which may be what is broken."""
    from bot.config.environment import read_environment
    from bot.config.home_location import check_pair, find_folder, home_of

    chosen = read_environment().threadlore_home
    folder = find_folder(given, chosen)
    home = home_of(folder, chosen)
    check_pair(folder, home)
    return folder, home


def _new_path(given: Path, folder: Path, kind: str, suffix: str = "") -> Path:
    path = given.expanduser().resolve()
    if path.is_dir():
        path /= f"threadlore-{kind}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}"
    if path.is_relative_to(folder):
        raise UserError(
            f"{path.parent} is in the shared folder, where anyone could read private threads. "
            f"Name a place outside it: threadlore {kind} PLACE"
        )
    if path.exists():
        raise UserError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():
        raise UserError(f"{path.parent} is not a directory. Create it first.")
    return path
