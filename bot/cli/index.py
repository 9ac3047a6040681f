"""`threadlore index` syncs the index with the folder, and exits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    AsJson,
    Folder,
    maintain_memory,
    print_json,
    print_text,
    with_desk,
    with_library,
)

if TYPE_CHECKING:
    from core.library.library import Library
    from core.memory.memory import Memory
    from core.store.home import Home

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

    async def sync(library: "Library", home: "Home", memory: "Memory | None" = None) -> None:
        from bot.service.index_sync import check_restrictions, sync_drives, sync_index
        from core.access import Scope
        from core.dispatch.commands import status

        await sync_drives(library, home, accept_empty or ())
        await check_restrictions(library.restrictions, home)
        await sync_index(library, home, "vectors" if vectors else "scans")
        facts = await status.folder_facts(library, Scope(), vectors)
        if as_json:
            print_json(facts)
        else:
            print_text("\n".join(status.folder_lines(facts)))
        if facts["missing"]:
            raise typer.Exit(1)
        if memory:
            await maintain_memory(home, memory, thorough=True)
        if any(named["problem"] for named in facts["folders"]):
            raise typer.Exit(1)

    if vectors:
        with_desk(path or folder, lambda desk: sync(desk.library, desk.home, desk.memory))
    else:
        with_library(path or folder, lambda setup, library, _: sync(library, setup.home))
