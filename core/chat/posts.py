"""A post, which is something that the bot says, and the file that it may carry."""

from dataclasses import dataclass, field

from core.access import Scope
from core.chat.events import Sign

REMARK_ROOM = 200
"""What `Platform.render` leaves free in a message, for a line that is added to it later."""


@dataclass(frozen=True, slots=True)
class File:
    """A file that the bot posts, such as a highlighted page or a chart."""

    name: str
    data: bytes
    description: str = ""


@dataclass(frozen=True, slots=True)
class Post:
    """Something that the bot says: text, with any buttons, emoji or file."""

    text: str
    """Markdown in the outbox, and one part of `Platform.render` when it reaches a platform.
    Beside a `file` it is that file's comment, and may be empty."""
    buttons: tuple[Sign, ...] = ()
    reactions: tuple[Sign, ...] = ()
    """Emoji to add, ready to click. The outbox adds them with `Platform.react`."""
    file: File | None = None
    ping: str | None = None
    """The one person to notify. The platform puts the mention before the text."""
    scope: Scope | None = field(default=None, compare=False, repr=False)
    """The scope that it was written for. It is sent only while its place may still see that."""
    quotes: dict[str, tuple[int, ...]] | None = field(default=None, compare=False, repr=False)
    """In a report, the exchanges that each line rests on. A picture counts as one empty line."""
