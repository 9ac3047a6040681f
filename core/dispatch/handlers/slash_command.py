"""Opens a thread for `/ask`, which leaves no message in the channel to reply to."""

from dataclasses import replace

from core.chat.events import Message
from core.chat.platform import Platform
from core.chat.posts import Post
from core.chat.rendering.bounds import cut
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import clipped
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Asker
from core.dispatch.platform_chat import PlatformChat
from core.dispatch.request import Request

LONGEST_SHOWN = 3000
LONGEST_MEANT = 100
READ_WHOLE = "I have the whole question."


async def needs_thread(platform: Platform, message: Message) -> bool:
    """Whether this is `/ask` at the top level of a channel that has threads."""
    if not message.slash or message.direct or message.address.thread:
        return False
    return not (await platform.channel(message.address)).threadless


async def open_thread(chat: PlatformChat, message: Message, asker: Asker) -> None:
    """Post the question, and put it into the inbox again as if it were that post."""
    key = PostKey(PostKind.QUESTION, message.key)
    text = await chat.platform.readable(message.text)
    shown = cut(escape(text[: 2 * LONGEST_SHOWN] or "help"), LONGEST_SHOWN, READ_WHOLE)
    post = Post(f"**{escape(asker.name)}** asked: {shown}")
    await outbox.put(chat.db, key, message.address, post, asker.id)
    if posted := await chat.delivered(key):
        thread = replace(message.address, thread=posted[0])
        await chat.accept(replace(message, address=thread, id=posted[0], slash=False))


async def who_asked(platform: Platform, message: Message, request: Request) -> str:
    """Write the line above a reply whose question stands nowhere in the conversation."""
    verb = "replied" if message.is_choice else "asked"
    line = f"{request.asker.name} {verb}: {' '.join(request.text.split())}"
    if message.direct and message.quoted:
        meant = await platform.readable(message.quoted[0].text[:LONGEST_SHOWN])
        line += f" “{clipped(meant, LONGEST_MEANT)}”"
    return line
