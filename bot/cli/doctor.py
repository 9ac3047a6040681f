"""`threadlore doctor` checks the set-up, and prints a fix for each failure."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, plain_errors, print_json, print_text, silence_logs

if TYPE_CHECKING:
    from core.chat.platform import Finding

app = typer.Typer()


@app.command()
def doctor(
    live: Annotated[
        bool,
        typer.Option("--live", help="Try the accounts too, with a few small calls on each model."),
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
    post: Annotated[
        str,
        typer.Option(
            metavar="CHANNEL",
            help="As --live, and also post, edit, upload, read back and delete tests there.",
        ),
    ] = "",
) -> None:
    """Check settings, folder, home, disk, models and OCR, and give the fix for each failure."""
    import asyncio

    from bot.doctor.findings import as_text, grade
    from bot.doctor.run_checks import examine

    found: list[Finding] = []
    live = live or bool(post)

    async def work() -> None:
        async for finding in examine(folder, live, post):
            found.append(finding)
            if not as_json:
                print_text(as_text(finding))

    silence_logs()
    with plain_errors():
        asyncio.run(work())
    failures = [grade(finding) for finding in found].count("fail")
    if as_json:
        print_json([{"status": grade(finding), **asdict(finding)} for finding in found])
    elif failures:
        print_text(f"\nChecks that failed: {failures}")
    elif live:
        print_text("\nNothing failed.")
    else:
        print_text("\nNothing failed. Pass --live to try the accounts too.")
    raise typer.Exit(1 if failures else 0)
