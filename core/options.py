"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Refuses unknown keys. A field's docstring describes it in `threadlore.toml` and the docs."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
