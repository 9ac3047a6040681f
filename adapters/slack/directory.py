"""Looks up Slack's people and channels, and puts their names in place of ids in a text."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import structlog

from adapters.slack.api import Json, SlackClient, bare, qualified
from adapters.slack.errors import call
from core.chat.lookup_cache import Cache
from core.chat.platform import Channel, Person, PlatformError, Refused

log = structlog.get_logger()

FRESH_SECONDS = 60
MOST_NAMES = 30
TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
CHANNEL_LABEL = re.compile(r"(<#\w+)\|[^<>]*>")
"""A label names even a private channel, so it is dropped and the channel is looked up."""


class SlackDirectory:
    """Implements `Platform.person`, `channel` and `readable` for Slack."""

    def __init__(self, api: SlackClient) -> None:
        self._api = api
        self._users = Cache(self._fetch_user, FRESH_SECONDS)
        self._groups = Cache(self._fetch_group, FRESH_SECONDS)
        self.channels = Cache(self._fetch_channel, FRESH_SECONDS)

    async def person(self, person: str, groups: Sequence[str]) -> Person:
        me = await self._api.identity()
        user = await self._users.get(bare(person))
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        colleague = user.get("team_id", me.team) == me.team or (
            enterprise is not None and enterprise == me.enterprise
        )
        member = colleague and not user.get("is_stranger") and not user.get("deleted")
        asked = [group for group in groups if group.startswith(qualified("S"))]
        joined = [group for group in asked if bare(person) in await self._groups.get(bare(group))]
        return Person(
            person,
            _name(user) or bare(person),
            guest=not member or bool(user.get("is_restricted") or user.get("is_ultra_restricted")),
            groups=frozenset(joined),
            places=frozenset([qualified(me.team)] if member else []),
        )

    async def group_members(self, group: str) -> frozenset[str]:
        return await self._groups.get(group)

    async def channel(self, channel: str) -> Channel:
        me = await self._api.identity()
        found = await self.channels.get(channel)
        described = describe_channel(found, qualified(me.team))
        return replace(described, joined=bool(found.get("is_member", True)))

    async def readable(self, text: str, people: Mapping[str, str] | None = None) -> str:
        """Put names in place of the ids in a text. Those in `people` need no look-up."""
        text = CHANNEL_LABEL.sub(r"\1>", text)
        names: dict[str, str | None] = {f"@{user}": name for user, name in (people or {}).items()}
        tokens = dict.fromkeys(TOKEN.findall(text))
        unnamed = [target for target, label in tokens if target[0] in "@#" and not label]
        unknown = [target for target in unnamed[:MOST_NAMES] if target not in names]
        names.update(zip(unknown, await asyncio.gather(*map(self._name_of, unknown)), strict=True))
        plain = TOKEN.sub(lambda token: _spell(token[1], token[2] or names.get(token[1])), text)
        return plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    async def _name_of(self, target: str) -> str | None:
        try:
            if target.startswith("@"):
                return _name(await self._users.get(target[1:]))
            found = await self.channels.get(target[1:])
        except PlatformError:
            return None
        # Those who read the answer may not know that this channel exists.
        return "private-channel" if _is_private(found) else found.get("name")

    async def _fetch_user(self, user: str) -> Json:
        found = await call(self._api.web.users_info(user=user))
        return dict(found["user"])

    async def _fetch_channel(self, channel: str) -> Json:
        found = await call(self._api.web.conversations_info(channel=channel))
        return dict(found["channel"])

    async def _fetch_group(self, group: str) -> frozenset[str]:
        try:
            found = await call(self._api.web.usergroups_users_list(usergroup=group))
        except Refused as error:
            # Groups only grant, so one that cannot be read is safely empty.
            log.warning("slack.group_unreadable", group=group, cause=str(error))
            return frozenset()
        return frozenset(found.get("users") or ())


def describe_channel(channel: Json, workspace: str) -> Channel:
    """Convert what Slack says about a channel."""
    name = channel.get("name") or ""
    return Channel(workspace, private=_is_private(channel), shared=is_shared(channel), name=name)


def people_in(text: str) -> list[str]:
    """List the users whose names `readable` needs for a text."""
    tokens = dict.fromkeys(TOKEN.findall(text))
    return [target[1:] for target, label in tokens if target[0] == "@" and not label][:MOST_NAMES]


def is_shared(channel: Json) -> bool:
    """Whether a channel is shared with another organisation, or is about to be."""
    return bool(channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"))


def _is_private(channel: Json) -> bool:
    return any(channel.get(flag) for flag in ("is_private", "is_group", "is_im", "is_mpim"))


def _name(user: Json) -> str | None:
    profile = user.get("profile") or {}
    names = (profile.get("display_name"), profile.get("real_name"), user.get("real_name"))
    return next(filter(None, names), user.get("name"))


def _spell(target: str, label: str | None) -> str:
    """Return what a person sees in place of `<target|label>`."""
    if target.startswith("@"):
        return f"@{label or 'someone'}"
    if target.startswith("#"):
        return f"#{label or 'channel'}"
    if target.startswith("!"):
        return label or ("@group" if "^" in target else f"@{target[1:]}")
    # Slack links whatever looks like an address, such as the file name `notes.md`.
    if label and re.sub(r"^\w+:(//)?", "", target) == label:
        return label
    return f"{label} ({target})" if label and label != target else target
