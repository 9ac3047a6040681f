"""Loads what the operator has chosen, which every command starts from."""

from dataclasses import dataclass
from pathlib import Path

from bot.config.environment import Environment, read_environment
from bot.config.home_location import check_pair, find_folder, home_of, prepare_home
from bot.config.settings import Settings, parse_settings
from bot.config.templates import GUIDELINES, settings_template
from bot.errors import UserError
from core.store.home import Home, write_atomically


@dataclass(frozen=True, slots=True)
class Setup:
    """The shared folder, its home, the environment and the settings."""

    folder: Path
    home: Home
    environment: Environment
    settings: Settings
    saved: bytes | None = None
    """The bytes that the settings were read from, by which a service notices a later edit."""


def load_setup(given: Path | None) -> Setup:
    """Find the folder and its home, and read the environment and the settings.

    It makes the home if this folder has none yet.
    """
    environment = read_environment()
    folder = find_folder(given, environment.threadlore_home)
    home = home_of(folder, environment.threadlore_home)
    check_pair(folder, home)
    try:
        prepare_home(folder, home)
        if not home.settings.exists():
            write_atomically(home.settings, settings_template().encode())
        if not home.guidelines.exists():
            write_atomically(home.guidelines, GUIDELINES.encode())
    except OSError as error:
        raise UserError(
            f"Cannot use {home.root} as the home: {error.strerror}. "
            "Set THREADLORE_HOME to a folder of your own."
        ) from None
    saved = home.settings.read_bytes()
    settings = parse_settings(saved, home.settings, environment)
    return Setup(folder, home, environment, settings, saved)
