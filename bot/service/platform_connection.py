"""Connects the service to one platform, in such a way that its troubles touch no other."""

import asyncio
import contextlib
import time

import structlog

from bot.service.background_tasks import BackgroundTasks
from core.chat.platform import BadToken, Platform, Refused
from core.dispatch.channel_history import follower
from core.dispatch.desk import Desk
from core.dispatch.dispatcher import Dispatcher

REFUSED_PAUSE = 600
"""Long, because Discord resets the token of a bot that signs in too often."""
FINISH_SECONDS = 60
FLUSH_SECONDS = 10

log = structlog.get_logger()


class PlatformConnection:
    """Listens to a platform, has its events handled, and sends the posts that wait for it."""

    def __init__(self, desk: Desk, platform: Platform, slots: asyncio.Semaphore) -> None:
        self.platform = platform
        self.refusal: str | None = None
        self.has_connected = False
        self._dispatcher = Dispatcher(desk, platform, slots)
        self.history = self._dispatcher.history
        self._seen_up = time.monotonic()
        self._inbound, self._outbound = BackgroundTasks(), BackgroundTasks()

    @property
    def state(self) -> str:
        if self.platform.connected:
            return "connected"
        return f"refused: {self.refusal}" if self.refusal else "not connected"

    def seconds_down(self) -> float:
        """Return how long it has been down. Only calls of this notice it, so ask regularly."""
        if self.platform.connected:
            self._seen_up = time.monotonic()
        return time.monotonic() - self._seen_up

    async def open(self) -> None:
        name = self.platform.name.title()
        self._inbound.repeat(self._listen, name=f"listening to {name}")
        self._inbound.repeat(self._dispatcher.catch_up.run, name=f"catching up with {name}")
        self._inbound.repeat(
            self._dispatcher.dashboards.follow, name=f"updating {name}'s dashboards"
        )
        if history := self.history:
            every = follower.POLL_SECONDS
            self._inbound.repeat(history.follow_channels, every, f"listing the channels on {name}")
            self._inbound.repeat(history.backfill.run, every, f"reading channel history on {name}")
        self._outbound.repeat(
            self._dispatcher.chat.sender.run, name=f"reading the outbox for {name}"
        )
        await self._dispatcher.resume()

    async def close(self) -> None:
        """Take nothing new, finish what is in flight and deliver it."""
        await self._inbound.stop()
        await self._dispatcher.close(FINISH_SECONDS)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._dispatcher.chat.sender.flush(), FLUSH_SECONDS)
        await self._outbound.stop()
        await self.platform.close()

    async def _listen(self) -> None:
        try:
            await self.platform.listen(self._dispatcher.accept, self._on_connect)
        except (BadToken, Refused) as error:
            self.refusal = str(error)
            log.error("platform_refused", platform=self.platform.name, cause=self.refusal)
            await asyncio.sleep(REFUSED_PAUSE)

    def _on_connect(self) -> None:
        self.refusal, self.has_connected = None, True
        log.info("platform_connected", platform=self.platform.name)
        self._dispatcher.catch_up.on_connect()
