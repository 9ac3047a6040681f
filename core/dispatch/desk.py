"""The parts of an opened Threadlore, as `open_desk` yields them."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from core.agent.agent import Agent
from core.chat.platform import Platform
from core.dispatch.access_gate import Gate
from core.dispatch.options import ChatOptions
from core.library.library import Library
from core.llm.claude import Claude
from core.memory.answers import Answer
from core.memory.memory import Memory
from core.store.database import Database
from core.store.home import Home


@dataclass(frozen=True, slots=True)
class Desk:
    """Holds every part that works on one folder.

    Only code that puts these parts together takes a desk. Other functions take the parts.
    """

    db: Database
    home: Home
    library: Library
    claude: Claude
    agent: Agent
    memory: Memory
    gate: Gate
    options: ChatOptions
    platforms: Mapping[str, Platform] = field(default_factory=dict)
    on_answer: list[Callable[[Answer], None]] = field(default_factory=list)
    """Each of these is called with every answer that is stored."""
    is_ready: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the service has synced the folder, so that no answer comes from a stale index."""

    @property
    def is_starting(self) -> bool:
        """Whether it serves a platform, and has yet to sync the folder."""
        return bool(self.platforms) and not self.is_ready.is_set()
