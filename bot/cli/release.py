"""`threadlore release` shows documents again that left a restricted folder."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Folder, print_text, with_desk
from bot.errors import UserError

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def release(
    path: Annotated[str, typer.Argument(help="Where they are now, or where they were.")],
    folder: Folder = None,
) -> None:
    """Show documents again that left a restricted folder. `status` lists them."""

    async def work(desk: "Desk") -> None:
        released = await desk.library.restrictions.release(path)
        if not released:
            raise UserError(f"No document under {path} waits to be released.")
        print_text("\n".join(f"Released {document.path}" for document in released))

    with_desk(folder, work)
