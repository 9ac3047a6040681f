"""The optional ability of a platform to list the bot's channels and to read what was said there."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from core.chat.events import Address, Message
from core.chat.platform import Channel, Platform

UNKNOWN_AUTHOR = "Someone"

Pause = Callable[[], Awaitable[None]]
"""Waits until one more call may be made."""


@dataclass(frozen=True, slots=True)
class JoinedChannel:
    """A channel that the bot is in. It is never a direct or a group message."""

    address: Address
    name: str
    facts: Channel
    is_forum: bool = False
    """It holds only threads, so nothing can be posted at its top level."""
    is_archived: bool = False
    problem: str = ""
    """Why the bot cannot read its history, if it cannot, with the way to mend that."""


@dataclass(frozen=True, slots=True)
class Transcribed:
    """A message, with all that is needed to cite it."""

    message: Message
    name: str = ""
    text: str = ""
    """With names in place of ids. It is empty for this bot's own posts."""
    link: str = ""
    edited_at: float = 0


@dataclass(frozen=True, slots=True)
class Page:
    """A stretch of one thread, or of the top level of a channel."""

    messages: Sequence[Transcribed] = ()
    """What people and this bot wrote, oldest first. A thread's first page opens with its root."""
    start: float = math.inf
    end: float = math.inf
    """The times between which its stretch lies. A page that only lists threads has none."""
    covers: Callable[[str], bool] = lambda _: False
    """Whether an id lies in its stretch, so that the page would hold that message if it stood.

    Times cannot tell, since two messages can share one.
    """
    threads: Mapping[str, float] = field(default_factory=dict)
    """The threads that it has come across, each with the time of its latest message."""
    cursor: str | None = None
    """Where the next page begins, if there is one. It never expires."""


class HistoryReader(Protocol):
    """Reads the history of channels. A platform that can has one as its `channel_history`.

    Private threads are left out of everything, since each has an audience of its own.
    """

    pause_seconds: float
    """The pause between calls that leaves a good part of the rate limits to questions."""

    async def channels(self) -> list[JoinedChannel]:
        """List all channels that the bot is in, as they are now. A partial list is an error."""

    async def page(self, address: Address, since: float, cursor: str | None, pause: Pause) -> Page:
        """Read one page of what was said since a time, and await `pause` before each call.

        The top level is read from its newest message backwards, and a thread from its root
        onwards. A deleted thread reads as an empty one.
        """

    async def message(self, address: Address, message: str) -> Transcribed | None:
        """Fetch a person's message as it reads now, or return None if it was deleted."""

    async def transcribe(self, message: Message) -> Transcribed | None:
        """Complete a message that has just arrived, or return None if it is to be left out."""


def history_reader_of(platform: Platform) -> HistoryReader | None:
    """Return a platform's reader of channel history, if it has one."""
    reader: HistoryReader | None = getattr(platform, "channel_history", None)
    return reader


def own_words(message: Message) -> str:
    """Return a message's text and its pasted tables.

    What it forwards is left out, since that was said by someone else and to another audience.
    """
    tables = [quoted.text for quoted in message.quoted if quoted.kind == "table"]
    return "\n\n".join([message.text, *tables]).strip()


async def no_pause() -> None:
    """The `Pause` of a call that someone is waiting for."""
