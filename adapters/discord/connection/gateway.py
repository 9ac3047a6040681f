"""The gateway connection: resuming after a break, and pacing new sessions.

`Client.connect` is not used. It fails if the first try does, retries some breaks without a pause,
and closes the REST session along with the socket.
"""

import asyncio
import contextlib
import math
import time

import discord
import structlog
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from adapters.discord.connection.api import Api
from adapters.discord.errors import INTENT_FIX, bad_token
from core.chat.platform import BadToken, MissingPermission, RateLimited, Refused

log = structlog.get_logger()

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 30
HELLO_SECONDS = 30
GOODBYE_SECONDS = 2
# Discord resets a token that opens 1,000 sessions in a day. These allow at most 720.
LONGEST_SESSION_GAP = 120
STEADY_SECONDS = 600


class Gateway:
    def __init__(self, api: Api, url: str | None) -> None:
        self._api = api
        self._url = URL(url) if url else DiscordWebSocket.DEFAULT_GATEWAY
        self._resumable: DiscordWebSocket | None = None
        self._began = -math.inf
        self._gap = 0.0

    async def run(self) -> None:
        pause = FIRST_PAUSE
        self._resumable = None
        while True:
            try:
                await self._hold()
            except (BadToken, Refused):
                raise
            except discord.ConnectionClosed as closed:
                _refuse(closed.code)
            except RateLimited as limit:
                await asyncio.sleep(limit.seconds)
            except ReconnectWebSocket:
                log.info("discord.reconnecting")
            except Exception as error:
                # A payload that the SDK cannot parse ends up here too, and resuming skips it.
                log.warning("discord.unavailable", cause=type(error).__name__)
            finally:
                was_live, self._api.live = self._api.live, False
            pause = FIRST_PAUSE if was_live else min(pause * 2, LONGEST_PAUSE)
            if pause == LONGEST_PAUSE:
                self._resumable = None  # The session's own address may be what is down.
            await asyncio.sleep(pause)

    async def _hold(self) -> None:
        await self._api.sign_in()
        socket = self._api.ws = await self._open()
        try:
            while True:
                await socket.poll_event()
        finally:
            self._resumable = socket if socket.session_id else None
            with contextlib.suppress(OSError):
                async with asyncio.timeout(GOODBYE_SECONDS):
                    await socket.close()

    async def _open(self) -> DiscordWebSocket:
        last = self._resumable
        if not last:
            await asyncio.sleep(max(self._began + self._gap - time.monotonic(), 0))
        async with asyncio.timeout(HELLO_SECONDS):
            socket = await DiscordWebSocket.from_client(
                self._api,
                initial=True,  # Or the SDK adds a pause of its own.
                gateway=last.gateway if last else self._url,
                session=last.session_id if last else None,
                sequence=last.sequence if last else None,
                resume=bool(last),
            )
        if not last:
            steady = time.monotonic() - self._began > STEADY_SECONDS
            self._gap = 0.5 if steady else min(self._gap * 2, LONGEST_SESSION_GAP)
            self._began = time.monotonic()
        return socket


def _refuse(code: int) -> None:
    """Raises for the close codes after which Discord forbids reconnecting."""
    if code == 4004:
        raise bad_token() from None
    if code == 4014:
        raise MissingPermission(f"Discord will not let the bot read messages. {INTENT_FIX}")
    if code != 1000:
        raise Refused(f"Discord closed the connection for good (code {code}).")
