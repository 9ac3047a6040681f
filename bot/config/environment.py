"""Keys, tokens and addresses: from the environment, and from `.env` in the current directory."""

import difflib
import os
from pathlib import Path
from typing import Annotated

from dotenv.parser import parse_stream
from pydantic import AfterValidator, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.errors import UserError

DOTENV = Path(".env")


def _address(value: str) -> str:
    if not value.startswith(("http://", "https://", "ws://", "wss://")):
        raise ValueError("write a whole address, such as https://example.com")
    return value


Url = Annotated[str, AfterValidator(_address)]


class Environment(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=DOTENV,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    anthropic_api_key: SecretStr | None = None
    """Without it, the bot replies with the best passages."""
    anthropic_base_url: Url | None = None
    """Another address for the Claude API."""
    slack_bot_token: SecretStr | None = None
    """The Slack app's bot token, `xoxb-…`."""
    slack_app_token: SecretStr | None = None
    """The Slack app's app-level token, `xapp-…`."""
    slack_api_url: Url | None = None
    """Another address for Slack's Web API."""
    discord_token: SecretStr | None = None
    """The Discord bot's token."""
    discord_api_url: Url | None = None
    """Another address for Discord's REST API."""
    discord_gateway_url: Url | None = None
    """Another address for Discord's gateway."""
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
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


def read_environment() -> Environment:
    try:
        _check_dotenv()
        return Environment()
    except UnicodeDecodeError:
        raise UserError(f"{DOTENV.resolve()} is not UTF-8. Save it as UTF-8.") from None
    except ValidationError as error:
        first = error.errors()[0]
        key, fix = str(first["loc"][0]).upper(), first["msg"].removeprefix("Value error, ")
        raise UserError(f"{source_of(key)}: {key}: {fix}.") from None


def source_of(key: str) -> str:
    return "The environment" if os.environ.get(key) else str(DOTENV.resolve())


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""


def _check_dotenv() -> None:
    """Other programs may keep their keys there too, so only a near miss of ours is a mistake."""
    if not DOTENV.is_file():
        return
    known = [name.upper() for name in Environment.model_fields]
    with DOTENV.open(encoding="utf-8-sig") as stream:
        for binding in parse_stream(stream):
            where = f"{DOTENV.resolve()}, line {binding.original.line}"
            key = (binding.key or "").upper()
            if binding.error or (key and binding.value is None):
                raise UserError(f"{where}: write KEY=value, and close any quotes.")
            cutoff = 0.5 if key.startswith("THREADLORE") else 0.9
            if key not in known and (meant := difflib.get_close_matches(key, known, 1, cutoff)):
                raise UserError(f"{where}: {key} is not a setting. Did you mean {meant[0]}?")
