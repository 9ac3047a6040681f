"""Finding what was said between two sessions. Discord replays nothing to a new one."""

from collections.abc import Sequence
from functools import partial

import discord

from adapters.discord import inbound
from adapters.discord.connection.api import AnyChannel, Api
from adapters.discord.errors import translated
from adapters.discord.history import READING, moment
from core.chat.events import Address, Message
from core.chat.missed_messages import MOST_MESSAGES, MOST_UNLISTED, Keep, collect, each, patiently


async def missed(api: Api, since: float, known: Sequence[Address], limit: int) -> list[Message]:
    start = moment(since).id

    async def search(keep: Keep) -> None:
        listed: dict[str, AnyChannel] = {}
        for server in await patiently(api.server_ids) or ():
            found = await patiently(partial(_channels, api, server)) or ()
            listed |= {str(channel.id): channel for channel in found}
        news = [name for name, channel in listed.items() if _latest(channel) >= start]
        # Direct conversations are never listed, and nor are archived threads.
        unlisted = [a for a in known if (a.thread or a.channel) not in listed]
        threads = [address.thread for address in unlisted if address.thread][:MOST_UNLISTED]
        direct = [address.channel for address in unlisted if not address.thread]

        async def read(name: str) -> None:
            channel = listed.get(name) or await api.channel(name)
            room = await inbound.room_of(api, channel)
            with translated(READING):
                conversation = api.get_partial_messageable(channel.id)
                async for raw in conversation.history(limit=MOST_MESSAGES):
                    if raw.id < start:
                        break
                    if said := inbound.spoken(raw, room):
                        keep(said)

        names = dict.fromkeys([*news, *direct, *threads])
        await each(lambda name: patiently(partial(read, name)), names)

    return await collect(search, known, limit)


async def _channels(api: Api, server: int) -> list[AnyChannel]:
    guild = await api.server(server)
    with translated():
        return [*await guild.fetch_channels(), *await guild.active_threads()]


def _latest(channel: AnyChannel) -> int:
    """The id of its last message. Categories and forums hold none of their own."""
    kinds = (discord.TextChannel, discord.VoiceChannel, discord.StageChannel, discord.Thread)
    return (channel.last_message_id or -1) if isinstance(channel, kinds) else -1
