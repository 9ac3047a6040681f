"""Turns a post into the arguments of Slack's methods."""

import hashlib
import re

from adapters.slack.api import Json, bare
from core.chat.emoji import LABELS
from core.chat.posts import REMARK_ROOM, Post

SECTION = 3000
PART = SECTION - REMARK_ROOM - len("<@U0123456789ABCDEF> ")
"""The most text in one message: one section, less the room for a remark and a ping."""
TEXT_BYTES = 4000
"""The most that an edit takes as `text`. With blocks, that is only the notification."""
EVENT_TYPE = "threadlore_post"


def content(post: Post) -> Json:
    """Return the arguments that posting and editing share.

    Blocks also spare a message the "edited" label.
    """
    whole = _pinged(post, _without_mentions(post.text))
    blocks = [_section(whole[start : start + SECTION]) for start in range(0, len(whole), SECTION)]
    if post.buttons:
        blocks.append(_buttons(post))
    notification = whole.encode(errors="replace")[:TEXT_BYTES].decode(errors="ignore")
    return {"text": notification, "blocks": blocks, "parse": "none", "link_names": False}


def message(post: Post, key: str) -> Json:
    """Return the arguments for a new message that carries `key`.

    Slack may drop metadata, so the first block's id carries the key as well.
    """
    arguments = content(post)
    if arguments["blocks"]:
        arguments["blocks"][0]["block_id"] = _tag(key)
    metadata = {"event_type": EVENT_TYPE, "event_payload": {"key": key}}
    return {**arguments, "metadata": metadata, "unfurl_links": False, "unfurl_media": False}


def comment(post: Post) -> str:
    """Return the text that goes beside a file.

    An upload cannot turn parsing off, so links and names are broken up.
    """
    spelt = re.sub(r"<(\w+:[^<>|]*)\|([^<>]*)>", r"\2 (\1)", _without_mentions(post.text))
    return _pinged(post, re.sub(r":(?=//)|(?<!\w)@", "\\g<0>\u200b", spelt))


def title(name: str, key: str) -> str:
    """Return a file's title, which carries the key because an upload takes no metadata."""
    return f"{name} ({_tag(key)})"


def carries(posted: Json, key: str) -> bool:
    """Whether a message was sent with this key."""
    tag = _tag(key)
    return (
        (posted.get("metadata") or {}).get("event_payload") == {"key": key}
        or any(block.get("block_id") == tag for block in posted.get("blocks") or ())
        or any(file.get("title", "").endswith(f"({tag})") for file in posted.get("files") or ())
    )


def _tag(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:8]


def _without_mentions(text: str) -> str:
    """Escape every mention, even in text that was not rendered. Slack cannot turn them off."""
    return re.sub(r"<(?=[@!])", "&lt;", text)


def _pinged(post: Post, text: str) -> str:
    return f"<@{bare(post.ping)}> {text}" if post.ping else text


def _section(mrkdwn: str) -> Json:
    # Without `verbatim`, a bare @here in a block notifies the channel.
    text = {"type": "mrkdwn", "text": mrkdwn, "verbatim": True}
    return {"type": "section", "text": text, "expand": True}


def _buttons(post: Post) -> Json:
    elements = [
        {
            "type": "button",
            "action_id": sign.value,
            "value": sign.value,
            "text": {"type": "plain_text", "text": LABELS[sign], "emoji": True},
        }
        for sign in dict.fromkeys(post.buttons)
    ]
    return {"type": "actions", "elements": elements}
