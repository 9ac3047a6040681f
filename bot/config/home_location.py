"""Finds the shared folder that a command is about, and that folder's home."""

import hashlib
import os
import re
from pathlib import Path

import platformdirs

from bot.errors import UserError
from core.store.home import Home, write_atomically

FOLDER_NOTE = "folder.txt"


def home_of(folder: Path, chosen: Path | None) -> Home:
    """Return the chosen home, or else the folder's own in the user's data directory."""
    if chosen:
        return Home(chosen.expanduser().resolve())
    name = re.sub(r"[^\w.-]+", "-", folder.name, flags=re.ASCII).strip("-.")[:40] or "folder"
    return Home(_homes() / f"{name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}")


def folder_of(home: Home) -> Path | None:
    """Return the shared folder that a home belongs to, if it has been used."""
    note = home.root / FOLDER_NOTE
    return Path(os.fsdecode(note.read_bytes()).removesuffix("\n")) if note.is_file() else None


def find_folder(given: Path | None, chosen_home: Path | None) -> Path:
    """Return the given folder, or else the nearest known one at or above this directory."""
    if given:
        return given.expanduser().resolve()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if known := folder_of(home_of(folder, chosen_home)):
            return known
    others = [] if chosen_home else sorted(_homes().glob(f"*/{FOLDER_NOTE}"))
    listed = "".join(f"\n  {folder_of(Home(note.parent))}" for note in others)
    message = "No known folder holds the current directory. Pass --folder FOLDER."
    if listed:
        message += f" Known folders:{listed}"
    raise UserError(message)


def check_pair(folder: Path, home: Home) -> None:
    """Refuse a folder that does not exist, a home inside it, and the home of another folder.

    A known folder may be missing for a while, as an unmounted share is.
    """
    known = folder_of(home)
    if known != folder and not folder.is_dir():
        raise UserError(
            f"{folder} is not a folder." if folder.exists() else f"{folder} does not exist."
        )
    if home.root.is_relative_to(folder):
        raise UserError(
            f"The home {home.root} lies inside the shared folder, where anyone could read private "
            "threads. Set THREADLORE_HOME to a place outside it."
        )
    if known and known != folder and known.is_dir() and any(known.iterdir()):
        raise UserError(
            f"The home {home.root} belongs to {known}. Give {folder} a THREADLORE_HOME of its own, "
            f"or if the folder has moved, delete {home.root / FOLDER_NOTE}."
        )


def prepare_home(folder: Path, home: Home) -> None:
    """Create the home if need be, make it private, and write down which folder it belongs to."""
    home.root.mkdir(parents=True, exist_ok=True)
    if home.root.stat().st_mode & 0o077:
        home.root.chmod(0o700)
    if folder_of(home) != folder:
        write_atomically(home.root / FOLDER_NOTE, os.fsencode(folder) + b"\n")


def _homes() -> Path:
    return platformdirs.user_data_path("threadlore").resolve()
