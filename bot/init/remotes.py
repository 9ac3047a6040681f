"""Offers the drives that rclone has been set up for."""

import asyncio
import shlex

from bot.cli.common import print_text
from bot.config.settings_file import SettingsFile, one_line
from bot.errors import UserError
from bot.init.prompts import ask, optional
from bot.setup import Setup
from core.library.drives.rclone import Rclone, RcloneError
from core.library.drives.remotes import shown
from core.library.folder.named_folders import FolderCollision, check_names, make_sources
from core.library.sources import Folder

MOST_FOLDERS = 12


def choose_remotes(setup: Setup) -> None:
    """Add an entry for each drive that the operator picks. Without any remote, ask nothing."""
    rclone = Rclone(setup.settings.drives)
    try:
        remotes = asyncio.run(rclone.remotes())
    except RcloneError:
        return
    if not remotes:
        return
    print_text(
        "\nThreadlore can mirror these drives, which rclone knows. It only reads them.\n"
        "A drive's own permissions are not read: everyone who can ask the bot sees all of it."
    )
    numbered = {str(number): remote for number, remote in enumerate(remotes, 1)}
    used = [shown(entry.remote) for entry in setup.settings.folders if entry.remote]
    for number, remote in numbered.items():
        mirrored = ", ".join(one for one in used if one.startswith(remote))
        print_text(
            f"{number:>4}  {one_line(remote)}" + (f"  mirrors {mirrored}" if mirrored else "")
        )
    with optional():
        while answer := ask("The number of a drive to add (Enter goes on)"):
            if answer not in numbered:
                print_text(f"Type a number from 1 to {len(numbered)}.")
                continue
            try:
                _add(setup, rclone, numbered[answer])
            except (RcloneError, FolderCollision, UserError) as error:
                print_text(f"Not added: {error}")


def _add(setup: Setup, rclone: Rclone, drive: str) -> None:
    """Ask which part of a drive to mirror and what to call it, and save that if it can stand."""
    top = asyncio.run(rclone.list_top(drive))
    if folders := sorted(one_line(entry.path) for entry in top if entry.is_folder):
        more = ", …" if len(folders) > MOST_FOLDERS else ""
        print_text(f"It has the folders {', '.join(folders[:MOST_FOLDERS])}{more}")
    part = ask("The folder on it to mirror (Enter takes all of it)").rstrip("/")
    if part:
        asyncio.run(rclone.list_top(drive + part))
    usual = part.rpartition("/")[2] or drive.removesuffix(":")
    name = ask(f"Its name in the documents' paths (Enter takes {usual})") or usual
    entry = {"name": name, "remote": drive + part}
    needs_address = asyncio.run(rclone.describe(drive + part)).needs_base_url
    if needs_address and (address := ask("Its web address, for links (Enter gives none)")):
        entry["base_url"] = address
    file = SettingsFile(setup.home)
    file.add_entry("folders").update(entry)
    entries = file.checked(setup.environment).folders
    asyncio.run(make_sources(Folder("", setup.folder), entries, setup.home))
    asyncio.run(check_names([name], setup.folder))
    file.save()
    print_text(
        f"Added {name}. You will be asked whether to restrict it. For only a folder in it, run "
        f"this before the first start: threadlore config restrict {shlex.quote(name)}/FOLDER"
    )
