"""Checks and resolves the arguments that several commands take."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import UserError
from core.chat.platform_ids import example_people, may_be_person

if TYPE_CHECKING:
    from core.store.home import Home

_EXAMPLE_PEOPLE = " or ".join(example_people())
PERSON_HELP = f"Such as {_EXAMPLE_PEOPLE}."


def read_question(text: str) -> str:
    """Return the question, from stdin if `text` is `-`. Refuse an empty or overlong one."""
    from core.dispatch.options import MAX_QUESTION

    if text == "-":
        text = sys.stdin.read(MAX_QUESTION + 1)
    if not text.strip():
        raise UserError("The question is empty.")
    if len(text) > MAX_QUESTION:
        raise UserError(f"The question is longer than {MAX_QUESTION:,} characters.")
    # Bytes that are not text in this locale arrive as surrogates, which nothing can store.
    return text.encode(errors="replace").decode().strip()


def checked_person(given: str) -> str:
    """Return `given` if it is a person's id or the like, and refuse anything else."""
    from bot.mcp.clients import name_in
    from bot.operator import OPERATOR

    if not (given == OPERATOR or name_in(given) or may_be_person(given)):
        raise UserError(
            f'"{given}" is not a person\'s id. Write it like {_EXAMPLE_PEOPLE}, '
            f"mcp:NAME for an MCP client, or {OPERATOR} for the command line."
        )
    return given


def folder_and_home(given: Path | None) -> "tuple[Path, Home]":
    """Find the folder and its home without reading the settings, which may be what is broken."""
    from bot.config.environment import read_environment
    from bot.config.home_location import check_pair, find_folder, home_of

    chosen = read_environment().threadlore_home
    folder = find_folder(given, chosen)
    home = home_of(folder, chosen)
    check_pair(folder, home)
    return folder, home


def new_output_path(
    given: Path, folder: Path, kind: str, suffix: str = "", further: Sequence[Path] = ()
) -> Path:
    """Choose where a backup or export goes: a path that is free, outside the shared folders."""
    path = given.expanduser().resolve()
    if path.is_dir():
        path /= f"threadlore-{kind}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}"
    if any(map(path.is_relative_to, (folder, *further))):
        raise UserError(
            f"{path.parent} is in the shared folder, where anyone could read private threads. "
            f"Name a place outside it: threadlore {kind} PLACE"
        )
    if path.exists():
        raise UserError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():
        raise UserError(f"{path.parent} is not a directory. Create it first.")
    return path
