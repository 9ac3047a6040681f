"""`threadlore restore` brings a backup back into a home."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.arguments import folder_and_home
from bot.cli.common import Folder, plain_errors, print_text
from bot.errors import UserError

app = typer.Typer()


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
        folder, home = folder_and_home(folder)
        kept: list[str] = []
        aside = asyncio.run(archive.restore(file, folder, home, replace, kept.append))
    print_text(f"Restored into {home.root}, for {folder}.")
    if aside:
        print_text(f"What was there before is in {aside}.")
    for line in kept:
        print_text(line)
    print_text("The next start rebuilds the search index. Keys and tokens are not in a backup.")
