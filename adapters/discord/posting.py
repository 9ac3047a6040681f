"""Sending and changing the bot's messages, and the threads that hold them."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Final

import discord

from adapters.discord import errors, inbound, outbound
from adapters.discord.connection.api import Api, snowflake
from adapters.discord.directory import Directory
from adapters.discord.errors import translated
from core.chat.events import Address
from core.chat.platform import Gone
from core.chat.posts import Post

ARCHIVE_MINUTES: Final = 1440


async def send(api: Api, directory: Directory, address: Address, post: Post, key: str) -> str:
    conversation = await api.conversation(address)
    if root := await _root_without_thread(api, address):
        room = await inbound.room_of(api, await api.channel(address.channel))
        question = await directory.readable(inbound.message(root, room).text)
        with translated("Create Public Threads"):
            await _open_thread(api, root, outbound.thread_name(question))
    sending = "Send Messages in Threads" if address.thread else "Send Messages"
    with translated(sending, *(["Attach Files"] if post.file else [])):
        return str((await conversation.send(**outbound.message(post, key))).id)


async def change(
    api: Api,
    address: Address,
    message: str,
    act: Callable[[discord.PartialMessage], Awaitable[object]],
    *permissions: str,
) -> None:
    """Nothing in an archived thread can be changed, so it is woken first."""
    conversation = await api.conversation(address)
    target = conversation.get_partial_message(snowflake(message))
    with translated(*permissions):
        try:
            await act(target)
        except discord.HTTPException as error:
            if error.code != errors.ARCHIVED:
                raise
            await api.http.edit_channel(conversation.id, archived=False)
            await act(target)


async def _root_without_thread(api: Api, address: Address) -> discord.Message | None:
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


async def _open_thread(api: Api, root: discord.Message, name: str) -> None:
    try:
        await api.http.start_thread_with_message(
            root.channel.id, root.id, name=name, auto_archive_duration=ARCHIVE_MINUTES
        )
    except discord.HTTPException as error:
        bad_name = error.code in (errors.INVALID_FORM, errors.NAME_BLOCKED)
        if bad_name and name != outbound.DEFAULT_NAME:
            await _open_thread(api, root, outbound.DEFAULT_NAME)
        elif error.code != errors.HAS_THREAD:
            raise
