"""Discord's messages as neutral ones."""

import re
from dataclasses import dataclass

import discord

from adapters.discord import outbound
from adapters.discord.connection.api import NAME, AnyChannel, Api, qualified
from core.chat.events import Address, Message, Upload

# Joins, pins and the pointer at the top of a thread are messages too.
SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
MENTION = re.compile(r"<@[!&]?\d+>|(?<!\w)@(?:everyone|here)\b")


@dataclass(frozen=True, slots=True)
class Room:
    """One Discord channel, thread or direct conversation, and how the bot is named there."""

    address: Address
    bot: int
    role: int | None = None
    """The role that Discord made for the bot. Its picker often inserts that, not the bot."""
    direct: bool = False
    has_threads: bool = False
    name: str = ""

    def without_mention(self, text: str) -> tuple[str, bool]:
        names = f"!?{self.bot}|&{self.role}" if self.role else f"!?{self.bot}"
        rest, count = re.subn(rf"<@(?:{names})>(?:[,:](?!\S))? ?", "", text)
        return rest.strip(), count > 0


async def room_of(api: Api, channel: AnyChannel) -> Room:
    me = await api.sign_in()
    if isinstance(channel, discord.abc.PrivateChannel):
        return direct_room(channel.id, me)
    role = (await api.server(channel.guild.id)).self_role
    address = Address(NAME, str(channel.id))
    if isinstance(channel, discord.Thread):
        address = Address(NAME, str(channel.parent_id), str(channel.id))
    has_threads = isinstance(channel, discord.TextChannel)
    return Room(
        address, me.id, role.id if role else None, has_threads=has_threads, name=channel.name
    )


def direct_room(channel: int, me: discord.ClientUser) -> Room:
    return Room(Address(NAME, str(channel)), me.id, direct=True)


def spoken(raw: discord.Message, room: Room) -> Message | None:
    """The message, if a person wrote it."""
    by_person = not (raw.author.bot or raw.author.system or raw.webhook_id)
    return message(raw, room) if by_person and raw.type in SPOKEN else None


def message(raw: discord.Message, room: Room) -> Message:
    own = raw.author.id == room.bot
    text, named = room.without_mention(outbound.unmarked(raw.content) if own else raw.content)
    if raw.id == raw.channel.id:
        # The first message of a forum post, where people often put their question in the title.
        text = f"{room.name}\n{text}".strip()
    # A reply mentions the author that it answers, with no trace in its text.
    mentioned = {user.id for user in raw.mentions}
    return Message(
        Address(NAME, room.address.channel, str(raw.id)) if room.has_threads else room.address,
        str(raw.id),
        qualified(raw.author.id),
        text,
        raw.created_at.timestamp(),
        mentions_bot=named or room.bot in mentioned,
        mentions_others=bool(mentioned - {room.bot, raw.author.id} or MENTION.search(text)),
        direct=room.direct,
        uploads=uploads(raw),
        from_bot=own,
    )


def uploads(raw: discord.Message) -> tuple[Upload, ...]:
    """Their addresses expire, so each id says where to ask for a new one."""
    return tuple(
        Upload(f"{raw.channel.id}/{raw.id}/{file.id}", file.filename, file.size, file.url)
        for file in raw.attachments
    )
