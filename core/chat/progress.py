"""What can be shown while an answer is being written."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thinking:
    """The next piece of the model's summarised thinking. Unchecked, so for the terminal only."""

    text: str


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    activity: str
    """Made by code from checked values, so safe in a channel: `Reading leave.pdf, page 3`."""
    arguments: str
    """As the model wrote them, so for the terminal only."""


@dataclass(frozen=True, slots=True)
class Checked:
    """All the sentences that have passed their checks so far. Replaces the previous one."""

    text: str


Progress = Thinking | ToolCall | Checked
OnProgress = Callable[[Progress], None]
