"""Finds what was said while no socket was open. Slack may keep no events for that time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from adapters.slack import history, incoming_events
from adapters.slack.api import NAME, Json, SlackClient, pages, timestamp
from adapters.slack.directory import is_shared
from core.chat.events import Address, Message
from core.chat.missed_messages import (
    MOST_MESSAGES,
    MOST_UNLISTED,
    Keep,
    collect,
    read_each,
    read_with_retries,
)

# Slack lists threads only through their roots, so look this far back for roots with new replies.
ROOT_SECONDS = 7 * 24 * 3600
KINDS = "public_channel,private_channel,mpim,im"


async def missed(
    api: SlackClient, since: float, known: Sequence[Address], limit: int
) -> list[Message]:
    """Return people's messages since a time, as `Platform.missed` describes."""
    threads: dict[str, list[str]] = {address.channel: [] for address in known}
    for address in known:
        if address.thread:
            threads[address.channel].append(address.thread)

    async def search(keep: Keep) -> None:
        listed = await read_with_retries(partial(_conversations, api)) or {}

        async def read(channel: str) -> None:
            shared = is_shared(listed.get(channel, {}))
            await _ChannelReader(api, channel, shared, since, keep).read(threads.get(channel, []))

        await read_each(read, dict.fromkeys([*threads, *listed]))

    return await collect(search, known, limit)


async def _conversations(api: SlackClient) -> dict[str, Json]:
    listed: list[Json] = []
    async for page in pages(api.web.users_conversations, "channels", types=KINDS):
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
        async for raw in history.read(self.api, Address(NAME, self.id, thread), oldest=oldest):
            seen[raw["ts"]] = float(raw.get("latest_reply") or 0)
            said = incoming_events.spoken(raw, self.id, me, self.shared)
            if said and said.sent_at > self.since:
                self.keep(said)
            if len(seen) >= MOST_MESSAGES:
                break
        return seen
