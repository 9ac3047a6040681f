"""A post, which is something that the bot says, and the file that it may carry."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from core.access import Scope
from core.chat.events import Sign
from core.chat.rendering.tables import Table

REMARK_ROOM = 200
"""What `Platform.render` leaves free in a message, for a line that is added to it later."""
MOST_ATTACHMENTS = 10


@dataclass(frozen=True, slots=True)
class File:
    """A file that the bot posts, such as a highlighted page or a chart."""

    name: str
    data: bytes
    description: str = ""


@dataclass(frozen=True, slots=True)
class SmallPrint:
    """Rendered text that is shown smaller than the rest."""

    text: str


Piece = str | SmallPrint | Table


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
    """The one person or role to notify. The platform puts the mention before the text."""
    scope: Scope | None = field(default=None, compare=False, repr=False)
    """The scope that it was written for. It is sent only while its place may still see that."""
    quotes: dict[str, tuple[int, ...]] | None = field(default=None, compare=False, repr=False)
    """In a report, the exchanges that each line rests on. A picture counts as one empty line."""
    small_print_at: int = 0
    """Where in `text` the small print begins, such as an answer's sources. 0 if it has none."""
    choices: tuple[str, ...] = ()
    """Labels of buttons that each say their label. The text ends with them as a list."""
    attachments: tuple[File, ...] = ()
    """Up to `MOST_ATTACHMENTS` files that stand under the text. Only a platform that `LaysOut`
    is given them. On another, each follows as the `file` of a further message."""
    pieces: Annotated[tuple[Piece, ...], Field(exclude=True)] = ()
    """In a part from `LaysOut.lay_out`, what the message shows in place of `text`."""
    key: Annotated[str, Field(exclude=True)] = field(default="", compare=False, repr=False)
    """In a part for `Platform.edit`, the key that its message was sent with and must keep."""

    @property
    def files(self) -> tuple[File, ...]:
        return (self.file, *self.attachments) if self.file else self.attachments

    @property
    def is_rich(self) -> bool:
        """Whether this part has a plainer form to fall back on."""
        return bool(self.pieces or self.attachments)
