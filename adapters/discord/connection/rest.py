"""The SDK's REST client, changed to report a rate limit instead of sleeping through it.

The outbox decides what waits: it drops progress edits first, and a sleep in here would hold up
every other thread of the channel.
"""

import asyncio
import urllib.request
from typing import Any

import aiohttp
import discord
from discord.http import HTTPClient, Ratelimit, Route
from yarl import URL

from core.chat.platform import Unavailable

READ_PATIENCE = 30
WRITE_PATIENCE = 0.5
"""The longest rate limit that a write waits out, enough for the 0.25 s between two reactions."""
TRIES = 5
MOST_BUCKETS = 1024


def proxy_for(url: str) -> str | None:
    """Return the proxy that HTTPS_PROXY and NO_PROXY set for an address. The SDK reads neither."""
    if urllib.request.proxy_bypass(URL(url).host or ""):
        return None
    return urllib.request.getproxies().get("https")


class Bucket(Ratelimit):
    """One rate limit, which raises when it is spent instead of sleeping."""

    @property
    def wait(self) -> float:
        """The seconds until the next request is allowed."""
        if self.remaining > 0 or not self.expires:
            return 0
        return max(self.expires - self._loop.time(), 0)

    async def acquire(self) -> None:
        if wait := self.wait:
            raise discord.RateLimited(wait)

    async def __aexit__(self, *error: object) -> None:
        self.dirty = False  # So that the next response's count is taken as it stands.


class Rest(HTTPClient):
    """Makes REST calls. It waits out a short rate limit, and raises a long one."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        proxy: str | None = None,
        trace: aiohttp.TraceConfig | None = None,
    ) -> None:
        super().__init__(loop, proxy=proxy, http_trace=trace)
        # Any 429 is raised. The constructor would allow no less than 30 seconds.
        self.max_ratelimit_timeout = 1e-9

    async def request(self, route: Route, **arguments: Any) -> Any:
        patience = READ_PATIENCE if route.method == "GET" else WRITE_PATIENCE
        # A file that has been read cannot be sent again.
        retries = 0 if arguments.get("files") else TRIES - 1
        for _ in range(retries):
            try:
                return await self._once(route, arguments)
            except discord.RateLimited as limit:
                if limit.retry_after > patience:
                    raise
                await asyncio.sleep(limit.retry_after)
        return await self._once(route, arguments)

    async def _once(self, route: Route, arguments: dict[str, Any]) -> Any:
        body = await super().request(route, **arguments)
        if body and isinstance(body, str):
            raise Unavailable("Discord's reply could not be read.")
        return body

    def get_ratelimit(self, key: str) -> Ratelimit:
        """Return the bucket for a route, and drop unspent buckets when there are too many.

        Each thread has buckets of its own, and only a spent one is worth keeping.
        """
        if len(self._buckets) > MOST_BUCKETS:
            self._buckets = {
                name: bucket
                for name, bucket in self._buckets.items()
                if isinstance(bucket, Bucket) and bucket.wait
            }
        return self._buckets.setdefault(key, Bucket(None))

    async def static_login(self, token: str) -> Any:
        """Close the last try's HTTP session, which the SDK would leave open, and sign in."""
        await self.close()
        self.connector = discord.utils.MISSING
        return await super().static_login(token)
