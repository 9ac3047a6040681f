"""The `Platform` protocol, which is all that the core asks of Slack or Discord, and its errors."""

import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from core.chat.events import Address, Event, Message, Sign, Upload
from core.chat.posts import Post


class PlatformError(Exception):
    """A call to a platform failed. The message is fit to show to a person, and holds no token."""


class Unavailable(PlatformError):
    """The call is worth trying again. A post may or may not have arrived."""


class RateLimited(Unavailable):
    """The platform did nothing, and asks for a pause of `seconds` before the next try."""

    def __init__(self, seconds: float, kind: str = "") -> None:
        super().__init__(f"rate limited for {seconds:g} s")
        self.seconds = seconds
        self.kind = kind
        """Which calls are limited, if that is not all calls of this method in this channel."""


class Refused(PlatformError):
    """The platform refused the call, and trying again will not help."""


class Gone(Refused):
    """The message, thread or channel no longer exists."""


class MissingPermission(Refused):
    """The bot lacks a scope or permission. The message names it, and where to grant it."""


class BadToken(PlatformError):
    """The platform rejects a token. Waiting posts are kept until there is a good one."""

    def __init__(self, problem: str = "", fix: str = "") -> None:
        super().__init__(f"{problem} {fix}".strip())
        self.problem = problem
        """What is wrong, with the name of the setting."""
        self.fix = fix


TRANSIENT_ERRORS = (Unavailable, BadToken, sqlite3.OperationalError)
"""The errors that are no fault of the work at hand, which waits and is tried again."""


@dataclass(frozen=True, slots=True)
class Person:
    """What a platform says about a person, from which their access is decided."""

    id: str
    name: str
    guest: bool = False
    """Whether they are a guest, or a member of another organisation."""
    groups: frozenset[str] = frozenset()
    """Those of the groups asked about that they are in: `slack:S0OPS`, `discord-role:815`."""
    places: frozenset[str] = frozenset()
    """The workspace or servers that they share with the bot."""


@dataclass(frozen=True, slots=True)
class Channel:
    """What a platform says about a channel, from which its audience is decided."""

    place: str | None
    """Its workspace or server. None for a direct conversation on Discord."""
    private: bool = False
    """Not everyone in the place can read it. True for private threads and group messages too."""
    shared: bool = False
    """Whether it is shared with another organisation."""
    private_thread: bool = False
    """The thread has members of its own, so it is an audience apart from its channel."""
    threadless: bool = False
    """No thread can be opened there, as in a voice channel's chat."""
    joined: bool = field(default=True, compare=False)
    """False if the bot can see it, but is no member and cannot post there."""
    name: str = field(default="", compare=False)
    """Without `#`. Empty for a direct conversation."""


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check of the set-up. `fix` is empty when it passed."""

    subject: str
    detail: str
    fix: str = ""


class Advisory(Finding):
    """A finding that is worth knowing but is no failure, since the bot works."""


Accept = Callable[[Event], Awaitable[None]]


class Platform(Protocol):
    """A chat service on which the bot listens and posts.

    Calls fail only with a `PlatformError`, and never resend a post that may have arrived.
    Two abilities are optional: a `clock` that is a `PlatformClock`, and `ReadsByConversation`.
    So is `max_file_bytes`, the largest file that it can post, which is otherwise 10 MB.
    So are `LaysOut`, `ShowsWork` and `KnowsMembers`.
    With `names`, which is a `Names`, `init` and `config` take names in place of ids.
    One that `ShowsDashboards` passes on a `DashboardRequest` when someone opens theirs.
    With `channel_history`, which is a `HistoryReader`, its channels can have `index_history`.
    """

    name: str
    edit_seconds: float
    """The pause between edits of one message that the platform is content with."""

    @property
    def connected(self) -> bool:
        """Whether events are arriving at the moment."""

    async def listen(self, accept: Accept, on_connect: Callable[[], None]) -> None:
        """Pass on people's events until cancelled, and reconnect as needed.

        An event is acknowledged only after `accept` returns, and no network call comes before
        unless one is needed to tell a person from a bot.
        `on_connect` is called whenever events may have been missed, the first connection included.
        Raises `BadToken` or `Refused` when the platform will not have this bot at all.
        """

    async def close(self) -> None:
        """Release the connections.

        The calls below work until then, also after `listen` was cancelled.
        """

    def render(self, markdown: str) -> list[str]:
        """Turn Markdown into the platform's markup, in parts that each fit one message.

        The parts ping nobody, and leave `REMARK_ROOM` free.
        """

    async def send(self, address: Address, post: Post, key: str) -> str:
        """Post one message that carries `key`, opening the thread if need be. Returns its id.

        A file counts only once people can see it. Until then this and `find` raise `Unavailable`.
        """

    async def find(self, address: Address, post: Post, key: str, since: float) -> str | None:
        """Return the id of the message that an interrupted `send` left, if it left one."""

    async def edit(self, address: Address, message: str, post: Post) -> None:
        """Replace the text and buttons of one of the bot's messages, which `find` still finds."""

    async def delete(self, address: Address, message: str) -> None:
        """Delete one of the bot's messages."""

    async def react(self, address: Address, message: str, sign: Sign) -> None:
        """Add a sign's emoji to a message. Adding it again is no error."""

    async def reactors(self, address: Address, message: str) -> list[tuple[str, Sign]]:
        """List the people, other than the bot, whose emoji are on one of the bot's messages."""

    async def history(self, address: Address, before: str, limit: int) -> list[Message]:
        """Return a thread's root and its latest messages before `before`, oldest first."""

    async def missed(self, since: float, known: Sequence[Address], limit: int) -> list[Message]:
        """Return people's messages since a time, oldest first.

        They come from the bot's channels, its direct conversations and their threads. `known` are
        recent sessions, which the platform may not list.
        """

    async def person(self, person: str, groups: Sequence[str] = ()) -> Person:
        """Look up a person, and which of `groups` they are in."""

    async def channel(self, address: Address) -> Channel:
        """Look up who can read what is said at an address."""

    async def direct_address(self, person: str) -> Address:
        """Return the address of the direct conversation with one person."""

    async def readable(self, text: str) -> str:
        """Return a message's text with names in place of ids, and its escapes undone."""

    async def download(self, upload: Upload, max_bytes: int) -> bytes:
        """Fetch an attached file. Raises `Refused` if it is larger than `max_bytes`."""

    async def link(self, address: Address, message: str) -> str:
        """Return the web address of a message."""

    async def check(self, report_channels: Sequence[str]) -> list[Finding]:
        """Try tokens, permissions and channels against the real service, without `listen`."""


@runtime_checkable
class LaysOut(Protocol):
    """A platform with richer messages than text. It shows a post's `choices` and `attachments`."""

    def lay_out(self, markdown: str, small_print: str) -> list[Post]:
        """Do what `render` does, with tables and small print in the platform's own form.

        If `send` or `edit` refuses a part that `is_rich`, the post goes through `render` instead.
        """


@runtime_checkable
class ShowsWork(Protocol):
    """A platform that has an indicator of its own for work in progress."""

    working_seconds: float
    """How soon the indicator must be shown again, before it lapses."""

    async def show_working(self, address: Address) -> bool:
        """Show the indicator. Returns False if that place has none."""

    async def clear_working(self, address: Address) -> None:
        """Take the indicator away."""


@runtime_checkable
class KnowsMembers(Protocol):
    """A platform that can tell who reads a conversation."""

    async def members_among(self, address: Address, names: Sequence[str]) -> list[str]:
        """Return those of these people and groups who can read what is said at an address.

        A group is replaced by its people or, if it stays, can be a post's `ping`.
        """
