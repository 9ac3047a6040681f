"""Reading back what stands in a conversation."""

import contextlib
from datetime import UTC, datetime

import discord

from adapters.discord import inbound, outbound
from adapters.discord.connection.api import Api, qualified, snowflake
from adapters.discord.errors import translated
from core.chat.emoji import sign_of
from core.chat.events import Address, Message, Sign
from core.chat.missed_messages import MOST_MESSAGES
from core.chat.platform import Gone

READING = "Read Message History"
# How far our clock may be ahead of Discord's.
SKEW_SECONDS = 300


def moment(seconds: float) -> discord.Object:
    """An id begins with its time, so one stands for the other."""
    time = datetime.fromtimestamp(max(seconds, discord.utils.DISCORD_EPOCH / 1000), UTC)
    return discord.Object(discord.utils.time_snowflake(time))


async def find(api: Api, address: Address, key: str, since: float) -> str | None:
    conversation = await api.conversation(address)
    # The thread may not have been opened yet.
    with contextlib.suppress(Gone), translated(READING):
        async for raw in conversation.history(limit=None, after=moment(since - SKEW_SECONDS)):
            if raw.author == api.user and outbound.carries(raw, key):
                return str(raw.id)
    return None


async def before(api: Api, address: Address, message: str, limit: int) -> list[Message]:
    if limit <= 0 or message == address.thread:
        return []
    conversation = await api.conversation(address)
    room = await inbound.room_of(api, await api.channel(str(conversation.id)))
    root = await _root(api, address, room)
    newest: list[Message] = []
    with translated(READING):
        latest = discord.Object(snowflake(message))
        async for raw in conversation.history(limit=MOST_MESSAGES, before=latest):
            if len(root) + len(newest) == limit:
                break
            if raw.id != conversation.id:
                newest += _said(raw, room)
    return root + newest[::-1]


async def reactors(api: Api, address: Address, message: str) -> list[tuple[str, Sign]]:
    conversation = await api.conversation(address)
    standing: list[tuple[str, Sign]] = []
    with translated(READING):
        for reaction in (await conversation.fetch_message(snowflake(message))).reactions:
            if sign := sign_of(str(reaction.emoji)):
                standing += [(person, sign) for person in await _people(reaction)]
    return list(dict.fromkeys(standing))


async def _people(reaction: discord.Reaction) -> list[str]:
    """Super reactions are listed apart."""
    others = {
        discord.ReactionType.normal: reaction.count - reaction.burst_count - reaction.me,
        discord.ReactionType.burst: reaction.burst_count,
    }
    kinds = [kind for kind, count in others.items() if count]
    return [qualified(u.id) for kind in kinds async for u in reaction.users(type=kind) if not u.bot]


async def _root(api: Api, address: Address, room: inbound.Room) -> list[Message]:
    """It stands in the parent channel, but a forum post's is inside the post."""
    if not address.thread:
        return []
    in_forum = isinstance(await api.channel(address.channel), discord.ForumChannel)
    holder = api.get_partial_messageable(snowflake(address.thread if in_forum else address.channel))
    with contextlib.suppress(Gone), translated(READING):
        return _said(await holder.fetch_message(snowflake(address.thread)), room)
    return []


def _said(raw: discord.Message, room: inbound.Room) -> list[Message]:
    """The message, if a person or this bot wrote it."""
    if raw.author.id == room.bot and raw.type in inbound.SPOKEN:
        return [inbound.message(raw, room)]
    return [said] if (said := inbound.spoken(raw, room)) else []
