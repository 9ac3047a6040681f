"""`/home`, which shows a person their dashboard in a reply that they alone see."""

import time
from dataclasses import dataclass, field
from typing import Any

import discord
import structlog

from adapters.discord.connection.api import NAME, qualified
from adapters.discord.errors import translated
from adapters.discord.outgoing import home_pages
from core.chat.dashboard import Dashboard
from core.chat.events import DashboardRequest
from core.chat.platform import Accept, BadToken, PlatformError, Refused

log = structlog.get_logger()

HOME: Any = {"name": "home", "description": "See what the bot knows. Only you see the reply"}
TOKEN_SECONDS = 14 * 60
"""An interaction's reply can be changed for 15 minutes."""


@dataclass(eq=False, slots=True)
class _Reply:
    """The reply to `/home`, as far as one interaction lets the bot change it."""

    interaction: discord.Interaction
    page: int
    at: float = field(default_factory=time.monotonic)


def is_for_home(interaction: discord.Interaction) -> bool:
    """Whether an interaction is `/home`, or a click in its reply."""
    data: Any = interaction.data or {}
    return data.get("name") == HOME["name"] or bool(home_pages.clicked(data.get("custom_id", "")))


class HomeCommand:
    """Takes `/home` and its clicks, and later fills in the replies. Their tokens are not stored."""

    def __init__(self) -> None:
        self._replies: dict[str, dict[int, _Reply]] = {}
        """By person, and then by the id of the reply's message."""

    async def handle(self, interaction: discord.Interaction, accept: Accept) -> None:
        """Acknowledge first, since Discord allows three seconds, and then ask for the dashboard."""
        data: Any = interaction.data or {}
        page, button = home_pages.clicked(data.get("custom_id", "")) or (0, "")
        person = qualified(interaction.user.id)
        try:
            with translated():
                deferred = await interaction.response.defer(ephemeral=True)
        except PlatformError as error:
            # The person is told that it failed, so it must not take effect.
            log.warning("discord.not_acknowledged", cause=str(error))
            return
        message = (
            interaction.message.id if interaction.message else deferred and deferred.message_id
        )
        self._forget_expired()
        self._replies.setdefault(person, {})[message or interaction.id] = _Reply(interaction, page)
        await accept(DashboardRequest(str(interaction.id), NAME, person, button))

    async def show(self, person: str, dashboard: Dashboard) -> None:
        """Put a dashboard into each of a person's replies that can still be changed."""
        self._forget_expired()
        replies = self._replies.get(person, {})
        for message, reply in reversed(list(replies.items())):
            view = home_pages.layout(dashboard, reply.page)
            try:
                with translated():
                    await reply.interaction.edit_original_response(view=view)
            except (BadToken, Refused) as error:
                # The token at fault is the interaction's, and not the bot's.
                log.info("discord.home_gone", cause=type(error).__name__)
                if replies.get(message) is reply:
                    del replies[message]

    def _forget_expired(self) -> None:
        oldest = time.monotonic() - TOKEN_SECONDS
        self._replies = {
            person: kept
            for person, replies in self._replies.items()
            if (kept := {message: one for message, one in replies.items() if one.at > oldest})
        }
