"""Writes answers into `.env` and `threadlore.toml`, and keeps all else that stands there."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import dotenv

from bot.access.edits import AccessEdits
from bot.config.settings_file import SettingsFile, set_list
from bot.config.variables import DOTENV
from core.chat.names import Kind, Named
from core.store.home import Home


def save_secrets(values: Mapping[str, str]) -> None:
    """Write variables into `.env`, which only this user may then read."""
    DOTENV.touch(0o600)
    DOTENV.chmod(0o600)
    for name, value in values.items():
        # Docker's --env-file would take quotes as part of the value.
        is_plain = re.fullmatch(r"[\w.-]+", value)
        dotenv.set_key(DOTENV.resolve(), name, value, "never" if is_plain else "always")


def save_list(
    home: Home, key: str, values: Sequence[str], names: Mapping[str, str] | None = None
) -> None:
    """Set a top-level list of ids, with their `names` as comments."""
    file = SettingsFile(home)
    set_list(file.top(key), key, values, names)
    file.save()


def save_served(home: Home, place: str, name: str = "") -> None:
    """Add a `[[served]]` entry for a place to the settings."""
    with editing(home) as edits:
        edits.serve(Named(place, Kind.WORKSPACE, name))


def save_send_files(home: Home, place: str, name: str = "") -> None:
    """Turn `send_files` on for a place, which gets a `[[served]]` entry if it has none."""
    with editing(home) as edits:
        edits.serve(Named(place, Kind.WORKSPACE, name))["send_files"] = True


@contextmanager
def editing(home: Home) -> Iterator[AccessEdits]:
    """Yield the settings as they are now, and save them after the block."""
    edits = AccessEdits(SettingsFile(home), {})
    yield edits
    edits.file.save()
