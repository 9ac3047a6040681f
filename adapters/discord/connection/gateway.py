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

from adapters.discord.connection.api import DiscordClient
from adapters.discord.errors import INTENT_FIX, bad_token
from core.backoff import Backoff
from core.chat.platform import BadToken, MissingPermission, RateLimited, Refused

log = structlog.get_logger()

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 30
HELLO_SECONDS = 30
GOODBYE_SECONDS = 2
FIRST_SESSION_GAP = 0.5
# Discord resets a token that opens 1,000 sessions in a day. These allow at most 720.
LONGEST_SESSION_GAP = 120
STEADY_SECONDS = 600


class Gateway:
    """Keeps a socket to Discord open, over which events arrive."""

    def __init__(self, api: DiscordClient, url: str | None) -> None:
        self._api = api
        self._url = URL(url) if url else DiscordWebSocket.DEFAULT_GATEWAY
        self._resumable: DiscordWebSocket | None = None
        self._began = -math.inf
        self._session_gap = Backoff(FIRST_SESSION_GAP, LONGEST_SESSION_GAP)

    async def run(self) -> None:
        """Receive events until cancelled, or until Discord refuses the bot for good."""
        backoff = Backoff(FIRST_PAUSE, LONGEST_PAUSE)
        self._resumable = None
        while True:
            try:
                await self._receive_events()
            except (BadToken, Refused):
                raise
            except discord.ConnectionClosed as closed:
                _raise_if_final(closed.code)
            except RateLimited as limit:
                await asyncio.sleep(limit.seconds)
            except ReconnectWebSocket:
                log.info("discord.reconnecting")
            except Exception as error:
                # A payload that the SDK cannot parse ends up here too, and resuming skips it.
                log.warning("discord.unavailable", cause=type(error).__name__)
            finally:
                was_live, self._api.live = self._api.live, False
            if was_live:
                backoff.reset()
            if backoff.seconds == LONGEST_PAUSE:
                self._resumable = None  # The session's own address may be what is down.
            await backoff.wait()

    async def _receive_events(self) -> None:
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
        """Resume the last session if there is one, and otherwise start a new one."""
        last = self._resumable
        if not last:
            earliest = self._began + self._session_gap.seconds
            await asyncio.sleep(max(earliest - time.monotonic(), 0))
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
            if time.monotonic() - self._began > STEADY_SECONDS:
                self._session_gap.reset()
            else:
                self._session_gap.failures += 1
            self._began = time.monotonic()
        return socket


def _raise_if_final(code: int) -> None:
    """Raise for the close codes after which Discord forbids reconnecting."""
    if code == 4004:
        raise bad_token() from None
    if code == 4014:
        raise MissingPermission(f"Discord will not let the bot read messages. {INTENT_FIX}")
    if code != 1000:
        raise Refused(f"Discord closed the connection for good (code {code}).")
