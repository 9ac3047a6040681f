"""Finds what was said while no socket was open. Slack may keep no events for that time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from adapters.slack import history
from adapters.slack.api import NAME, Json, SlackClient, pages, timestamp
from adapters.slack.directory import is_shared
from adapters.slack.incoming import incoming_events
from core.chat.events import Address, Message
from core.chat.missed_messages import (
    MOST_MESSAGES,
    MOST_UNLISTED,
    Keep,
    Reader,
    read_all,
    read_with_retries,
)

# Slack lists threads only through their roots, so look this far back for roots with new replies.
ROOT_SECONDS = 7 * 24 * 3600
END_OF_TIME = "9999999999.000000"
KINDS = "public_channel,private_channel,mpim,im"


async def missed(
    api: SlackClient, since: float, known: Sequence[Address], limit: int
) -> list[Message]:
    """Return people's messages since a time, as `Platform.missed` describes."""
    return await read_all(await readers(api, known), since, known, limit)


async def readers(api: SlackClient, known: Sequence[Address]) -> dict[str, Reader]:
    """Return a reader for each of the bot's conversations, those with recent sessions first."""
    threads: dict[str, list[str]] = {address.channel: [] for address in known}
    for address in known:
        if address.thread:
            threads[address.channel].append(address.thread)
    listed = await read_with_retries(partial(_conversations, api)) or {}

    async def read(channel: str, since: float, keep: Keep) -> None:
        shared = is_shared(listed.get(channel, {}))
        await _ChannelReader(api, channel, shared, since, keep).read(threads.get(channel, []))

    return {channel: partial(read, channel) for channel in [*threads, *listed]}


async def _conversations(api: SlackClient) -> dict[str, Json]:
    listed: list[Json] = []
    async for page in pages(api.web.users_conversations, "channels", waits=True, types=KINDS):
        listed += [channel for channel in page if not channel.get("is_archived")]
    listed.sort(key=lambda channel: (bool(channel.get("is_im")), -channel.get("updated", 0)))
    return {channel["id"]: channel for channel in listed}


@dataclass(frozen=True, slots=True)
class _ChannelReader:
    api: SlackClient
    id: str
    shared: bool
    since: float
    keep: Keep

    async def read(self, known: list[str]) -> None:
        roots = await read_with_retries(partial(self._scan, None)) or {}
        active = [root for root, latest in roots.items() if latest > self.since]
        active.sort(key=lambda root: root not in known)
        unlisted = [root for root in known if root not in roots]
        for thread in active + unlisted[:MOST_UNLISTED]:
            await read_with_retries(partial(self._scan, thread))

    async def _scan(self, thread: str | None) -> dict[str, float]:
        """Keep the new messages, and return the time of the latest reply to each message seen."""
        me = await self.api.identity()
        oldest = timestamp(self.since if thread else self.since - ROOT_SECONDS)
        seen: dict[str, float] = {}
        earlier = 0
        address = Address(NAME, self.id, thread)
        # With both ends given, the newest come first.
        messages = history.read(self.api, address, waits=True, oldest=oldest, latest=END_OF_TIME)
        async for raw in messages:
            seen[raw["ts"]] = float(raw.get("latest_reply") or 0)
            if float(raw["ts"]) <= self.since:
                earlier += 1
                if earlier >= MOST_MESSAGES:
                    break
            elif said := incoming_events.spoken(
                await self.api.as_written(raw), self.id, me, self.shared
            ):
                self.keep(said)
        return seen
