"""Reads back a Slack conversation: earlier messages, and a post that may have arrived."""

import contextlib
import re
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from adapters.slack.api import NAME, Identity, Json, SlackClient, pages, timestamp
from adapters.slack.incoming import incoming_events
from adapters.slack.outgoing import message_payloads
from core.chat.events import Address, Message
from core.chat.platform import Gone

# A margin, since a clock may have been set since a time was noted.
SKEW_SECONDS = 300
TS = re.compile(r"\d+\.\d+")


async def read(api: SlackClient, address: Address, **arguments: Any) -> AsyncIterator[Json]:
    """Yield a thread from its root onwards, or the top level from the newest message backwards.

    Given `oldest` without `latest`, Slack starts the top level's pages from the oldest instead.
    """
    method: Any = api.web.conversations_history
    if address.thread:
        method, arguments["ts"] = api.web.conversations_replies, address.thread
    async for page in pages(method, "messages", channel=address.channel, **arguments):
        for raw in page:
            yield raw


async def find(api: SlackClient, address: Address, key: str, since: float) -> str | None:
    """Return the id of the bot's message that carries `key`, if one was posted since a time."""
    me = await api.identity()
    oldest = timestamp(api.clock.earliest(since) - SKEW_SECONDS)
    try:
        async for raw in read(api, address, oldest=oldest, include_all_metadata=True):
            if me.wrote(raw) and message_payloads.carries(raw, key):
                return str(raw["ts"])
    except Gone:
        if not address.thread:
            raise
        # A reply to a deleted message can land at the top level.
        return await find(api, Address(NAME, address.channel), key, since)
    return None


async def before(api: SlackClient, address: Address, message: str, limit: int) -> list[Message]:
    """Return a thread's root and its latest messages before `message`, oldest first."""
    if limit <= 0 or message == address.thread:
        return []
    # The id of an `/ask` is no timestamp, so it sets no bound.
    latest = message if TS.fullmatch(message) else None
    said = _said(api, address, await api.identity(), latest)
    if not address.thread:
        newest: list[Message] = []
        async with contextlib.aclosing(said):
            async for found in said:
                newest.append(found)
                if len(newest) == limit:
                    break
        return newest[::-1]
    root: list[Message] = []
    replies: deque[Message] = deque(maxlen=limit)
    async for found in said:
        if found.id == address.thread:
            root = [found]  # Slack repeats it on each page.
        else:
            replies.append(found)
    if len(root) + len(replies) > limit:
        replies.popleft()
    return root + list(replies)


async def _said(
    api: SlackClient, address: Address, me: Identity, latest: str | None
) -> AsyncGenerator[Message, None]:
    """Yield what people and this bot wrote before `latest`, and the root whoever wrote it."""
    async for raw in read(api, address, latest=latest):
        if latest and float(raw["ts"]) >= float(latest):
            continue
        if me.wrote(raw) and raw.get("subtype") in {*incoming_events.SPOKEN, "bot_message"}:
            yield incoming_events.message(raw, address.channel, me)
        elif found := incoming_events.spoken(await api.as_written(raw), address.channel, me):
            yield found
        elif raw["ts"] == address.thread and raw.get("bot_id"):
            yield incoming_events.app_post(raw, address.channel, me)
