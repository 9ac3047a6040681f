"""Hands the gateway's events to the core."""

import asyncio
import copy
from collections.abc import Callable, Coroutine
from typing import Any

import discord
import structlog

from adapters.discord.connection.api import NAME, DiscordClient, qualified
from adapters.discord.incoming import channel_changes, incoming_events, interactions
from adapters.discord.incoming.home_command import HomeCommand, is_for_home
from core.chat.emoji import sign_of
from core.chat.events import ChannelChange, Deletion, Edit, Reaction
from core.chat.platform import Accept, Refused

log = structlog.get_logger()


class GatewayListener:
    """Turns each of the gateway's events into the core's, and passes it to `accept`."""

    def __init__(
        self,
        api: DiscordClient,
        accept: Accept,
        on_connect: Callable[[], None],
        home: HomeCommand | None = None,
    ) -> None:
        self._api = api
        self._accept = accept
        self._on_connect = on_connect
        self._home = home or HomeCommand()
        self._tasks: set[asyncio.Task[None]] = set()

    def handle(self, event: str, *details: Any) -> None:
        """Start a task for one event of the SDK's, if the core has a use for it."""
        match event, details:
            case "connect", ():
                # A new session, to which nothing is replayed.
                self._api.live = True
                log.info("discord.connected")
                self._on_connect()
                self._start(interactions.register(self._api))
            case "resumed", ():
                self._api.live = True
            case "message", (raw,):
                self._start(self._message(copy.copy(raw)))  # An edit would change it in place.
            case "raw_message_edit", (change,):
                self._start(self._edit(change.message))
            case "raw_message_delete", (gone,):
                self._start(self._deletion(gone, {gone.message_id}))
            case "raw_bulk_message_delete", (gone,):
                self._start(self._deletion(gone, gone.message_ids))
            case "raw_reaction_add" | "raw_reaction_remove", (raw,):
                # A reaction has no id, but a replay keeps its number in the session.
                number = f"{self._api.ws.session_id}:{self._api.ws.sequence}"
                self._start(self._reaction(raw, number))
            case "interaction", (interaction,):
                self._start(self._interaction(interaction))
            case _ if change := channel_changes.change_in(self._api, event, details):
                self._start(self._channel_change(change))

    async def stop(self) -> None:
        """Cancel the tasks that are still running."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            return
        if error := task.exception():
            log.error("discord.not_accepted", cause=type(error).__name__)
            if not isinstance(error, Refused):
                self._on_connect()  # Discord will not send it again, so it has to be fetched.

    async def _context(self, channel: int, in_server: bool) -> incoming_events.ChannelContext:
        """Describe a channel. Only an archived thread, whose parent is not known, costs a call."""
        if not in_server:
            return incoming_events.direct_context(channel, await self._api.sign_in())
        return await incoming_events.context_of(self._api, await self._api.channel(str(channel)))

    async def _context_of(self, raw: discord.Message) -> incoming_events.ChannelContext:
        return await self._context(raw.channel.id, not isinstance(raw.channel, discord.DMChannel))

    async def _message(self, raw: discord.Message) -> None:
        if raw.author.bot:
            return
        if said := incoming_events.spoken(raw, await self._context_of(raw)):
            await self._accept(said)

    async def _edit(self, raw: discord.Message) -> None:
        # A link's preview or a new thread also counts as a change, but leaves this time alone.
        if raw.author.bot or not raw.edited_at:
            return
        if said := incoming_events.spoken(raw, await self._context_of(raw)):
            await self._accept(Edit(said, raw.edited_at.timestamp()))

    async def _deletion(
        self,
        gone: discord.RawMessageDeleteEvent | discord.RawBulkMessageDeleteEvent,
        messages: set[int],
    ) -> None:
        context = await self._context(gone.channel_id, bool(gone.guild_id))
        for message in sorted(messages):
            await self._accept(Deletion(NAME, context.address.channel, str(message)))

    async def _channel_change(self, change: ChannelChange) -> None:
        await self._accept(change)

    async def _reaction(self, raw: discord.RawReactionActionEvent, number: str) -> None:
        sign = sign_of(str(raw.emoji))
        if not sign or (raw.member and raw.member.bot):
            return
        context = await self._context(raw.channel_id, bool(raw.guild_id))
        if raw.user_id != context.bot:
            channel, message = context.address.channel, str(raw.message_id)
            person = qualified(raw.user_id)
            added = raw.event_type == "REACTION_ADD"
            await self._accept(Reaction(number, NAME, channel, message, person, sign, added))

    async def _interaction(self, interaction: discord.Interaction) -> None:
        if is_for_home(interaction):
            await self._home.handle(interaction, self._accept)
        elif interaction.channel:
            context = await incoming_events.context_of(self._api, interaction.channel)
            await interactions.handle(interaction, context, self._accept)
