"""`init` and `doctor`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, plain_errors, print_json, print_text

if TYPE_CHECKING:
    from core.chat.platform import Finding

app = typer.Typer()


@app.command()
def init(
    path: Annotated[Path | None, typer.Argument(metavar="FOLDER", show_default=False)] = None,
    folder: Folder = None,
) -> None:
    """Set up the folder, key, tokens, approvers and report channel, checking each.

    It first shows what would be indexed and what that would cost, and it calls no model.
    """
    from bot.config.environment import DOTENV
    from bot.init import steps
    from bot.setup import load_setup

    _no_logs()
    with plain_errors():
        setup = steps.choose_folder(path or folder)
        for step in (
            steps.choose_key,
            steps.choose_slack,
            steps.choose_discord,
            steps.choose_approvers,
            steps.choose_report_channels,
        ):
            step(load_setup(setup.folder))
    quoted = shlex.quote(str(setup.folder))
    print_text(f"\nSettings: {setup.home.settings}")
    if DOTENV.exists():
        print_text(f"Key and tokens: {DOTENV.resolve()}")
    print_text(
        "Next, from this directory:\n"
        f"  threadlore doctor --live --folder {quoted}\n  threadlore run {quoted}"
    )


@app.command()
def doctor(
    live: Annotated[
        bool, typer.Option("--live", help="Try the accounts too, with a small call on each model.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Check settings, folder, home, disk, models and OCR, and give the fix for each failure."""
    import asyncio

    from bot.doctor.findings import as_text, grade
    from bot.doctor.run_checks import examine

    found: list[Finding] = []

    async def work() -> None:
        async for finding in examine(folder, live):
            found.append(finding)
            if not as_json:
                print_text(as_text(finding))

    _no_logs()
    with plain_errors():
        asyncio.run(work())
    failures = sum(grade(finding) == "fail" for finding in found)
    if as_json:
        print_json([{"status": grade(finding), **asdict(finding)} for finding in found])
    elif failures:
        print_text(f"\nChecks that failed: {failures}")
    else:
        print_text("\nNothing failed." + " Pass --live to try the accounts too." * (not live))
    raise typer.Exit(1 if failures else 0)


def _no_logs() -> None:
    """The findings say the same in plain words."""
    import logging

    from bot.logs import start_logs

    start_logs(logging.CRITICAL, [])
