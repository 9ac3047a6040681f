"""Turns a post into the arguments of Slack's methods."""

import hashlib
import re

from adapters.slack.api import Json, bare
from adapters.slack.outgoing.table_block import table_block
from core.chat.emoji import LABELS
from core.chat.posts import REMARK_ROOM, Piece, Post, SmallPrint
from core.chat.rendering.choices import CHOICE
from core.chat.rendering.tables import Table

SECTION = 3000
PART = SECTION - REMARK_ROOM - len("<@U0123456789ABCDEF> ")
"""The most text in one message: one section, less the room for a remark and a ping."""
TEXT_BYTES = 4000
"""The most that an edit takes as `text`. With blocks, that is only the notification."""
EVENT_TYPE = "threadlore_post"


def content(post: Post, key: str = "") -> Json:
    """Return the arguments that posting and editing share.

    Slack may drop metadata, so the first block's id carries `key` as well. Blocks also spare a
    message the "edited" label.
    """
    whole = _pinged(post, _without_mentions(post.text))
    pieces = post.pieces if post.pieces and not post.ping else [whole]
    blocks = [block for piece in pieces for block in _blocks(piece)]
    if post.choices:
        # They answer the text, so they stand before any small print.
        kinds = [block["type"] for block in blocks]
        blocks.insert(kinds.index("context") if "context" in kinds else len(kinds), _choices(post))
    if post.buttons:
        blocks.append(_actions({sign.value: LABELS[sign] for sign in post.buttons}))
    if blocks:
        blocks[0]["block_id"] = _tag(key)
    notification = whole.encode(errors="replace")[:TEXT_BYTES].decode(errors="ignore")
    return {"text": notification, "blocks": blocks, "parse": "none", "link_names": False}


def message(post: Post, key: str) -> Json:
    """Return the arguments for a new message that carries `key`."""
    arguments = content(post, key)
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


def _blocks(piece: Piece) -> list[Json]:
    if isinstance(piece, Table):
        return [table_block(piece)]
    if isinstance(piece, SmallPrint):
        return [{"type": "context", "elements": [mrkdwn_object(piece.text)]}]
    texts = (piece[start : start + SECTION] for start in range(0, len(piece), SECTION))
    return [{"type": "section", "text": mrkdwn_object(text), "expand": True} for text in texts]


def mrkdwn_object(text: str) -> Json:
    """Wrap rendered text for a block. Without `verbatim`, a bare @here would notify everyone."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _choices(post: Post) -> Json:
    return _actions({f"{CHOICE}{number}": label for number, label in enumerate(post.choices, 1)})


def _actions(labels: dict[str, str]) -> Json:
    """Return a row of buttons, given the label for each value."""
    elements = [
        {
            "type": "button",
            "action_id": value,
            "value": value,
            "text": {"type": "plain_text", "text": label, "emoji": True},
        }
        for value, label in labels.items()
    ]
    return {"type": "actions", "elements": elements}
