"""Lists Slack's people, user groups and channels, so that they can be found by name."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.slack.api import Json, SlackClient, bare, pages, qualified
from adapters.slack.errors import call
from core.chat.lookup_cache import Cache
from core.chat.names import Kind, Named
from core.chat.platform import RateLimited, Refused

FRESH_SECONDS = 60
SLACKBOT = "USLACKBOT"


class SlackNames:
    """Implements `Names` for Slack, which has no search by name: each list is read whole."""

    def __init__(self, api: SlackClient) -> None:
        self._api = api
        self._people = Cache(self._fetch_people, FRESH_SECONDS)
        self._workspace = Cache(self._fetch_workspace, FRESH_SECONDS)

    async def people(self, name: str) -> list[Named]:
        return await self._people.get("")

    async def person(self, person: str) -> Named:
        found = await _patiently(lambda: self._api.web.users_info(user=bare(person)))
        return _person(found["user"], await self._workspace.get(""))

    async def groups(self) -> list[Named]:
        workspace = await self._workspace.get("")
        return [
            Named(qualified(group["id"]), Kind.GROUP, group["handle"], (group["name"],), workspace)
            for group in await self._fetch_groups()
        ]

    async def channels(self) -> list[Named]:
        """A private channel is listed only once the bot is in it."""
        workspace = await self._workspace.get("")
        listing = pages(
            self._api.web.conversations_list,
            "channels",
            waits=True,
            types="public_channel,private_channel",
        )
        return [_channel(one, workspace) async for page in listing for one in page]

    async def workspaces(self) -> list[Named]:
        return [await self._workspace.get("")]

    async def _fetch_people(self, _: str) -> list[Named]:
        workspace = await self._workspace.get("")
        listing = pages(self._api.web.users_list, "members", waits=True)
        return [_person(user, workspace) async for page in listing for user in page]

    async def _fetch_groups(self) -> list[Json]:
        try:
            return list((await _patiently(self._api.web.usergroups_list))["usergroups"])
        except Refused:
            return []  # The free plan has no user groups.

    async def _fetch_workspace(self, _: str) -> Named:
        found = await _patiently(self._api.web.auth_test)
        return Named(qualified(found["team_id"]), Kind.WORKSPACE, found.get("team") or "")


async def _patiently(request: Callable[[], Awaitable[AsyncSlackResponse]]) -> Any:
    while True:
        try:
            return await call(request())
        except RateLimited as error:
            await asyncio.sleep(error.seconds)


def _person(user: Json, workspace: Named) -> Named:
    profile = user.get("profile") or {}
    # The full name leads, since a display name is often just a first name.
    names = (profile.get("real_name"), profile.get("display_name"), user.get("name"))
    name, *others = [name for name in names if name] or [""]
    return Named(
        qualified(user["id"]),
        Kind.PERSON,
        name,
        tuple(others),
        workspace,
        is_bot=bool(user.get("is_bot") or user.get("is_app_user") or user["id"] == SLACKBOT),
        is_guest=bool(user.get("is_restricted") or user.get("is_stranger")),
        is_closed=bool(user.get("deleted")),
    )


def _channel(channel: Json, workspace: Named) -> Named:
    return Named(
        qualified(channel["id"]),
        Kind.CHANNEL,
        channel["name"],
        workspace=workspace,
        is_closed=bool(channel.get("is_archived")),
        is_public=not channel.get("is_private"),
        lacks_bot=not channel.get("is_member"),
    )
