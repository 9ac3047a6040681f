"""Tells what people said to each other, which is indexed, from what they put to the bot."""

from dataclasses import replace

from core.chat.channel_history import Transcribed
from core.chat.events import Message
from core.chat.platform import Platform
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sessions import Session
from core.dispatch.access_gate import Gate
from core.dispatch.commands import registry
from core.dispatch.handlers import when_to_reply
from core.dispatch.handlers.message import is_question_for_anyone
from core.library.history.messages import ChannelMessage
from core.store.database import Queries

FIRST_TO_SPEAK = "*"
"""Stands for the asker under a post of the bot, until someone has spoken there."""


def as_stored(said: Transcribed, shown_at: float) -> ChannelMessage:
    """Convert a message for the library. `shown_at` is when the platform showed it so."""
    message = said.message
    return ChannelMessage(
        channel=message.address.channel_id,
        id=message.id,
        thread=message.address.thread,
        author=message.author,
        name=said.name,
        text=said.text,
        sent_at=message.sent_at,
        link=said.link,
        edited_at=said.edited_at,
        checked_at=shown_at,
    )


def as_revised(stored: ChannelMessage, said: Transcribed, shown_at: float) -> ChannelMessage:
    """Return a stored message as the platform shows it now.

    Slack dates an edit a little earlier in its history than in its event, and the library would
    take that for an older version.
    """
    return replace(as_stored(said, shown_at), edited_at=max(stored.edited_at, said.edited_at))


async def is_put_to_bot(
    db: Queries, gate: Gate, platform: Platform, message: Message, session: Session | None
) -> bool:
    """Whether a message is a question or a command for the bot, or follows one up."""
    return (
        message.slash
        or when_to_reply.is_addressed(message, session)
        or await outbox.is_final(db, reply_key(message.key))
        or await is_question_for_anyone(gate, platform, message)
    )


class ThreadReplay:
    """Works out, from a thread's messages in order, the session that each was written in.

    The stored session cannot tell, since it knows only who may follow up now.
    """

    def __init__(self, asker: str | None) -> None:
        self.asker = asker

    def session_at(self, message: Message) -> Session:
        """Return the session as it was before a message, and move on past that message."""
        asker = message.author if self.asker == FIRST_TO_SPEAK else self.asker
        session = Session(message.address, asker=asker)
        if message.from_bot:
            if message.id == message.address.thread:
                self.asker = FIRST_TO_SPEAK
            return session
        addressed = when_to_reply.is_addressed(message, session)
        if addressed and registry.parse(message.text).word == "mute":
            self.asker = None
        else:
            self.asker = when_to_reply.session_after(message, session, addressed).asker
        return session
