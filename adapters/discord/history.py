"""Reads back a Discord conversation: earlier messages, a post that may have arrived, and emoji."""

import contextlib
from datetime import UTC, datetime

import discord

from adapters.discord.connection.api import DiscordClient, qualified, snowflake
from adapters.discord.errors import translated
from adapters.discord.incoming import incoming_events
from adapters.discord.outgoing import message_payloads
from core.chat.emoji import sign_of
from core.chat.events import Address, Message, Sign
from core.chat.missed_messages import MOST_MESSAGES
from core.chat.platform import Gone

READING = "Read Message History"
# A margin, since a clock may have been set since a time was noted.
SKEW_SECONDS = 300


def moment(seconds: float) -> discord.Object:
    """Return an id that stands for a time. Discord's ids begin with the time of their making."""
    time = datetime.fromtimestamp(max(seconds, discord.utils.DISCORD_EPOCH / 1000), UTC)
    return discord.Object(discord.utils.time_snowflake(time))


async def find(api: DiscordClient, address: Address, key: str, since: float) -> str | None:
    """Return the id of the bot's message that carries `key`, if one was posted since a time."""
    conversation = await api.conversation(address)
    start = moment(api.clock.earliest(since) - SKEW_SECONDS)
    # The thread may not have been opened yet.
    with contextlib.suppress(Gone), translated(READING):
        async for raw in conversation.history(limit=None, after=start):
            if raw.author == api.user and message_payloads.carries(raw, key):
                return str(raw.id)
    return None


async def before(api: DiscordClient, address: Address, message: str, limit: int) -> list[Message]:
    """Return a thread's root and its latest messages before `message`, oldest first."""
    if limit <= 0 or message == address.thread:
        return []
    conversation = await api.conversation(address)
    context = await incoming_events.context_of(api, await api.channel(str(conversation.id)))
    root = await _root(api, address, context)
    newest: list[Message] = []
    with translated(READING):
        latest = discord.Object(snowflake(message))
        async for raw in conversation.history(limit=MOST_MESSAGES, before=latest):
            if len(root) + len(newest) == limit:
                break
            if raw.id != conversation.id:
                newest += _said(raw, context)
    return root + newest[::-1]


async def reactors(api: DiscordClient, address: Address, message: str) -> list[tuple[str, Sign]]:
    """List the people whose emoji are on a message, each with what the emoji means."""
    conversation = await api.conversation(address)
    found: list[tuple[str, Sign]] = []
    with translated(READING):
        for reaction in (await conversation.fetch_message(snowflake(message))).reactions:
            if sign := sign_of(str(reaction.emoji)):
                found += [(person, sign) for person in await _people(reaction)]
    return list(dict.fromkeys(found))


async def _people(reaction: discord.Reaction) -> list[str]:
    """List the people who gave one emoji. Discord lists super reactions apart from the others."""
    own = 1 if reaction.me else 0
    others = {
        discord.ReactionType.normal: reaction.count - reaction.burst_count - own,
        discord.ReactionType.burst: reaction.burst_count,
    }
    kinds = [kind for kind, count in others.items() if count]
    return [qualified(u.id) for kind in kinds async for u in reaction.users(type=kind) if not u.bot]


async def _root(
    api: DiscordClient, address: Address, context: incoming_events.ChannelContext
) -> list[Message]:
    """Fetch a thread's first message, from the parent channel or, in a forum, the post."""
    if not address.thread:
        return []
    in_forum = isinstance(await api.channel(address.channel), discord.ForumChannel)
    holder = api.get_partial_messageable(snowflake(address.thread if in_forum else address.channel))
    with contextlib.suppress(Gone), translated(READING):
        raw = await holder.fetch_message(snowflake(address.thread))
        if raw.author.id != context.bot and (raw.author.bot or raw.webhook_id):
            return [incoming_events.app_post(raw, context)]
        return _said(raw, context)
    return []


def _said(raw: discord.Message, context: incoming_events.ChannelContext) -> list[Message]:
    """Return the message in a list if a person or this bot wrote it, and otherwise nothing."""
    if raw.author.id == context.bot and raw.type in incoming_events.SPOKEN:
        return [incoming_events.message(raw, context)]
    said = incoming_events.spoken(raw, context)
    return [said] if said else []
