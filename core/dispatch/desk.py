"""All that is at hand when a question or command is dealt with, in any kind of conversation."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pydantic import Field, NonNegativeFloat, PositiveInt

from core.agent.agent import Agent
from core.chat.events import Address
from core.chat.platform import Platform
from core.dispatch.access_gate import Asker, Gate
from core.library.library import Library
from core.llm.claude import Claude
from core.memory.answers import Answer
from core.memory.memory import Basis, Memory
from core.options import Options
from core.store.database import Database
from core.store.home import Home


class ChatOptions(Options):
    base_url: str = Field(default="", pattern=r"^(https?://\S+)?$")
    """The web address of the shared folder. With it, sources become links."""
    answers_at_once: PositiveInt = 100
    """Further questions are told that they are queued."""
    catch_up_hours: NonNegativeFloat = Field(default=24, le=144)
    """How far back the bot looks for questions that were asked while it was away."""
    retention_days: PositiveInt = 90
    """Transcripts, traces and attachments are deleted after this long."""
    max_attachment_mb: PositiveInt = 50
    """Larger attachments are not downloaded."""


@dataclass(frozen=True, slots=True)
class Desk:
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
    is_ready: asyncio.Event = field(default_factory=asyncio.Event)
    """The service has caught up with the folder, so that no answer comes from a stale index."""


@dataclass(frozen=True, slots=True)
class Request:
    """Something said to the bot. After a crash it comes again, under the same key."""

    key: str
    text: str
    asker: Asker
    address: Address


@dataclass(frozen=True, slots=True)
class Answered:
    question: str
    answer: Answer
    basis: Basis = field(default_factory=Basis)


Response = Answered | str
"""A command's reply is Markdown, and leaves no trace."""
