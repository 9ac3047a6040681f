"""The limits and retries of a catch-up, which every platform's search for messages shares."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Protocol, TypeVar, runtime_checkable

import structlog

from core.backoff import Backoff
from core.chat.events import Address, Message
from core.chat.platform import Gone, RateLimited, Refused, Unavailable

log = structlog.get_logger()
T = TypeVar("T")

MOST_MESSAGES = 1000
"""The most messages that are read in a channel or thread from before the time that matters."""
MOST_UNLISTED = 200
"""The most known threads that are read although no listing shows news in them."""
AT_ONCE = 4
TRIES = 3
PAUSE = 0.2
LONGEST_PAUSE = 1

Keep = Callable[[Message], None]
Reader = Callable[[float, Keep], Awaitable[None]]
"""Reads one conversation, and passes what people said there since a time to `Keep`."""


@runtime_checkable
class ReadsByConversation(Protocol):
    """A platform whose catch-up can stop after any conversation, and resume there."""

    async def readers(self, since: float, known: Sequence[Address]) -> Mapping[str, Reader]:
        """Return a reader for each conversation that `Platform.missed` would read, by its id."""


async def read_all(
    readers: Mapping[str, Reader], since: float, known: Sequence[Address], limit: int
) -> list[Message]:
    """Read every conversation in one go, as `Platform.missed` does."""

    async def search(keep: Keep) -> None:
        await read_each(lambda read: read(since, keep), readers.values())

    return await collect(search, known, limit)


async def collect(
    search: Callable[[Keep], Awaitable[None]], known: Sequence[Address], limit: int
) -> list[Message]:
    """Run `search`, and return up to `limit` of its messages, oldest first."""
    found: dict[str, Message] = {}

    def keep(message: Message) -> None:
        found[message.key] = message

    await search(keep)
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
