"""`index`, `read` and `release`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, print_json, print_text, tend_memory, with_desk
from bot.errors import UserError

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def index(
    path: Annotated[Path | None, typer.Argument(metavar="FOLDER", show_default=False)] = None,
    vectors: Annotated[
        bool, typer.Option(help="Make vectors, summaries and wiki pages too.")
    ] = True,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Bring the index fully up to date, OCR and vectors included, and exit.

    With an API key it also has the documents summarised, within the background budget.
    """

    async def work(desk: "Desk") -> None:
        from bot.service.index_sync import check_restrictions, refresh
        from core.access import Scope
        from core.dispatch.commands import status

        await check_restrictions(desk)
        await refresh(desk, "vectors" if vectors else "scans")
        facts = await status.folder_facts(desk, Scope(), vectors)
        if as_json:
            print_json(facts)
        else:
            print_text("\n".join(status.folder_lines(facts)))
        if facts["missing"]:
            raise typer.Exit(1)
        if vectors:
            await tend_memory(desk, thorough=True)

    with_desk(path or folder, work)


@app.command()
def read(
    path: Annotated[Path, typer.Argument(help="Relative to the folder, or to this directory.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Print the text that the bot sees in a file, or exit 1 with the cause."""

    async def work(desk: "Desk") -> None:
        import sys

        from core.library.folder.single_file import read_file
        from core.library.reading import Unreadable

        is_here = path.exists() and not (desk.library.folder / path).exists()
        try:
            found = await read_file(desk.library, path.absolute() if is_here else path)
        except Unreadable as cause:
            raise UserError(f"Cannot read {path}: {cause}") from None
        if as_json:
            print_json({**asdict(found), "text": found.text})
        else:
            print_text(found.text)
        if found.problem:
            print(f"{found.path}: {found.problem}", file=sys.stderr)

    with_desk(folder, work)


@app.command()
def release(
    path: Annotated[str, typer.Argument(help="Where they are now, or where they were.")],
    folder: Folder = None,
) -> None:
    """Show documents again that left a restricted folder. `status` lists them."""

    async def work(desk: "Desk") -> None:
        if not (freed := await desk.library.restrictions.release(path)):
            raise UserError(f"No document under {path} waits to be released.")
        print_text("\n".join(f"Released {document.path}" for document in freed))

    with_desk(folder, work)
