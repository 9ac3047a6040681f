"""The data types of channel history, and the paths of its documents."""

import sqlite3
from dataclasses import dataclass

from core.access import history_path


@dataclass(frozen=True, slots=True)
class IndexedChannel:
    """A channel whose history is indexed."""

    id: str
    """With its platform: `slack:C0HR`."""
    place: str
    """Its workspace or server."""
    name: str
    """Without the `#`."""
    private: bool = False
    """Whether its history is for this channel alone."""

    @property
    def path(self) -> str:
        """The path that its documents lie under."""
        return history_path(self.place, self.id, private=self.private)

    @property
    def title(self) -> str:
        return f"#{one_line(self.name)}"


@dataclass(frozen=True, slots=True)
class ChannelMessage:
    """Something that a person said in an indexed channel."""

    channel: str
    """With its platform: `slack:C0HR`."""
    id: str
    thread: str | None
    """For a reply, the id of its thread's root. At the top level, None or its own id."""
    author: str
    name: str
    text: str
    """As people read it, with names in place of ids."""
    sent_at: float
    link: str = ""
    edited_at: float = 0
    checked_at: float = 0
    """When the platform last showed it. A message that is put without this counts as just seen."""

    @property
    def key(self) -> str:
        """Names it across all platforms, as the key of a chat's message does."""
        return f"{self.channel}:{self.id}"


def one_line(name: str) -> str:
    return " ".join(name.split())


def as_channel(row: sqlite3.Row) -> IndexedChannel:
    """Converts a row of the table `history_channels`."""
    return IndexedChannel(row["id"], row["place"], row["name"], bool(row["private"]))


def as_message(row: sqlite3.Row) -> ChannelMessage:
    """Converts a row of the table `history_messages`."""
    return ChannelMessage(
        channel=row["channel"],
        id=row["id"],
        thread=None if row["thread"] in ("", row["id"]) else row["thread"],
        author=row["author"],
        name=row["name"],
        text=row["text"],
        sent_at=row["sent_at"],
        link=row["link"],
        edited_at=row["edited_at"],
        checked_at=row["checked_at"],
    )
