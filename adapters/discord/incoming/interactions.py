"""Handles commands and button clicks, which Discord wants acknowledged within three seconds."""

from dataclasses import replace
from typing import Any

import discord
import structlog

from adapters.discord.connection.api import NAME, DiscordClient, qualified
from adapters.discord.errors import lacking, translated
from adapters.discord.incoming import incoming_events
from adapters.discord.incoming.home_command import HOME
from adapters.discord.incoming.incoming_events import MENTION, ChannelContext
from adapters.discord.invitation import missing
from core.chat.events import Address, Choice, Message, Reaction, Referral, Sign
from core.chat.platform import Accept, PlatformError
from core.chat.rendering.choices import choice_number

log = structlog.get_logger()

ASK: Any = {
    "name": "ask",
    "description": "Ask a question about the team's documents",
    "options": [
        {
            "type": discord.AppCommandOptionType.string.value,
            "name": "question",
            "description": "What do you want to know?",
            "required": True,
        }
    ],
}
ASK_ABOUT: Any = {"name": "Ask Threadlore", "type": discord.AppCommandType.message.value}
"""The command in a message's menu."""
REFERRED = "Got it. I will answer under that message, or in a direct message if I can't there."
TAKEN = "Got it. The answer will appear here."


async def register(api: DiscordClient) -> None:
    """Tell Discord about the commands.

    Mentions work without them, so after a failure it waits for the next session.
    """
    assert api.application_id
    try:
        with translated():
            for command in (ASK, ASK_ABOUT, HOME):
                await api.http.upsert_global_command(api.application_id, command)
    except PlatformError as error:
        log.warning("discord.ask_not_registered", cause=str(error))


async def handle(interaction: discord.Interaction, context: ChannelContext, accept: Accept) -> None:
    """Pass a click or a command to `accept`, and then acknowledge it."""
    data: Any = interaction.data or {}
    button = data.get("custom_id", "").partition(":")[0]
    if interaction.message and button:
        if button in tuple(Sign):
            await accept(_click(interaction, interaction.message, context, Sign(button)))
        elif number := choice_number(button):
            person, message = qualified(interaction.user.id), str(interaction.message.id)
            await accept(Choice(NAME, context.address.channel, message, person, number))
        await _acknowledge(interaction, None)
    elif data.get("name") == ASK_ABOUT["name"]:
        meant = data["resolved"]["messages"][data["target_id"]]
        await accept(_referral(interaction, context, meant))
        await _acknowledge(interaction, REFERRED)
    elif data.get("name") == ASK["name"]:
        needed = missing(interaction.app_permissions, _to_write_at(context.address))
        if needed and not context.direct:
            await _acknowledge(interaction, f"The bot cannot answer here. {lacking(*needed)}")
            return
        await accept(_question(interaction, context, data["options"][0]["value"]))
        await _acknowledge(interaction, TAKEN)


async def _acknowledge(interaction: discord.Interaction, private_reply: str | None) -> None:
    """Acknowledge an interaction, with a reply that only its person sees if one is given.

    The answer itself goes through the outbox, since an interaction's token expires.
    """
    try:
        with translated():
            if private_reply:
                await interaction.response.send_message(private_reply, ephemeral=True)
            else:
                await interaction.response.defer()
    except PlatformError as error:
        log.warning("discord.not_acknowledged", cause=str(error))


def _to_write_at(address: Address) -> list[str]:
    """Name the permissions that it takes to write at an address."""
    return ["View Channel", "Send Messages in Threads" if address.thread else "Send Messages"]


def _click(
    click: discord.Interaction, on: discord.Message, context: ChannelContext, sign: Sign
) -> Reaction:
    person = qualified(click.user.id)
    return Reaction(
        str(click.id), NAME, context.address.channel, str(on.id), person, sign, clicked=True
    )


def _question(command: discord.Interaction, context: ChannelContext, typed: str) -> Message:
    text, _ = context.without_mention(typed)
    return Message(
        context.address,
        str(command.id),
        qualified(command.user.id),
        text,
        command.created_at.timestamp(),
        mentions_bot=True,
        mentions_others=bool(MENTION.search(text)),
        direct=context.direct,
        slash=True,
    )


def _referral(command: discord.Interaction, context: ChannelContext, resolved: Any) -> Referral:
    channel: Any = command.channel
    raw = discord.Message(state=command._state, channel=channel, data=resolved)
    address = incoming_events.message(raw, context).address
    needed = _to_write_at(address)
    # Someone who may only read a channel must not be able to make the bot write there.
    is_closed = bool(missing(command.permissions, needed))
    if context.has_threads:
        needed += ["Create Public Threads", "Read Message History"]
    is_closed = is_closed or bool(missing(command.app_permissions, needed))
    asked = replace(
        _question(command, context, ""),
        address=address,
        # An ephemeral message is seen by this person alone, whatever its channel.
        direct=context.direct or is_closed or raw.flags.ephemeral,
        quoted=(incoming_events.as_forward(raw, context.bot),),
    )
    return Referral(asked)
