"""The limits and retries of a catch-up, which every platform's search for messages shares."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

import structlog

from core.backoff import Backoff
from core.chat.events import Address, Message
from core.chat.platform import Gone, RateLimited, Refused, Unavailable

log = structlog.get_logger()
T = TypeVar("T")

MOST_SECONDS = 180
MOST_MESSAGES = 1000
"""The most messages that are read from one channel or thread."""
MOST_UNLISTED = 200
"""The most known threads that are read although no listing shows news in them."""
AT_ONCE = 4
TRIES = 3
PAUSE = 0.2
LONGEST_PAUSE = 1

Keep = Callable[[Message], None]


async def collect(
    search: Callable[[Keep], Awaitable[None]], known: Sequence[Address], limit: int
) -> list[Message]:
    """Run `search` for the time allowed, and return up to `limit` of its messages, oldest first."""
    found: dict[str, Message] = {}

    def keep(message: Message) -> None:
        found[message.key] = message

    try:
        async with asyncio.timeout(MOST_SECONDS):
            await search(keep)
    except TimeoutError:
        log.warning("catch_up.cut_short", found=len(found))
    # Those meant for the bot go first, so that chatter crowds out no question.
    ours = {*known, *(message.address for message in found.values() if message.mentions_bot)}
    in_order = sorted(found.values(), key=lambda message: (message.sent_at, message.id))
    ranked = sorted(in_order, key=lambda message: message.direct or message.address in ours)
    chosen = {message.key for message in ranked[::-1][:limit]}
    return [message for message in in_order if message.key in chosen]


async def read_each(read: Callable[[T], Awaitable[object]], conversations: Iterable[T]) -> None:
    """Call `read` for each conversation, a few at a time.

    An outage is raised, because it must not look as if nothing was said.
    """
    waiting = iter(conversations)

    async def work() -> None:
        for conversation in waiting:
            await read(conversation)

    workers = [work() for _ in range(AT_ONCE)]
    for failure in await asyncio.gather(*workers, return_exceptions=True):
        if failure:
            raise failure


async def read_with_retries(read: Callable[[], Awaitable[T]]) -> T | None:
    """Call `read`, and try again after a rate limit or a short outage.

    Returns None for what the bot may not read. Reading is safe to repeat, unlike posting.
    """
    backoff = Backoff(PAUSE, LONGEST_PAUSE)
    while True:
        try:
            return await read()
        except RateLimited as error:
            await asyncio.sleep(error.seconds)
        except Unavailable:
            if backoff.failures + 1 == TRIES:
                raise
            await backoff.wait()
        except Refused as error:
            if not isinstance(error, Gone):
                log.warning("catch_up.refused", cause=str(error))
            return None
