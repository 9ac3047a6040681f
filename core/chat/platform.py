"""All that the core asks of a chat platform."""

import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from core.chat.events import Address, Event, Message, Sign, Upload
from core.chat.posts import Post


class PlatformError(Exception):
    """The message is fit to show to a person, and holds no token."""


class Unavailable(PlatformError):
    """Worth trying again. A post may or may not have arrived."""


class RateLimited(Unavailable):
    """Nothing was done."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:g} s")
        self.seconds = seconds


class Refused(PlatformError):
    """Trying again will not help."""


class Gone(Refused):
    """The message, thread or channel no longer exists."""


class MissingPermission(Refused):
    """The message names the scope or permission, and where to grant it."""


class BadToken(PlatformError):
    """The message names the setting and the fix. What is owed waits for a good token."""


TRANSIENT_ERRORS = (Unavailable, BadToken, sqlite3.OperationalError)
"""What is no fault of the work at hand, which waits and is tried again."""


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    guest: bool = False
    """A guest, or a member of another organisation."""
    groups: frozenset[str] = frozenset()
    """Those of the groups asked about that they are in: `slack:S0OPS`, `discord-role:815`."""
    places: frozenset[str] = frozenset()
    """The workspace or servers that they share with the bot."""


@dataclass(frozen=True, slots=True)
class Channel:
    place: str | None
    """Its workspace or server. None for a direct conversation on Discord."""
    private: bool = False
    """Not everyone in the place can read it. True for private threads and group messages too."""
    shared: bool = False
    """With another organisation."""
    private_thread: bool = False
    """The thread has members of its own, so it is an audience apart from its channel."""
    threadless: bool = False
    """No thread can be opened there, as in a voice channel's chat."""


@dataclass(frozen=True, slots=True)
class Finding:
    """One check of the set-up. `fix` is empty when it passed."""

    subject: str
    detail: str
    fix: str = ""


Accept = Callable[[Event], Awaitable[None]]


class Platform(Protocol):
    """Calls fail only with a `PlatformError`, and never resend a post that may have arrived."""

    name: str
    edit_seconds: float
    """The pause between edits of one message that the platform is content with."""

    @property
    def connected(self) -> bool: ...

    async def listen(self, accept: Accept, on_connect: Callable[[], None]) -> None:
        """Hand over people's events until cancelled, and reconnect as needed.

        An event is acknowledged only after `accept` returns, and no network call comes before.
        `on_connect` is called whenever events may have been missed, the first connection included.
        Raises `BadToken` or `Refused` when the platform will not have this bot at all.
        """

    async def close(self) -> None:
        """The calls below work until this one, also after `listen` was cancelled."""

    def render(self, markdown: str) -> list[str]:
        """The platform's own markup, in parts that ping nobody and leave `REMARK_ROOM` free."""

    async def send(self, address: Address, post: Post, key: str) -> str:
        """Post one message that carries `key`, opening the thread if need be. Returns its id."""

    async def find(self, address: Address, post: Post, key: str, since: float) -> str | None:
        """The id of the message that an interrupted `send` left, if it left one."""

    async def edit(self, address: Address, message: str, post: Post) -> None: ...

    async def delete(self, address: Address, message: str) -> None: ...

    async def react(self, address: Address, message: str, sign: Sign) -> None: ...

    async def reactors(self, address: Address, message: str) -> list[tuple[str, Sign]]:
        """The people whose emoji stand on one of the bot's messages, the bot left out."""

    async def history(self, address: Address, before: str, limit: int) -> list[Message]:
        """The latest of what was said in a thread before a message, oldest first, with its root."""

    async def missed(self, since: float, known: Sequence[Address], limit: int) -> list[Message]:
        """People's messages since a time, oldest first: in the bot's channels, its direct
        conversations and their threads. `known` are recent sessions, which may not be listed."""

    async def person(self, person: str, groups: Sequence[str] = ()) -> Person: ...

    async def channel(self, address: Address) -> Channel: ...

    async def direct_address(self, person: str) -> Address:
        """Where to write to one person."""

    async def readable(self, text: str) -> str:
        """A message's text with names in place of ids, and the platform's escapes undone."""

    async def download(self, upload: Upload, max_bytes: int) -> bytes: ...

    async def link(self, address: Address, message: str) -> str: ...

    async def check(self, report_channels: Sequence[str]) -> list[Finding]:
        """Try tokens, permissions and channels against the real service, without `listen`."""
