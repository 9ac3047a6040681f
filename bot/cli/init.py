"""`threadlore init` walks the operator through the first set-up."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import (
    Folder,
    plain_errors,
    print_text,
    silence_logs,
)

app = typer.Typer()


@app.command()
def init(
    path: Annotated[Path | None, typer.Argument(metavar="FOLDER", show_default=False)] = None,
    folder: Folder = None,
) -> None:
    """Set up the key, tokens, approvers, report channel, drives, restricted folders and owner.

    It first shows what would be indexed and what that would cost, and it calls no model.
    """
    from bot.config.variables import DOTENV
    from bot.init import present_access, remotes, restricted_folders, steps
    from bot.platforms import with_bot_token
    from bot.setup import load_setup

    silence_logs()
    with plain_errors():
        setup = steps.choose_folder(path or folder)
        for step in (
            steps.choose_key,
            steps.choose_platforms,
            steps.choose_approvers,
            steps.choose_report_channels,
            # Scripts answer in this order, so a new question goes last and is optional.
            steps.choose_send_files,
            remotes.choose_remotes,
            restricted_folders.choose_restricted,
            steps.choose_owners,
        ):
            step(load_setup(setup.folder))
        setup = load_setup(setup.folder)
        print_text("\n".join(["", *present_access.overview(setup).lines()]))
    quoted = shlex.quote(str(setup.folder))
    print_text(f"\nSettings: {setup.home.settings}")
    if DOTENV.exists():
        print_text(f"Key and tokens: {DOTENV.resolve()}")
    print_text(
        "Next, from this directory:\n"
        f"  threadlore doctor --live --folder {quoted}\n  threadlore run {quoted}"
    )
    if with_bot_token(setup.environment):
        print_text("Then mention the bot with a question, in a channel that you have added it to.")
    print_text("To change any of this later, run `threadlore init` again, or `threadlore config`.")
