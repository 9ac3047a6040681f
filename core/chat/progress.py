"""What can be shown while an answer is being written."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thinking:
    """The next piece of the model's summarised thinking.

    It is unchecked, so only the terminal may show it.
    """

    text: str


@dataclass(frozen=True, slots=True)
class ToolCall:
    """The model has called one of its tools."""

    name: str
    activity: str
    """Made by code from checked values, so safe in a channel: `Reading leave.pdf, page 3`."""
    arguments: str
    """As the model wrote them, so for the terminal only."""


@dataclass(frozen=True, slots=True)
class Checked:
    """All the sentences that have passed their checks so far. It replaces the previous one."""

    text: str


Progress = Thinking | ToolCall | Checked
OnProgress = Callable[[Progress], None]
