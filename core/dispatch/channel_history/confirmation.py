"""Asks a platform whether the messages that are to be cited still stand."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import structlog

from core.chat.channel_history import HistoryReader, history_reader_of
from core.chat.events import Address
from core.chat.missed_messages import read_each
from core.chat.platform import Platform, PlatformError
from core.chat.platform_ids import platform_of
from core.dispatch.access_gate import Gate
from core.dispatch.channel_history import evidence
from core.library.history.history import History
from core.library.history.messages import ChannelMessage

SECONDS = 8

Confirm = Callable[[str, Sequence[ChannelMessage]], Awaitable[bool]]
"""Confirms messages that are all on the named platform. Returns whether it could."""

log = structlog.get_logger()


async def by_platform(confirm: Confirm, messages: Sequence[ChannelMessage]) -> bool:
    """Have each platform confirm its messages. Returns False if one cannot do so in time."""
    try:
        for name in {platform_of(message.channel) for message in messages}:
            its_own = [message for message in messages if platform_of(message.channel) == name]
            async with asyncio.timeout(SECONDS):
                if not await confirm(name, its_own):
                    return False
    except (PlatformError, TimeoutError) as error:
        log.warning("messages_unconfirmed", cause=type(error).__name__)
        return False
    return True


async def without_listening(
    history: History, gate: Gate, platform: Platform, messages: Sequence[ChannelMessage]
) -> bool:
    """Confirm messages in a process that hears no events, and so has to ask about each.

    Returns False if a channel has other readers by now. Following that is left to the service.
    """
    reader = history_reader_of(platform)
    if reader is None:
        return False
    for channel in {message.channel for message in messages}:
        address = Address(platform.name, channel.partition(":")[2])
        terms = gate.history_terms(address, await platform.channel(address))
        stored = await history.channel(channel)
        if not (terms and stored) or terms.private != stored.private:
            return False
    await read_each(partial(fetch_again, history, reader), messages)
    return True


async def fetch_again(history: History, reader: HistoryReader, stored: ChannelMessage) -> None:
    """Fetch a stored message, and store its edit or its deletion."""
    platform, _, channel = stored.channel.partition(":")
    shown_at = time.time()
    said = await reader.message(Address(platform, channel, stored.thread), stored.id)
    if said is None or said.message.mentions_bot:
        await history.delete(stored.channel, [stored.id], for_good=False)
    else:
        await history.put([evidence.as_revised(stored, said, shown_at)])
