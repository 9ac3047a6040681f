"""The Socket Mode connection: acknowledging, and coming back after a break."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Any

import structlog
from slack_bolt import BoltResponse
from slack_bolt.adapter.socket_mode.async_internals import run_async_bolt_app, send_async_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from adapters.slack.api import SDK_LOG, Json, SlackClient
from core.backoff import Backoff
from core.chat.platform import RateLimited, Unavailable

log = structlog.get_logger()

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 30
HELLO_SECONDS = 10
WATCH_SECONDS = 0.25

Receive = Callable[[Json], Awaitable[None]]


class Socket(SocketModeClient):
    """One connection, which ends instead of reconnecting.

    The SDK's own reconnection takes many seconds to notice a break, leaves a gap at each
    refresh, and retries a revoked token for ever.
    """

    def __init__(self, api: SlackClient, url: str) -> None:
        super().__init__(api.app_token, SDK_LOG, api.web, ping_interval=10)
        self.wss_uri = url
        self._greeted = asyncio.Event()
        self._ending = asyncio.Event()
        self.message_listeners.append(self._on_frame)

    async def open(self) -> None:
        """Connect, and wait for Slack's greeting. Raises `Unavailable` if none comes."""
        try:
            async with asyncio.timeout(HELLO_SECONDS):
                await self.connect()  # type: ignore[no-untyped-call]
                await self._wait_for(self._greeted)
        except TimeoutError:
            raise Unavailable("Slack's socket did not answer.") from None
        if not self._greeted.is_set():
            raise Unavailable("Slack closed the socket at once.")

    async def ended(self) -> None:
        """Wait until the connection breaks, or Slack asks for a new one."""
        await self._wait_for(self._ending)

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        self._ending.set()

    async def _on_frame(self, _client: Any, frame: Json, _raw: str | None) -> None:
        if frame.get("type") == "hello":
            self._greeted.set()

    async def _wait_for(self, event: asyncio.Event) -> None:
        """Wait for an event or a break. The SDK tells no listener of a break, so this polls."""
        while not event.is_set() and await self.is_connected():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(WATCH_SECONDS):
                    await event.wait()


class SocketModeConnection:
    """Keeps a socket to Slack open, over which events arrive."""

    def __init__(self, api: SlackClient) -> None:
        self._api = api
        self.connected = False

    async def run(self, receive: Receive, acked: Receive, on_connect: Callable[[], None]) -> None:
        """Pass payloads to `receive` until cancelled, and reconnect as needed.

        A payload is acknowledged once `receive` returns, and then passed to `acked`.
        """
        listener = self._listener(receive, acked, on_connect)
        backoff = Backoff(FIRST_PAUSE, LONGEST_PAUSE)
        async with contextlib.AsyncExitStack() as whole:
            whole.callback(self._set_disconnected)
            current = await whole.enter_async_context(contextlib.AsyncExitStack())
            while True:
                try:
                    socket = await self._open(listener)
                except Unavailable as error:
                    self._set_disconnected()
                    await current.aclose()
                    log.warning("slack.unavailable", cause=str(error))
                    await backoff.wait(error.seconds if isinstance(error, RateLimited) else None)
                    continue
                # The old socket closes only now, so that a refresh leaves no gap.
                previous = current.pop_all()
                current.push_async_callback(socket.close)
                await previous.aclose()
                self.connected = True
                backoff.reset()
                log.info("slack.connected")
                on_connect()
                await socket.ended()
                self.connected = await socket.is_connected()
                await asyncio.sleep(FIRST_PAUSE)

    def _set_disconnected(self) -> None:
        self.connected = False

    async def _open(self, listener: Callable[..., Awaitable[None]]) -> Socket:
        await self._api.sign_in()
        socket = Socket(self._api, await self._api.socket_url())
        socket.socket_mode_request_listeners.append(listener)
        try:
            await socket.open()
        except BaseException:
            await socket.close()  # type: ignore[no-untyped-call]
            raise
        return socket

    def _listener(
        self, receive: Receive, acked: Receive, on_missed: Callable[[], None]
    ) -> Callable[..., Awaitable[None]]:
        async def take(body: Json) -> BoltResponse:
            try:
                await receive(body)
            except Exception as error:
                # With no acknowledgement Slack delivers it again, but only for some minutes.
                log.error("slack.not_accepted", cause=type(error).__name__)
                on_missed()
                return BoltResponse(status=500)
            return BoltResponse(status=200)

        # Bolt acknowledges before its listeners run, and calls Slack to authorize: go before both.
        app = AsyncApp(
            name="threadlore",
            client=self._api.web,
            before_authorize=take,
            request_verification_enabled=False,
            logger=SDK_LOG,
        )

        async def listener(socket: Socket, request: SocketModeRequest) -> None:
            response = await run_async_bolt_app(app, request)
            with contextlib.suppress(ConnectionError):
                await send_async_response(socket, request, response, time.time())
            if response.status == 200:
                await acked(request.payload)

        return listener
