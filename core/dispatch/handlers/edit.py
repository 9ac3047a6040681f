"""Follows a message that its author has edited."""

import time

from core.chat import sessions
from core.chat.events import Edit
from core.dispatch.desk import Desk
from core.dispatch.handlers.message import on_message
from core.dispatch.platform_chat import PlatformChat

LATE_MENTION_SECONDS = 3600
"""For this long, editing a mention of the bot into a message makes it a question."""


async def on_edit(desk: Desk, chat: PlatformChat, event_key: str, edit: Edit) -> None:
    """Update the stored turn, and answer the message if it has only now become a question."""
    message = edit.message
    if await sessions.holds(desk.db, message.key):
        await sessions.rewrite(desk.db, message.key, await chat.platform.readable(message.text))
    if message.mentions_bot and time.time() - message.sent_at < LATE_MENTION_SECONDS:
        await on_message(desk, chat, event_key, message)
