"""Channels and messages for tests of channel history."""

import time
from dataclasses import replace

from core.library.history.messages import ChannelMessage, IndexedChannel

OPS = IndexedChannel("slack:C0OPS", "slack:T0", "ops")
BOARD = IndexedChannel("slack:C0BOARD", "slack:T0", "board", private=True)
GUILD = IndexedChannel("discord:3001", "discord:2001", "guild")
START = int(time.time()) - 10 * 86400


def said(minute, text, channel=OPS, thread=None, name="Bo"):
    """A message whose id is the minute in which it was sent."""
    return ChannelMessage(
        channel=channel.id,
        id=str(minute),
        thread=None if thread is None else str(thread),
        author=f"slack:U0{name.upper()}",
        name=name,
        text=text,
        sent_at=START + 60 * minute,
        link=f"https://chat.example/{channel.name}/{minute}",
    )


def edited(message, text):
    return replace(message, text=text, edited_at=message.edited_at + 1)


async def put(library, *messages):
    await library.history.put(messages)
    await library.history.make_searchable()
