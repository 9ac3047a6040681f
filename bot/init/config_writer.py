"""Writes answers into `.env` and `threadlore.toml`, and keeps all else that stands there."""

import re
from collections.abc import Mapping, Sequence

import dotenv
import tomlkit

from bot.config.variables import DOTENV
from core.store.home import Home, write_atomically


def save_secrets(values: Mapping[str, str]) -> None:
    """Write variables into `.env`, which only this user may then read."""
    DOTENV.touch(0o600)
    DOTENV.chmod(0o600)
    for name, value in values.items():
        # Docker's --env-file would take quotes as part of the value.
        is_plain = re.fullmatch(r"[\w.-]+", value)
        dotenv.set_key(DOTENV.resolve(), name, value, "never" if is_plain else "always")


def save_list(home: Home, key: str, values: Sequence[str]) -> None:
    """Set a top-level list in the settings.

    A new key replaces its commented line, since at the end it could fall under a later table.
    """
    text = home.settings.read_text(encoding="utf-8-sig")
    document = tomlkit.parse(text)
    if key in document:
        document[key] = list(values)
        text = document.as_string()
    else:
        line = tomlkit.dumps({key: list(values)})
        in_place = text.replace(f"# {key} = []\n", line, 1)
        text = in_place if key in tomlkit.parse(in_place) else line + text
    write_atomically(home.settings, text.encode())


def save_served(home: Home, place: str) -> None:
    """Add a `[[served]]` entry for a place to the settings."""
    document = tomlkit.parse(home.settings.read_text(encoding="utf-8-sig"))
    document.setdefault("served", tomlkit.aot()).append({"place": place})
    write_atomically(home.settings, document.as_string().encode())


def save_send_files(home: Home, place: str) -> None:
    """Turn `send_files` on for a place, which gets a `[[served]]` entry if it has none."""
    document = tomlkit.parse(home.settings.read_text(encoding="utf-8-sig"))
    entries = document.setdefault("served", tomlkit.aot())
    if all(entry["place"] != place for entry in entries):
        entries.append({"place": place})
    next(entry for entry in entries if entry["place"] == place)["send_files"] = True
    write_atomically(home.settings, document.as_string().encode())
