"""`threadlore read` prints the text that is read from one file."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    AsJson,
    Folder,
    print_json,
    print_text,
    with_desk,
)
from bot.errors import UserError

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def read(
    path: Annotated[Path, typer.Argument(help="Relative to the folder, or to this directory.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Print the text that the bot sees in a file, or exit 1 with the cause."""

    async def work(desk: "Desk") -> None:
        from core.chat.rendering.quoting import one_line
        from core.library.reading import Unreadable

        is_here = path.exists() and not desk.library.sources.existing_file(str(path)).exists()
        try:
            found = await desk.library.read_file(path.absolute() if is_here else path)
        except Unreadable as cause:
            raise UserError(f"Cannot read {path}: {cause}") from None
        if as_json:
            print_json({**asdict(found), "text": found.text})
        else:
            print_text(found.text)
        if found.problem:
            print(one_line(f"{found.path}: {found.problem}"), file=sys.stderr)

    with_desk(folder, work)
