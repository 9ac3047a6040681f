"""Asks which top-level folders to restrict, and who may see each."""

from collections.abc import Mapping
from pathlib import Path

from bot.access.edits import folder_path
from bot.access.name_lookup import VIEWER
from bot.cli.common import print_text
from bot.config.settings_file import one_line
from bot.init.config_writer import editing
from bot.init.likely_restricted import why_likely
from bot.init.prompts import ask, ask_names, optional
from bot.platforms import with_bot_token
from bot.setup import Setup
from core.access import is_same_path


def choose_restricted(setup: Setup) -> None:
    """Offer the top-level folders. This only ever adds to the restrictions."""
    folders = _top_folders(setup)
    for name in list(folders):
        if folder_path(name, setup) != name:
            print_text(f"\n{one_line(name)} cannot be restricted until it has a plainer name.")
            del folders[name]
    if not folders:
        return
    print_text(
        "\nEveryone who can ask the bot sees every folder, whatever the share's own permissions.\n"
        "A restricted folder is seen only in the channels and by the people that you name."
    )
    numbered = {str(number): name for number, name in enumerate(folders, 1)}
    width = min(max(map(len, folders)), 30)
    for number, name in numbered.items():
        remark = _remark(setup, name, folders[name])
        print_text(f"{number:>4}  {one_line(name):<{width}}  {one_line(remark)}".rstrip())
    with optional():
        chosen = _ask_folders(numbered)
        # Saved first, so that stopping at the next question leaves none of them open.
        with editing(setup.home) as edits:
            for name in chosen:
                edits.restrict(name)
        if with_bot_token(setup.environment):
            for name in chosen:
                _choose_viewers(setup, name)


def _top_folders(setup: Setup) -> dict[str, Path | None]:
    """Return each by name, with its place on this machine. An empty one may yet be filled."""
    folders: dict[str, Path | None] = {
        entry.name: entry
        for entry in setup.folder.iterdir()
        if entry.is_dir() and not (entry.is_symlink() or entry.name.startswith("."))
    }
    for further in setup.settings.folders:
        folders[further.name] = Path(further.path) if further.path else None
    return {name: folders[name] for name in sorted(folders, key=str.casefold)}


def _remark(setup: Setup, name: str, folder: Path | None) -> str:
    if any(is_same_path(name, path) for path in setup.settings.grants):
        return "restricted already"
    why = why_likely(name, folder, setup.folder)
    return f"likely: {why}" if why else ""


def _ask_folders(numbered: Mapping[str, str]) -> list[str]:
    def meant(text: str) -> str | None:
        same = [name for name in numbered.values() if is_same_path(name, text.strip("/"))]
        return same[0] if same else numbered.get(text)

    while True:
        line = ask("Folders to restrict, by name or number (Enter adds none)")
        pieces = [line] if meant(line) else [piece.strip() for piece in line.split(",")]
        typed = [word for piece in pieces for word in ([piece] if meant(piece) else piece.split())]
        unknown = [text for text in typed if not meant(text)]
        if not unknown:
            return list(dict.fromkeys(filter(None, map(meant, typed))))
        print_text(
            f"{unknown[0]} is not in the list. Give numbers, as in 1, 3.\n"
            "For a path further down, use `threadlore config restrict` before the first run."
        )


def _choose_viewers(setup: Setup, name: str) -> None:
    print_text(
        f"\nWho may see {one_line(name)}?\n"
        "Name channels, and people or groups for their direct messages, as in #payroll, @dana."
    )
    viewers = ask_names(setup, f"{one_line(name)} is seen by (Enter adds nobody)", VIEWER)
    with editing(setup.home) as edits:
        edits.restrict(name, viewers)
    for viewer in viewers:
        for caution in edits.viewer_cautions(viewer):
            print_text(f"note  {caution}")
