"""`threadlore index` syncs the index with the folder, and exits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, maintain_memory, print_json, print_text, with_desk

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def index(
    path: Annotated[Path | None, typer.Argument(metavar="FOLDER", show_default=False)] = None,
    vectors: Annotated[
        bool, typer.Option(help="Check tables, and make vectors, summaries and wiki pages too.")
    ] = True,
    accept_empty: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Drop the documents of this drive if it is empty."),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Bring the index fully up to date, drives, OCR and vectors included, and exit.

    With an API key it also has the documents summarised, within the background budget.
    """

    async def work(desk: "Desk") -> None:
        from bot.service.index_sync import check_restrictions, sync_drives, sync_index
        from core.access import Scope
        from core.dispatch.commands import status

        await sync_drives(desk.library, desk.home, accept_empty or ())
        await check_restrictions(desk.library.restrictions, desk.home)
        await sync_index(desk.library, desk.home, "vectors" if vectors else "scans")
        facts = await status.folder_facts(desk.library, Scope(), vectors)
        if as_json:
            print_json(facts)
        else:
            print_text("\n".join(status.folder_lines(facts)))
        if facts["missing"]:
            raise typer.Exit(1)
        if vectors:
            await maintain_memory(desk.home, desk.memory, thorough=True)
        if any(named["problem"] for named in facts["folders"]):
            raise typer.Exit(1)

    with_desk(path or folder, work)
