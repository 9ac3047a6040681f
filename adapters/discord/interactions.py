"""`/ask` and button clicks. Discord wants each acknowledged within three seconds."""

from typing import Any

import discord
import structlog

from adapters.discord.connection.api import NAME, Api, qualified
from adapters.discord.errors import lacking, translated
from adapters.discord.inbound import MENTION, Room
from adapters.discord.invitation import missing
from core.chat.events import Message, Reaction, Sign
from core.chat.platform import Accept, PlatformError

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
TAKEN = "Got it. The answer will appear here."


async def register(api: Api) -> None:
    """Mentions work without the command, so a failure waits for the next session."""
    assert api.application_id
    try:
        with translated():
            await api.http.upsert_global_command(api.application_id, ASK)
    except PlatformError as error:
        log.warning("discord.ask_not_registered", cause=str(error))


async def handle(interaction: discord.Interaction, room: Room, accept: Accept) -> None:
    data: Any = interaction.data or {}
    if interaction.message and (button := data.get("custom_id", "").partition(":")[0]):
        if button in tuple(Sign):
            await accept(_click(interaction, interaction.message, room, Sign(button)))
        await _acknowledge(interaction, None)
    elif data.get("name") == ASK["name"]:
        sending = "Send Messages in Threads" if room.address.thread else "Send Messages"
        needed = missing(interaction.app_permissions, ("View Channel", sending))
        if needed and not room.direct:
            await _acknowledge(interaction, f"The bot cannot answer here. {lacking(*needed)}")
            return
        await accept(_question(interaction, room, data["options"][0]["value"]))
        await _acknowledge(interaction, TAKEN)


async def _acknowledge(interaction: discord.Interaction, whisper: str | None) -> None:
    """The answer itself goes through the outbox, since an interaction's token expires."""
    try:
        with translated():
            if whisper:
                await interaction.response.send_message(whisper, ephemeral=True)
            else:
                await interaction.response.defer()
    except PlatformError as error:
        log.warning("discord.not_acknowledged", cause=str(error))


def _click(click: discord.Interaction, on: discord.Message, room: Room, sign: Sign) -> Reaction:
    about = (room.address.channel, str(on.id))
    return Reaction(str(click.id), NAME, *about, qualified(click.user.id), sign, clicked=True)


def _question(command: discord.Interaction, room: Room, typed: str) -> Message:
    text, _ = room.without_mention(typed)
    return Message(
        room.address,
        str(command.id),
        qualified(command.user.id),
        text,
        command.created_at.timestamp(),
        mentions_bot=True,
        mentions_others=bool(MENTION.search(text)),
        direct=room.direct,
        slash=True,
    )
