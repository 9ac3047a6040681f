"""`threadlore status` prints the state of the index, the service and the spending."""

from typing import TYPE_CHECKING

import typer

from bot.cli.common import AsJson, Folder, print_json, print_text, with_setup

if TYPE_CHECKING:
    from bot.setup import Setup

app = typer.Typer()


@app.command()
def status(folder: Folder = None, as_json: AsJson = False) -> None:
    """Show the folder, what failed and why, memory, models, platforms and spend."""

    async def show(setup: "Setup") -> None:
        from bot.service.status_report import describe, gather

        facts = await gather(setup)
        if as_json:
            print_json(facts)
        else:
            print_text(describe(facts))

    with_setup(folder, show, uses_model=True)
