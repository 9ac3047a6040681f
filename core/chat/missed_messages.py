"""The bounds and the patience of a search for missed messages, on any platform."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

import structlog

from core.chat.events import Address, Message
from core.chat.platform import Gone, RateLimited, Refused, Unavailable

log = structlog.get_logger()
T = TypeVar("T")

MOST_SECONDS = 180
MOST_MESSAGES = 1000
"""Read from one channel or thread."""
MOST_UNLISTED = 200
"""Known threads that are read although no listing shows news in them."""
AT_ONCE = 4
TRIES = 3
PAUSE = 0.2

Keep = Callable[[Message], None]


async def collect(
    search: Callable[[Keep], Awaitable[None]], known: Sequence[Address], limit: int
) -> list[Message]:
    """What `search` finds in the time allowed, oldest first."""
    found: dict[str, Message] = {}
    try:
        async with asyncio.timeout(MOST_SECONDS):
            await search(lambda message: found.update({message.key: message}))
    except TimeoutError:
        log.warning("catch_up.cut_short", found=len(found))
    # Those meant for the bot go first, so that chatter crowds out no question.
    ours = {*known, *(message.address for message in found.values() if message.mentions_bot)}
    in_order = sorted(found.values(), key=lambda message: (message.sent_at, message.id))
    ranked = sorted(in_order, key=lambda message: message.direct or message.address in ours)
    chosen = {message.key for message in ranked[::-1][:limit]}
    return [message for message in in_order if message.key in chosen]


async def each(read: Callable[[T], Awaitable[object]], places: Iterable[T]) -> None:
    """A few at a time. An outage is raised: it must not look as if nothing was said."""
    waiting = iter(places)

    async def work() -> None:
        for place in waiting:
            await read(place)

    for failure in await asyncio.gather(*(work() for _ in range(AT_ONCE)), return_exceptions=True):
        if failure:
            raise failure


async def patiently(read: Callable[[], Awaitable[T]]) -> T | None:
    """None for what the bot may not read. Reading is safe to repeat, unlike posting."""
    failures = 0
    while True:
        try:
            return await read()
        except RateLimited as error:
            await asyncio.sleep(error.seconds)
        except Unavailable:
            failures += 1
            if failures == TRIES:
                raise
            await asyncio.sleep(PAUSE * failures)
        except Refused as error:
            if not isinstance(error, Gone):
                log.warning("catch_up.refused", cause=str(error))
            return None
