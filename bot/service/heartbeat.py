"""How a running service tells other commands that it is there."""

import os
import time
from dataclasses import asdict, dataclass

from bot.service.locks import is_served
from core.store.database import Queries
from core.store.home import Home
from core.store.state import get_state, set_state


@dataclass(frozen=True, slots=True)
class Heartbeat:
    at: float
    pid: int
    platforms: dict[str, str]
    """Each one's state, such as `connected`."""


async def beat(db: Queries, platforms: dict[str, str]) -> None:
    await set_state(db, "heartbeat", asdict(Heartbeat(time.time(), os.getpid(), platforms)))


async def last_beat(db: Queries, home: Home) -> Heartbeat | None:
    """Read the running service's latest heartbeat, or None if no service runs."""
    stored = await get_state(db, "heartbeat") if is_served(home) else None
    return Heartbeat(**stored) if stored else None
