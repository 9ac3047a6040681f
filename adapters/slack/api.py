"""The Web API client, and who the bot is."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.clock_trace import clock_trace
from adapters.slack.errors import APP_TOKEN, BOT_TOKEN, bad_token, call
from core.chat.clock import PlatformClock
from core.chat.downloads import is_hosted
from core.chat.lookup_cache import Cache
from core.chat.platform import RateLimited, Refused

NAME = "slack"
PAGE = 200
DAY = 86400

# Below this level the SDK logs whole payloads, with what people wrote.
SDK_LOG = logging.getLogger("slack")
SDK_LOG.setLevel(logging.ERROR)

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Identity:
    """The ids of the bot and of its workspace."""

    user: str
    bot: str
    team: str
    enterprise: str | None = None
    url: str = "https://slack.com/"

    def wrote(self, message: Json) -> bool:
        """Whether this bot wrote a message."""
        return message.get("user") == self.user or message.get("bot_id") == self.bot


class SlackClient:
    """Holds the tokens and the HTTP session for calls to Slack."""

    def __init__(self, bot_token: str, app_token: str, url: str | None) -> None:
        self.bot_token = bot_token.strip()
        self.app_token = app_token.strip()
        self._url = (url or AsyncWebClient.BASE_URL).rstrip("/") + "/"
        self._identity: Identity | None = None
        self._is_person = Cache(self._fetch_is_person, DAY)
        self.clock = PlatformClock()
        self.made_at = time.monotonic()
        self.sharing: dict[str, tuple[float, bool]] = {}
        """By key, each upload that is not yet shared: when it ended, and whether it surely did."""

    @cached_property
    def http(self) -> aiohttp.ClientSession:
        """The HTTP session. It is made on first use, because it needs a running loop."""
        return aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=30), trace_configs=[clock_trace(self.clock)]
        )

    @cached_property
    def web(self) -> AsyncWebClient:
        # The SDK's default handler resends after a dropped connection, which can post twice.
        return AsyncWebClient(
            self.bot_token, self._url, session=self.http, retry_handlers=[], logger=SDK_LOG
        )

    async def close(self) -> None:
        await self.http.close()

    async def identity(self) -> Identity:
        """Return who the bot is, after signing in if that has not been done yet."""
        return self._identity or await self.sign_in()

    async def sign_in(self) -> Identity:
        """Ask Slack who the bot is, which also proves the bot token."""
        found = await call(self.web.auth_test())
        if not found.get("bot_id"):
            raise bad_token(BOT_TOKEN, "it is not a bot's token")
        self._identity = Identity(
            found["user_id"],
            found["bot_id"],
            found["team_id"],
            found.get("enterprise_id"),
            found.get("url") or "https://slack.com/",
        )
        return self._identity

    async def socket_url(self) -> str:
        """Ask for the address of a new Socket Mode connection, which also proves the app token."""
        opened = await call(self.web.apps_connections_open(app_token=self.app_token), APP_TOKEN)
        return str(opened["url"])

    async def as_written(self, message: Json) -> Json:
        """Take `bot_id` off a message that a person posted through another app.

        Most bots' posts have a `user` beside it too, so only a look-up tells the two apart.
        """
        user = message.get("user")
        if not (user and message.get("bot_id")) or (await self.identity()).wrote(message):
            return message
        return {**message, "bot_id": None} if await self._is_person.get(user) else message

    async def _fetch_is_person(self, user: str) -> bool:
        try:
            found = (await call(self.web.users_info(user=user)))["user"]
        except Refused:
            return False
        return not (found.get("is_bot") or found.get("is_app_user"))

    def trusts(self, url: str, host: str) -> bool:
        """Whether `url` is on that host of Slack's, or on the configured API host."""
        return is_hosted(url, (host, self._url))


async def pages(
    method: Callable[..., Awaitable[AsyncSlackResponse]],
    field: str,
    waits: bool = False,
    **arguments: Any,
) -> AsyncIterator[list[Json]]:
    """Yield a listing page by page. A short or empty page need not be the last.

    With `waits` a rate limit is waited out, so that the pages before it are not asked for again.
    """
    cursor = None
    while True:
        try:
            page = await call(method(limit=PAGE, cursor=cursor, **arguments))
        except RateLimited as error:
            if not waits:
                raise
            await asyncio.sleep(error.seconds)
            continue
        yield page.get(field) or []
        cursor = (page.get("response_metadata") or {}).get("next_cursor")
        if not cursor:
            return


def qualified(identifier: str) -> str:
    """Return the id of a person or place as the core names it, such as `slack:U0LEAD`."""
    return f"{NAME}:{identifier}"


def bare(identifier: str) -> str:
    """Return an id as Slack names it, without the platform."""
    return identifier.removeprefix(f"{NAME}:")


def timestamp(seconds: float) -> str:
    """Write a time in the form of Slack's message ids."""
    return f"{max(seconds, 0):.6f}"
