"""What happens on a platform, in words that every platform shares.

People and places carry their platform, as in the settings: `slack:U0LEAD`, `discord:2001`.
Channel, thread and message ids are the platform's own.
"""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


@dataclass(frozen=True, slots=True)
class Address:
    """Where a conversation is held."""

    platform: str
    channel: str
    """For a thread or a forum post, the channel that holds it."""
    thread: str | None = None
    """The id of the thread's first message, whether or not anyone has replied yet.
    None for the top level of a channel or of a direct conversation."""

    @property
    def channel_id(self) -> str:
        """The channel with its platform, as in the settings: `slack:C0HR`."""
        return f"{self.platform}:{self.channel}"

    @property
    def session(self) -> str:
        """The id of the session that is held at this address."""
        return f"{self.channel_id}:{self.thread}" if self.thread else self.channel_id


@dataclass(frozen=True, slots=True)
class Upload:
    """A file attached to a message, not yet downloaded."""

    id: str
    name: str
    size: int
    url: str


@dataclass(frozen=True, slots=True)
class Quoted:
    """What a message points at. It is data for the model, and never a question or a command."""

    kind: Literal["forward", "table", "reply"]
    text: str
    """Ids are still raw, as in `Message.text`."""
    author: str = ""
    """The name of whoever wrote it, if the platform tells."""
    from_bot: bool = False
    """Whether this bot wrote it."""
    uploads: tuple[Upload, ...] = ()
    original: str = ""
    """The id of the quoted message, if that is in the same channel and the quote goes with it."""


@dataclass(frozen=True, slots=True)
class Message:
    """Something that a person said.

    At the top level of a channel, `address.thread` is the message's own id: the reply opens that
    thread. At the top level of a direct conversation it is None.
    """

    address: Address
    id: str
    author: str
    text: str
    """Without the mention of the bot. Other ids are still raw: see `Platform.readable`."""
    sent_at: float
    mentions_bot: bool = False
    mentions_others: bool = False
    direct: bool = False
    uploads: tuple[Upload, ...] = ()
    slash: bool = False
    """Whether it came from `/ask`, a choice or a menu. The channel then holds no message, so `id`
    is the invocation's or a `derived_id`. For `/ask`, `address.thread` is set only in a thread."""
    outside: bool = False
    """The event itself says that the channel is shared or the author is external."""
    from_bot: bool = False
    """Whether this bot wrote it. Only `Platform.history` returns such messages."""
    kind: Literal["message"] = "message"
    quoted: tuple[Quoted, ...] = ()
    app: str = ""
    """The name of the other bot or workflow that wrote it. Only `Platform.history` returns such a
    message, and only as a thread's root."""
    is_choice: bool = False
    """Whether it is a press on a choice, which replies to a question back."""

    @property
    def all_uploads(self) -> tuple[Upload, ...]:
        """Its own files, and those of what it quotes."""
        return (*self.uploads, *(upload for quoted in self.quoted for upload in quoted.uploads))

    @property
    def key(self) -> str:
        return self.key_of("")

    def key_of(self, original: str) -> str:
        """Return the key of a message that this one quotes, or its own key if there is no id."""
        return message_key(self.address.platform, self.address.channel, original or self.id)

    def original_of(self, upload: Upload) -> str:
        """Return the `original` of the quote that a file comes from, if there is one."""
        return next((quoted.original for quoted in self.quoted if upload in quoted.uploads), "")


@dataclass(frozen=True, slots=True)
class Edit:
    """A person changed one of their messages."""

    message: Message
    """The message as it reads after the change."""
    edited_at: float
    kind: Literal["edit"] = "edit"


@dataclass(frozen=True, slots=True)
class Deletion:
    """A message was deleted."""

    platform: str
    channel: str
    message: str
    kind: Literal["deletion"] = "deletion"


@dataclass(frozen=True, slots=True)
class ChannelChange:
    """A channel was joined, left, renamed, deleted or given other readers, or lost a thread.

    It does not say which, because the platform is asked how the channel stands now.
    """

    platform: str
    place: str
    channel: str = ""
    """Empty if any channel of the place may have changed, as when a role did."""
    deleted_thread: str = ""
    with_root: bool = False
    """Whether the thread's first message went with it, as in a forum."""
    kind: Literal["channel_change"] = "channel_change"


class Sign(StrEnum):
    """What an emoji or a button means."""

    UP = "up"
    DOWN = "down"
    APPROVE = "approve"
    REJECT = "reject"
    SOURCE = "source"
    ASK_PERSON = "ask_person"
    AFRESH = "afresh"


@dataclass(frozen=True, slots=True)
class Reaction:
    """A person's emoji or button click on a message."""

    id: str
    """The same when the platform delivers this event again, and otherwise unique."""
    platform: str
    channel: str
    message: str
    person: str
    sign: Sign
    added: bool = True
    clicked: bool = False
    kind: Literal["reaction"] = "reaction"


@dataclass(frozen=True, slots=True)
class DashboardRequest:
    """A person opened their dashboard, or clicked a button on it."""

    id: str
    """The same when the platform delivers this event again, and otherwise unique."""
    platform: str
    person: str
    button: str = ""
    """The id of the button, if one was clicked."""
    kind: Literal["dashboard"] = "dashboard"


@dataclass(frozen=True, slots=True)
class Choice:
    """A person clicked one of the choices under a question back."""

    platform: str
    channel: str
    message: str
    person: str
    number: int
    """Counted from 1."""
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True, slots=True)
class Referral:
    """A person put a message to the bot from that message's menu."""

    message: Message
    """As if they had forwarded it with `/ask`, in its own thread. It is `direct` if the adapter
    knows that the answer must not go there."""
    kind: Literal["referral"] = "referral"


Event = Choice | Referral | Message | Edit | Deletion | Reaction | ChannelChange | DashboardRequest


def message_key(platform: str, channel: str, message: str) -> str:
    """Name one message across all platforms. Slack's ids are unique only within a channel."""
    return f"{platform}:{channel}:{message}"


def channel_of(key: str) -> str:
    """Return the channel, with its platform, of the message that a key names."""
    return ":".join(key.split(":", 2)[:-1])


def derived_id(message: str, click: str) -> str:
    """Name a question that came from a click on a message, and has no message of its own."""
    return f"{message}~{hashlib.sha256(click.encode()).hexdigest()[:16]}"


def platform_id(message: str) -> str:
    """Return a message's own id or, given a `derived_id`, that of the message it came from."""
    return message.partition("~")[0]
