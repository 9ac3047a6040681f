"""The person for whom a dashboard is written, and which conversations they may hear of."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.access import OPEN
from core.chat.events import Address, channel_of
from core.chat.platform import Channel, Person, Platform, Refused
from core.chat.platform_ids import platform_of
from core.dispatch.access_gate import Asker, Gate
from core.learning import visibility
from core.memory.history.exchanges import Exchange
from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class Reader:
    """Someone who has opened their dashboard. It has the scope of their direct messages."""

    platform: Platform
    person: Person
    asker: Asker
    direct: Address

    async def open_channel(self, channel_id: str) -> Channel | None:
        """Look up a channel, if it is one that this person is free to read on the platform."""
        if self.person.guest or platform_of(channel_id) != self.platform.name:
            return None
        address = Address(self.platform.name, channel_id.partition(":")[2])
        try:
            channel = await self.platform.channel(address)
        except Refused:
            return None
        return channel if channel.place in self.person.places and not channel.private else None

    async def may_read(self, db: Queries, asked: Sequence[Exchange]) -> list[Exchange]:
        """Keep the questions that were asked in such a channel, and that lie within the scope."""
        said_openly = [exchange for exchange in asked if exchange.scope.audience == OPEN]
        shown = await visibility.shown(db, self.asker.scope, said_openly)
        channels = {channel_of(exchange.message) for exchange in shown}
        readable = {channel for channel in channels if await self.open_channel(channel)}
        return [exchange for exchange in shown if channel_of(exchange.message) in readable]


async def reader_of(gate: Gate, platform: Platform, person: str) -> Reader:
    """Look up what a person may see and do now, or raise `Denied`."""
    direct = await platform.direct_address(person)
    asker = await gate.authorize(platform, direct, person, direct=True)
    return Reader(platform, await platform.person(person), asker, direct)
