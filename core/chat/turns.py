"""The turns that a session is made of."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Turn:
    """One thing that a person or the bot said in a session."""

    role: Literal["user", "assistant", "quoted", "file"]
    """`quoted` is what a message points at, or another bot's post. It has no `name` if it quotes
    this bot. `file` holds the name of a file that was posted, which is read only when needed."""
    text: str
    speaker: str = ""
    name: str = ""
    message: str = ""
    """A person's turn has its `message_key`, and the bot's has its outbox key."""
    said_at: float = 0
    addressed: bool = True
    """False for what people said to each other, which is only context."""
    trace: int | None = None
    """For an answer, the id of its exchange."""
    outdated: bool = False
    """The text that this answer quoted has since changed. Memory sets it; it is not stored."""
    id: int = 0

    @property
    def is_material(self) -> bool:
        """Whether this is something that people point at, and not what one of them said."""
        return self.role in ("quoted", "file")
