"""What the adapter needs from the program. This module does not load the SDK."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from pydantic import BaseModel

from core.chat.progress import OnProgress


class CallRefused(Exception):
    """A call was not carried out. The client is shown the message."""


@dataclass(frozen=True, slots=True)
class ToolOutput:
    """What a call gives: text for the client's model, and any files by name."""

    text: str
    files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Offer:
    """What every client is told of the server."""

    instructions: str
    tools: Mapping[str, type[BaseModel]]
    """By name. A class's docstring describes the tool, and its fields are the arguments."""


class Toolbox(Protocol):
    """Carries out one client's calls."""

    async def call(self, tool: BaseModel, on_progress: OnProgress) -> ToolOutput:
        """Run one of the offered tools, whose arguments are valid. Raises `CallRefused`."""


Authenticate = Callable[[str], Toolbox | None]
"""Gives the toolbox of the client that holds a token, or None if the token is not valid."""
