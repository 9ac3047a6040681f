"""`threadlore backup` copies the home into one archive."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.arguments import folder_and_home, new_output_path
from bot.cli.common import AsJson, Folder, plain_errors, print_json, print_text

app = typer.Typer()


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
    from bot.config.settings import further_folders

    with plain_errors():
        folder, home = folder_and_home(folder)
        file = new_output_path(to, folder, "backup", ".zip", further_folders(home.settings))
        back_up(home, file)
    if as_json:
        print_json({"file": file, "bytes": file.stat().st_size})
    else:
        print_text(str(file))
