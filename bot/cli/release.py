"""`threadlore release` shows documents again that were restricted and stay hidden."""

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
    """Show documents again that left a restricted folder, or whose entry has gone."""

    async def work(desk: "Desk") -> None:
        restrictions = desk.library.restrictions
        before = restrictions.open_scope
        released = await restrictions.release(path)
        if not released and restrictions.open_scope == before:
            raise UserError(f"No document under {path} waits to be released.")
        paths = [document.path for document in released] or [path]
        print_text("\n".join(f"Released {one}" for one in paths))

    with_desk(folder, work)
