"""Turns a post into the arguments of the SDK's methods.

Discord forgets a nonce within minutes and has no metadata, so a message carries its key in the ids
of its buttons or, if it has none, in zero-width characters after its text.
"""

import hashlib
import io
import re
from typing import Any

import discord

from adapters.discord.connection.api import snowflake
from core.chat.emoji import LABELS
from core.chat.platform_ids import is_group
from core.chat.posts import REMARK_ROOM, Post
from core.chat.rendering.choices import CHOICE
from core.chat.rendering.splitting import split_line

MESSAGE_LIMIT = 2000
HIDDEN_TAG_BITS = 32
PART = MESSAGE_LIMIT - REMARK_ROOM - len("<@&9223372036854775807>\n ") - HIDDEN_TAG_BITS
"""The most text in one message, which leaves room for a remark, a ping and the key."""
ALT_TEXT = 1024
NAME_LIMIT = 100
DEFAULT_NAME = "Question"

_DIGITS = str.maketrans("01", "\u200b\u200c")
_HIDDEN_TAG = re.compile(f" ?[\u200b\u200c]{{{HIDDEN_TAG_BITS}}}$")


def content(post: Post, key: str) -> dict[str, Any]:
    """Return the text and the buttons, which carry `key`.

    An edit with these notifies nobody, and keeps the message's flags.
    """
    text = f"{_mention(post.ping)}\n{post.text}" if post.ping else post.text
    tag = _tag(key)
    view = _buttons(post, tag)
    # The space keeps the tag out of an address that ends the text.
    return {"content": text if view else f"{text} {_hidden_tag(tag)}", "view": view}


def files(post: Post) -> list[discord.File]:
    """Return a post's files. An edit that is given them drops any others."""
    return [
        discord.File(io.BytesIO(one.data), one.name, description=one.description[:ALT_TEXT] or None)
        for one in post.files
    ]


def message(post: Post, key: str) -> dict[str, Any]:
    """Return the arguments for a new message that carries `key`."""
    arguments = {**content(post, key), "nonce": _tag(key), "suppress_embeds": True}
    if post.ping:
        whom = [discord.Object(_id_of(post.ping))]
        users, roles = ([], whom) if is_group(post.ping) else (whom, [])
        arguments["allowed_mentions"] = discord.AllowedMentions(users=users, roles=roles)
    if post.files:
        arguments["files"] = files(post)
    return arguments


def carries(posted: discord.Message, key: str) -> bool:
    """Whether a message was sent with this key."""
    tag = _tag(key)
    # The SDK leaves the attribute unset when Discord omits the field.
    rows = [row for row in getattr(posted, "components", ()) if isinstance(row, discord.ActionRow)]
    ids = [button.custom_id or "" for row in rows for button in row.children]
    return posted.content.endswith(_hidden_tag(tag)) or any(name.endswith(tag) for name in ids)


def without_hidden_tag(text: str) -> str:
    """Remove the zero-width characters that carry a message's key."""
    return _HIDDEN_TAG.sub("", text)


def without_markup(text: str) -> str:
    """Undo the bold and the escapes in the bot's own text, for a place that shows plain text."""
    return re.sub(r"\\([^\w\s]|_)|\*\*", r"\1", text)


def thread_name(question: str) -> str:
    """Shorten a question to a name that Discord accepts for a thread."""
    words = " ".join(question.split())
    if not words:
        return DEFAULT_NAME
    name = next(split_line(words, NAME_LIMIT - 1, lambda start, end: words[start:end]))
    return name if name == words else f"{name.rstrip()}…"


def _id_of(person_or_role: str) -> int:
    return snowflake(person_or_role.rpartition(":")[2])


def _mention(person_or_role: str) -> str:
    return f"<@{'&' if is_group(person_or_role) else ''}{_id_of(person_or_role)}>"


def _tag(key: str) -> str:
    """Return a hash of a key that is short enough for a nonce."""
    return hashlib.sha256(key.encode()).hexdigest()[:24]


def _hidden_tag(tag: str) -> str:
    """Spell the start of a tag in zero-width characters."""
    number = int(tag[: HIDDEN_TAG_BITS // 4], 16)
    return f"{number:0{HIDDEN_TAG_BITS}b}".translate(_DIGITS)


def _buttons(post: Post, tag: str) -> discord.ui.View | None:
    if not (post.buttons or post.choices):
        return None
    view = discord.ui.View(timeout=None)
    for number, label in enumerate(post.choices, 1):
        name, style = f"{CHOICE}{number}:{tag}", discord.ButtonStyle.primary
        view.add_item(discord.ui.Button(label=label, custom_id=name, style=style, row=0))
    for sign in dict.fromkeys(post.buttons):
        row = 1 if post.choices else None
        view.add_item(discord.ui.Button(label=LABELS[sign], custom_id=f"{sign}:{tag}", row=row))
    view.stop()  # Or the SDK keeps it for ever, to hand it clicks.
    return view
