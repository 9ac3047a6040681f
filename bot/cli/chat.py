"""`threadlore chat` holds a conversation in the terminal."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Folder, maintain_memory, with_desk

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def chat(
    session: Annotated[
        str, typer.Option(metavar="NAME", help="The conversation to resume.")
    ] = "chat",
    folder: Folder = None,
) -> None:
    """Talk to the bot in the terminal."""

    async def converse(desk: "Desk") -> None:
        from bot import operator
        from bot.service.index_sync import sync_for_question
        from bot.wiring import apply_saved_settings

        await sync_for_question(desk.library, desk.home)
        await operator.converse(desk, session, is_watching=False)
        await apply_saved_settings(desk)
        await maintain_memory(desk.home, desk.memory)

    with_desk(folder, converse)
