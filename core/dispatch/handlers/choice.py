"""A click on one of the choices that a question back offers."""

import time
from dataclasses import replace

from core.chat.events import Choice, Message, derived_id
from core.chat.sending import outbox
from core.dispatch.commands import registry
from core.dispatch.handlers import when_to_reply
from core.dispatch.platform_chat import PlatformChat
from core.memory.history import exchanges


async def on_choice(chat: PlatformChat, choice: Choice) -> None:
    """Put the choice into the inbox, as if whoever clicked had said it under the question back."""
    reply = await outbox.post_of_message(chat.db, choice.platform, choice.channel, choice.message)
    if reply is None or not 0 < choice.number <= len(reply.post.choices):
        return
    exchange = await exchanges.of_message(chat.db, reply.subject)
    if exchange is None:
        return
    said = Message(
        reply.address,
        derived_id(choice.message, f"{choice.person}:{choice.number}"),
        choice.person,
        reply.post.choices[choice.number - 1],
        time.time(),
        mentions_bot=True,
        direct=exchange.is_direct,
        slash=True,
        is_choice=True,
    )
    # The model wrote these words, so they must not run a command in the person's name.
    if registry.parse(said.text).word or when_to_reply.needs_no_reply(said):
        said = replace(said, text=f"I choose “{said.text}”")
    await chat.accept(said)
