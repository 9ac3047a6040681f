"""What each post of the bot is for, and the key that makes sure that it is sent only once."""

from dataclasses import dataclass
from enum import StrEnum


class PostKind(StrEnum):
    """What a post is for. Each member says what the subject of such a post is."""

    REPLY = "reply"
    """The one reply to a message. The subject is that message's key."""
    FILE = "file"
    """A file that goes with a reply. The subject is the key of the message that it answers."""
    QUESTION = "asked"
    """A question from `/ask`, which the bot posts to open a thread. The subject is its key."""
    SOURCE = "source"
    """A cited page or quote, shown on request. The subject is the exchange's id."""
    ASK_PERSON = "owner"
    """A call for a person to answer. The subject is the exchange's id."""
    NOTE = "note"
    """A note that is offered for approval. The subject is the note's id."""
    REMOVAL = "removal"
    """The question whether `forget` was meant. The subject is what it would remove, as JSON."""
    CARD = "card"
    """A card that is offered for approval. The subject is the card's id."""
    RETRACTION = "wrong"
    """An answer that a review found wrong, offered for retraction. The subject is its exchange."""
    REPORT = "review"
    """A part of a weekly report. The subject is the time at which its period ends."""
    HIDDEN_DOCUMENTS = "kept"
    """Word that documents wait to be released. The subject is the folder's revision."""
    WATCH = "watch"
    """What has changed in a path that someone watches. The subject is the watch's id."""
    HISTORY = "history"
    """Word that a channel's history is indexed. The subject is the channel."""
    ALERT = "alert"
    """Trouble that needs a person. The subject is the time at which it was noticed."""
    UPGRADE = "upgrade"
    """What an upgrade has changed in cost. The subject is the format that the home had before."""
    REFUSAL = "refused"
    """Why the platform would not take another post. The subject names that post or its channel."""


@dataclass(frozen=True, slots=True)
class PostKey:
    """Names one post. Its text travels with the platform's message, and is never parsed."""

    kind: PostKind
    subject: str | int
    part: str = ""
    """Tells apart the posts about one subject, such as a card's post in each channel."""

    def __str__(self) -> str:
        about = f"{self.kind}:{self.subject}"
        return f"{about}:{self.part}" if self.part else about


def reply_key(question: str) -> PostKey:
    """Return the key of the reply to the message that has the key `question`."""
    return PostKey(PostKind.REPLY, question)
