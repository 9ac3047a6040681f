"""What every group of environment variables shares: `.env`, addresses and secrets."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr

DOTENV = Path(".env")


def _address(value: str) -> str:
    if not value.startswith(("http://", "https://", "ws://", "wss://")):
        raise ValueError("write a whole address, such as https://example.com")
    return value


Url = Annotated[str, AfterValidator(_address)]


class Variables(BaseModel):
    """A group of environment variables. Each field's docstring describes it in the manual."""

    model_config = ConfigDict(defer_build=True)


def source_of(key: str) -> str:
    """Say where a variable is set, in words that can open an error message."""
    return "The environment" if os.environ.get(key) else str(DOTENV.resolve())


def reveal(secret: SecretStr | None) -> str:
    """Return a secret's value, or an empty string if it is not set."""
    return secret.get_secret_value().strip() if secret else ""
