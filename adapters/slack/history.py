"""Reading back what stands in a conversation."""

import contextlib
import re
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from adapters.slack import inbound, outbound
from adapters.slack.api import NAME, Api, Identity, Json, pages, timestamp
from core.chat.events import Address, Message
from core.chat.platform import Gone

# How far our clock may be ahead of Slack's.
SKEW_SECONDS = 300
TS = re.compile(r"\d+\.\d+")


async def read(api: Api, address: Address, **arguments: Any) -> AsyncIterator[Json]:
    """A thread from its root onwards, or the top level from the newest message backwards."""
    method: Any = api.web.conversations_history
    if address.thread:
        method, arguments["ts"] = api.web.conversations_replies, address.thread
    async for page in pages(method, "messages", channel=address.channel, **arguments):
        for raw in page:
            yield raw


async def find(api: Api, address: Address, key: str, since: float) -> str | None:
    me = await api.identity()
    oldest = timestamp(since - SKEW_SECONDS)
    try:
        async for raw in read(api, address, oldest=oldest, include_all_metadata=True):
            if me.wrote(raw) and outbound.carries(raw, key):
                return str(raw["ts"])
    except Gone:
        if not address.thread:
            raise
        # A reply to a deleted message can land at the top level.
        return await find(api, Address(NAME, address.channel), key, since)
    return None


async def before(api: Api, address: Address, message: str, limit: int) -> list[Message]:
    if limit <= 0 or message == address.thread:
        return []
    said = _said(api, address, await api.identity(), message if TS.fullmatch(message) else None)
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
    return root + list(replies)[max(len(root) + len(replies) - limit, 0) :]


async def _said(
    api: Api, address: Address, me: Identity, latest: str | None
) -> AsyncGenerator[Message, None]:
    """What people and this bot wrote."""
    async for raw in read(api, address, latest=latest):
        if latest and float(raw["ts"]) >= float(latest):
            continue
        if me.wrote(raw) and raw.get("subtype") in {*inbound.SPOKEN, "bot_message"}:
            yield inbound.message(raw, address.channel, me)
        elif found := inbound.spoken(raw, address.channel, me):
            yield found
