"""What is saved in `threadlore.toml` but not in force, as the running service has noted it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from core.store.database import Queries
from core.store.state import get_state, set_state

STATE = "settings.pending"


@dataclass(frozen=True, slots=True)
class PendingSettings:
    """How the saved settings differ from those that the service runs on."""

    need_restart: list[str] = field(default_factory=list)
    """The keys, such as `search.embedding_model`, whose saved values apply at the next start."""
    problem: str | None = None
    """Why the file was not taken. It can name a restricted path, so it is for the operator."""


async def load(db: Queries) -> PendingSettings:
    return PendingSettings(**await get_state(db, STATE, {}))


async def store(db: Queries, pending: PendingSettings) -> None:
    await set_state(db, STATE, asdict(pending))


def lines(facts: Mapping[str, Any]) -> Iterator[str]:
    """Write the fields of `PendingSettings` as `status` shows them."""
    if facts["problem"]:
        yield f"Settings: the last good ones hold, since the file was refused: {facts['problem']}"
    if facts["need_restart"]:
        yield f"Saved settings that need a restart: {', '.join(facts['need_restart'])}"
