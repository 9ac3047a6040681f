"""Shows that the bot is typing. Discord ends that after 10 seconds, or when the bot posts there."""

import time

from adapters.discord.connection.api import DiscordClient, snowflake
from adapters.discord.errors import translated
from core.chat.events import Address

RENEW_SECONDS = 8.0


class TypingIndicator:
    """Types in a thread or, until that is opened, in the channel where the asker is looking."""

    def __init__(self, api: DiscordClient) -> None:
        self._api = api
        self._typed_at: dict[str, float] = {}

    async def show(self, address: Address) -> None:
        await self._api.sign_in()
        room = address.thread or address.channel
        if address.thread and not self._api.get_channel(snowflake(address.thread)):
            room, now = address.channel, time.monotonic()
            # One call serves all the questions that come at once, and leaves the rest for answers.
            if now < self._typed_at.get(room, 0) + RENEW_SECONDS / 4:
                return
            self._typed_at[room] = now
        with translated():
            await self._api.http.send_typing(snowflake(room))
