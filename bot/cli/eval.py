"""`threadlore eval` runs the weekly review at once."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    AsJson,
    Folder,
    print_json,
    print_text,
    unescaped,
    with_setup,
)
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.setup import Setup

app = typer.Typer()


@app.command("eval")
def evaluate(
    last: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=10**9, help="Review the last N questions, not the last 7 days."
        ),
    ] = None,
    post: Annotated[
        bool, typer.Option("--post", help="Also post it, through the running service.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Run the weekly review now, and print its report."""

    async def work(setup: "Setup") -> None:
        from bot import review
        from bot.wiring import open_desk
        from core.chat.platform_ids import example_channels
        from core.learning.report import report_text

        if post and not setup.settings.report_channels:
            raise UserError(
                f"There is nowhere to post. Add a line to {setup.home.settings}, such as "
                f'report_channels = ["{example_channels()[0]}"].'
            )
        async with open_desk(setup) as desk:
            report = await review.evaluate(desk, setup.settings, last)
            if as_json:
                print_json(review.as_json(desk.home, report))
            else:
                print_text(unescaped(report_text.text_of(report_text.full(report))).rstrip())
            if post:
                print(await review.post(desk.db, desk.home, report), file=sys.stderr)

    with_setup(folder, work)
