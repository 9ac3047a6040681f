"""Turns Discord's messages into the core's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import discord

from adapters.discord.connection.api import NAME, AnyChannel, DiscordClient, qualified
from adapters.discord.outgoing import message_payloads
from core.chat.events import Address, Message, Quoted, Upload

# Joins, pins and the pointer at the top of a thread are messages too.
SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
MENTION = re.compile(r"<@[!&]?\d+>|(?<!\w)@(?:everyone|here)\b")


@dataclass(frozen=True, slots=True)
class ChannelContext:
    """One Discord channel, thread or direct conversation, and how the bot is named there."""

    address: Address
    bot: int
    role: int | None = None
    """The role that Discord made for the bot. Its picker often inserts that, not the bot."""
    direct: bool = False
    has_threads: bool = False
    name: str = ""

    def without_mention(self, text: str) -> tuple[str, bool]:
        """Return the text without mentions of the bot, and whether it had any."""
        names = f"!?{self.bot}|&{self.role}" if self.role else f"!?{self.bot}"
        rest, count = re.subn(rf"<@(?:{names})>(?:[,:](?!\S))? ?", "", text)
        return rest.strip(), count > 0


async def context_of(api: DiscordClient, channel: AnyChannel) -> ChannelContext:
    """Describe a channel, a thread or a direct conversation."""
    me = await api.sign_in()
    if isinstance(channel, discord.abc.PrivateChannel):
        return direct_context(channel.id, me)
    role = (await api.server(channel.guild.id)).self_role
    address = Address(NAME, str(channel.id))
    if isinstance(channel, discord.Thread):
        address = Address(NAME, str(channel.parent_id), str(channel.id))
    has_threads = isinstance(channel, discord.TextChannel)
    return ChannelContext(
        address, me.id, role.id if role else None, has_threads=has_threads, name=channel.name
    )


def direct_context(channel: int, me: discord.ClientUser) -> ChannelContext:
    """Describe a direct conversation, which needs no look-up."""
    return ChannelContext(Address(NAME, str(channel)), me.id, direct=True)


def spoken(raw: discord.Message, context: ChannelContext) -> Message | None:
    """Convert a message if a person wrote it, and otherwise return None."""
    by_person = not (raw.author.bot or raw.author.system or raw.webhook_id)
    return message(raw, context) if by_person and raw.type in SPOKEN else None


def message(raw: discord.Message, context: ChannelContext) -> Message:
    """Convert a message, whoever wrote it."""
    own = raw.author.id == context.bot
    text, named = context.without_mention(
        message_payloads.without_hidden_tag(raw.content) if own else raw.content
    )
    if raw.id == raw.channel.id:
        # The first message of a forum post, where people often put their question in the title.
        text = f"{context.name}\n{text}".strip()
    # A reply mentions the author that it answers, with no trace in its text.
    mentioned = {user.id for user in raw.mentions}
    return Message(
        Address(NAME, context.address.channel, str(raw.id))
        if context.has_threads
        else context.address,
        str(raw.id),
        qualified(raw.author.id),
        text,
        raw.created_at.timestamp(),
        mentions_bot=named or context.bot in mentioned,
        mentions_others=bool(mentioned - {context.bot, raw.author.id} or MENTION.search(text)),
        direct=context.direct,
        uploads=uploads(raw),
        from_bot=own,
        quoted=_quoted(raw, context.bot),
    )


def app_post(raw: discord.Message, context: ChannelContext) -> Message:
    """Convert a webhook's or another bot's post, with all the words that it shows."""
    name = raw.author.display_name
    return replace(message(raw, context), author="", text=_whole_text(raw), app=name)


def as_forward(raw: discord.Message, bot: int) -> Quoted:
    """Quote a whole message, with its files and whatever it forwards itself."""
    is_own = raw.author.id == bot
    text = "\n".join([_whole_text(raw), *map(_whole_text, raw.message_snapshots)]).strip()
    files = () if is_own else uploads(raw)
    return Quoted("forward", text, raw.author.display_name, is_own, files, original=str(raw.id))


def _quoted(raw: discord.Message, bot: int) -> tuple[Quoted, ...]:
    """Find what a message forwards, and the message that it replies to."""
    found = [
        Quoted("forward", _whole_text(snapshot), uploads=_uploads(raw, snapshot.attachments))
        for snapshot in raw.message_snapshots
    ]
    replied = raw.reference and raw.reference.resolved
    if raw.type == discord.MessageType.reply and isinstance(replied, discord.Message):
        found.append(replace(as_forward(replied, bot), kind="reply"))
    return tuple(found)


def _whole_text(raw: discord.Message | discord.MessageSnapshot) -> str:
    """Return a message's text with that of its embeds, where alerts put theirs."""
    texts: list[str | None] = [message_payloads.without_hidden_tag(raw.content)]
    for embed in raw.embeds:
        fields = [f"{field.name}: {field.value}" for field in embed.fields]
        texts += [embed.author.name, embed.title, embed.description, *fields, embed.footer.text]
    return "\n".join(text for text in texts if text)


def uploads(
    raw: discord.Message, forwarded: Sequence[discord.Attachment] = ()
) -> tuple[Upload, ...]:
    """List a message's files. Their addresses expire, so each id says where to get a new one."""
    return _uploads(raw, [*raw.attachments, *forwarded])


def _uploads(raw: discord.Message, files: list[discord.Attachment]) -> tuple[Upload, ...]:
    return tuple(
        Upload(f"{raw.channel.id}/{raw.id}/{file.id}", file.filename, file.size, file.url)
        for file in files
    )
