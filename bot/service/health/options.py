"""The settings under `[health]`."""

from pydantic import Field, NonNegativeFloat

from core.options import Options


class HealthOptions(Options):
    enabled: bool = True
    """Serve /healthz and /metrics on 127.0.0.1."""
    port: int = Field(default=9753, ge=0, le=65535)
    """If it is taken, or 0, any free port is used. health.url in the home has the address."""
    grace_seconds: NonNegativeFloat = 300
    """How long a platform may be down, the folder missing or a question waiting, before that counts
    as a problem."""
