"""Reads keys, tokens and addresses from the environment and from `.env` in this directory."""

import difflib
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.config.claude_variables import CLIENT_ARGUMENTS, ClaudeVariables
from bot.config.variables import DOTENV, Url, source_of
from bot.errors import UserError
from bot.platforms import PlatformVariables


# Fields are listed from the last base to the first, so the Claude key leads in the manual.
class Environment(PlatformVariables, ClaudeVariables, BaseSettings):
    """Every environment variable that Threadlore reads."""

    model_config = SettingsConfigDict(
        env_file=DOTENV,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    threadlore_home: Path | None = None
    """Where the state lives, in place of a folder in the user's data directory."""
    threadlore_query_model: str | None = None
    """Wins over `query_model`."""
    threadlore_index_model: str | None = None
    """Wins over `index_model`."""
    ocr_enabled: bool | None = None
    """Wins over `ocr.enabled`."""
    ocr_server_url: Url | None = None
    """Wins over `ocr.server_url`."""

    @property
    def secrets(self) -> list[str]:
        """The values of the keys and tokens that are set, which logs must leave out."""
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


def read_environment() -> Environment:
    """Read the variables, and raise a `UserError` that names any mistake but not its value."""
    try:
        _check_dotenv()
        return Environment()
    except UnicodeDecodeError:
        raise UserError(f"{DOTENV.resolve()} is not UTF-8. Save it as UTF-8.") from None
    except ValidationError as error:
        first = error.errors()[0]
        key, fix = str(first["loc"][0]).upper(), first["msg"].removeprefix("Value error, ")
        raise UserError(f"{source_of(key)}: {key}: {fix}.") from None


def _check_dotenv() -> None:
    """Refuse a malformed line or a misspelt key in `.env`.

    Other programs may keep their keys there too, so only a near miss of ours is a mistake.
    """
    if not DOTENV.is_file():
        return
    known = [name.upper() for name in Environment.model_fields]
    # The clouds' own tools have many similar names.
    ours = set(known) - {name.upper() for names in CLIENT_ARGUMENTS.values() for name in names}
    with DOTENV.open(encoding="utf-8-sig") as stream:
        for binding in parse_stream(stream):
            where = f"{DOTENV.resolve()}, line {binding.original.line}"
            key = (binding.key or "").upper()
            if binding.error or (key and binding.value is None):
                raise UserError(f"{where}: write KEY=value, and close any quotes.")
            cutoff = 0.5 if key.startswith("THREADLORE") else 0.9
            meant = difflib.get_close_matches(key, ours, 1, cutoff)
            if meant and key not in known:
                raise UserError(f"{where}: {key} is not a setting. Did you mean {meant[0]}?")
