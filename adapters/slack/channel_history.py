"""Lists the bot's channels on Slack, and reads their history page by page."""

import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from adapters.slack.api import NAME, PAGE, Json, SlackClient, bare, pages, qualified, timestamp
from adapters.slack.directory import SlackDirectory, describe_channel, people_in
from adapters.slack.errors import call, missing_scope
from adapters.slack.incoming import incoming_events
from adapters.slack.incoming.missed_messages import END_OF_TIME
from core.chat.channel_history import (
    UNKNOWN_AUTHOR,
    JoinedChannel,
    Page,
    Pause,
    Transcribed,
    no_pause,
    own_words,
)
from core.chat.events import Address, Message
from core.chat.platform import Gone, Refused

ROOT_SECONDS = 365 * 86400
"""Slack lists threads only through their roots, so older roots are looked at for late replies."""
NAME_SECONDS = 6 * 3600
KINDS = "public_channel,private_channel"


class SlackHistory:
    """Implements `HistoryReader` for Slack."""

    pause_seconds = 2.0

    def __init__(
        self,
        api: SlackClient,
        directory: SlackDirectory,
        link: Callable[[Address, str], Awaitable[str]],
    ) -> None:
        self._api = api
        self._directory = directory
        self._link = link
        self._names: dict[str, tuple[str, float]] = {}
        """By user, the name and when it expires. The directory forgets too soon for a backfill."""

    async def channels(self) -> list[JoinedChannel]:
        place = qualified((await self._api.identity()).team)
        scopes = (await call(self._api.web.auth_test())).headers.get("x-oauth-scopes")
        return [
            JoinedChannel(
                Address(NAME, raw["id"]),
                raw["name"],
                describe_channel(raw, place),
                is_archived=bool(raw.get("is_archived")),
                problem=_problem(raw, scopes),
            )
            async for page in pages(self._api.web.users_conversations, "channels", types=KINDS)
            for raw in page
        ]

    async def page(self, address: Address, since: float, cursor: str | None, pause: Pause) -> Page:
        if address.thread:
            return await self._thread_page(address, since, cursor, pause)
        oldest, latest = timestamp(since - ROOT_SECONDS), cursor or END_OF_TIME
        found, has_more = await self._read(address, pause, oldest=oldest, latest=latest)
        last = found[-1]["ts"] if has_more else None
        # A reply that was also sent to the channel is read with its thread.
        own = [raw for raw in found[::-1] if raw.get("thread_ts") in (None, raw["ts"])]
        replied = {raw["ts"]: float(raw.get("latest_reply") or 0) for raw in own}
        recent = [raw for raw in own if float(raw["ts"]) > since]
        messages = await self._transcribe_all(recent, address.channel, pause)
        page = _page(messages, max(float(last or 0), since), float(latest), last)
        return replace(page, threads={root: at for root, at in replied.items() if at > since})

    async def message(self, address: Address, message: str) -> Transcribed | None:
        if address.thread == message:
            address = Address(NAME, address.channel)
        try:
            found, _ = await self._read(
                address, no_pause, oldest=message, latest=message, inclusive=True
            )
        except Gone:
            return None
        wanted = [raw for raw in found if raw["ts"] == message]
        return next(iter(await self._transcribe_all(wanted, address.channel, no_pause)), None)

    async def transcribe(
        self, message: Message, pause: Pause = no_pause, edited_at: float = 0
    ) -> Transcribed:
        words = own_words(message)
        names = {user: await self._name(user, pause) for user in people_in(words)}
        return Transcribed(
            message,
            await self._name(bare(message.author), pause),
            await self._directory.readable(words, names),
            await self._link(message.address, message.id),
            edited_at,
        )

    async def _thread_page(
        self, address: Address, since: float, cursor: str | None, pause: Pause
    ) -> Page:
        oldest = cursor or timestamp(since)
        try:
            found, has_more = await self._read(address, pause, oldest=oldest)
        except Gone:
            return _page([], since, math.inf, None)
        last = found[-1]["ts"] if has_more else None
        if cursor:
            found = [raw for raw in found if raw["ts"] != address.thread]
        messages = await self._transcribe_all(found, address.channel, pause)
        return _page(messages, float(oldest), float(last or math.inf), last)

    async def _read(self, address: Address, pause: Pause, **span: Any) -> tuple[list[Json], bool]:
        """Return the first page that holds a message, and whether more pages follow.

        Slack's own cursors expire, so the caller goes on from the last message instead.
        """
        method: Any = self._api.web.conversations_history
        if address.thread:
            method, span["ts"] = self._api.web.conversations_replies, address.thread
        cursor = None
        while True:
            await pause()
            page = await call(method(channel=address.channel, limit=PAGE, cursor=cursor, **span))
            found = page.get("messages") or []
            cursor = (page.get("response_metadata") or {}).get("next_cursor")
            # Every page of a thread repeats its root.
            if not cursor or any(raw["ts"] != address.thread for raw in found):
                return found, bool(cursor)

    async def _transcribe_all(
        self, found: list[Json], channel: str, pause: Pause
    ) -> list[Transcribed]:
        me, transcribed = await self._api.identity(), []
        for raw in found:
            if me.wrote(raw):
                transcribed.append(Transcribed(incoming_events.message(raw, channel, me)))
            elif said := incoming_events.spoken(await self._api.as_written(raw), channel, me):
                edited_at = float((raw.get("edited") or {}).get("ts") or 0)
                transcribed.append(await self.transcribe(said, pause, edited_at))
        return transcribed

    async def _name(self, user: str, pause: Pause) -> str:
        name, expires = self._names.get(user, ("", -math.inf))
        if time.monotonic() > expires:
            await pause()
            try:
                name = (await self._directory.person(qualified(user), ())).name
            except Refused:
                name = UNKNOWN_AUTHOR
            self._names[user] = name, time.monotonic() + NAME_SECONDS
        return name


def _page(messages: list[Transcribed], start: float, end: float, cursor: str | None) -> Page:
    """Make the page of what lies between two times. On Slack a message's id is its time."""
    return Page(messages, start, end, lambda message: start < float(message) < end, cursor=cursor)


def _problem(channel: Json, scopes: str | None) -> str:
    """Name the scope that reading a channel needs, if Slack's list of granted ones lacks it."""
    needed = "groups:history" if channel.get("is_private") else "channels:history"
    if scopes is None or needed in (scope.strip() for scope in scopes.split(",")):
        return ""
    return str(missing_scope(needed))
