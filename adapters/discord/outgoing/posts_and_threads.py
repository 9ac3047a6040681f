"""Sends and changes the bot's messages on Discord, and opens the threads that hold them."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import Final

import discord

from adapters.discord import errors
from adapters.discord.connection.api import DiscordClient, snowflake
from adapters.discord.directory import DiscordDirectory
from adapters.discord.errors import translated
from adapters.discord.incoming import incoming_events
from adapters.discord.outgoing import message_payloads
from core.chat.events import Address
from core.chat.platform import Gone, RateLimited
from core.chat.posts import Post

ARCHIVE_MINUTES: Final = 1440


async def send(
    api: DiscordClient, directory: DiscordDirectory, address: Address, post: Post, key: str
) -> str:
    """Post one message, after opening its thread if need be. Returns the message's id."""
    conversation = await api.conversation(address)
    if root := await _root_without_thread(api, address):
        context = await incoming_events.context_of(api, await api.channel(address.channel))
        question = await directory.readable(incoming_events.message(root, context).text)
        if root.author == api.user:
            question = message_payloads.without_markup(question)
        with _limited_as("new threads"), translated("Create Public Threads"):
            await _open_thread(api, root, message_payloads.thread_name(question))
    permissions = ["Send Messages in Threads" if address.thread else "Send Messages"]
    if post.files:
        permissions.append("Attach Files")
    with _limited_as(f"send in {conversation.id}"), translated(*permissions):
        sent = await conversation.send(**message_payloads.message(post, key))
    return str(sent.id)


async def change(
    api: DiscordClient,
    address: Address,
    message: str,
    act: Callable[[discord.PartialMessage], Awaitable[object]],
    *permissions: str,
) -> None:
    """Apply `act` to a message. An archived thread allows no change, so it is unarchived first."""
    conversation = await api.conversation(address)
    target = conversation.get_partial_message(snowflake(message))
    with _limited_as(f"{act.__name__} in {conversation.id}"), translated(*permissions):
        try:
            await act(target)
        except discord.HTTPException as error:
            if error.code != errors.ARCHIVED:
                raise
            await api.http.edit_channel(conversation.id, archived=False)
            await act(target)


@contextlib.contextmanager
def _limited_as(kind: str) -> Iterator[None]:
    """Say what a rate limit is about. Discord counts new threads, and each thread, apart."""
    try:
        yield
    except RateLimited as error:
        raise RateLimited(error.seconds, kind) from None


async def _root_without_thread(api: DiscordClient, address: Address) -> discord.Message | None:
    """Return the message on which the address's thread has yet to be opened, if there is one."""
    if not address.thread or api.get_channel(snowflake(address.thread)):
        return None
    if root := api.recent(address):
        return root
    with contextlib.suppress(Gone):
        await api.channel(address.thread)
        return None
    with translated("Read Message History"):
        channel = api.get_partial_messageable(snowflake(address.channel))
        return await channel.fetch_message(snowflake(address.thread))


async def _open_thread(api: DiscordClient, root: discord.Message, name: str) -> None:
    try:
        await api.http.start_thread_with_message(
            root.channel.id, root.id, name=name, auto_archive_duration=ARCHIVE_MINUTES
        )
    except discord.HTTPException as error:
        bad_name = error.code in (errors.INVALID_FORM, errors.NAME_BLOCKED)
        if bad_name and name != message_payloads.DEFAULT_NAME:
            await _open_thread(api, root, message_payloads.DEFAULT_NAME)
        elif error.code != errors.HAS_THREAD:
            raise
