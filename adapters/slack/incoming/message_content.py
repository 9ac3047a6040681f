"""Reads the words that a Slack message holds outside its `text`: in blocks and attachments."""

import html
from typing import Any

from adapters.slack.api import Json

IDS = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "emoji": ":{name}:"}
INLINE = {"rich_text_section", "rich_text_quote", "rich_text_preformatted"}


def whole_text(raw: Json) -> str:
    """Return all that a workflow's or an alert's post shows. Blocks replace its `text`."""
    body = _words(raw.get("blocks")) or raw.get("text")
    return _lines([body, *map(attachment_text, raw.get("attachments") or ())])


def attachment_text(attachment: Json) -> str:
    """Return the words of an attachment, which may be a forwarded message."""
    fields = [f"{f.get('title', '')}: {f.get('value', '')}" for f in attachment.get("fields") or ()]
    forwarded = [entry.get("message") for entry in attachment.get("message_blocks") or ()]
    body = attachment.get("text") or _words(forwarded)
    heading = [attachment.get("pretext"), attachment.get("title")]
    shown = _lines([*heading, body, *fields, _words(attachment.get("blocks"))])
    return shown or attachment.get("fallback") or ""


def tables(holder: Json) -> list[str]:
    """Return the tables among a message's or an attachment's blocks, as Markdown."""
    return [_table(block) for block in holder.get("blocks") or () if block.get("type") == "table"]


def _table(block: Json) -> str:
    rows = [
        [" ".join(_words(cell).split()).replace("|", "\\|") for cell in row]
        for row in block.get("rows") or ()
    ]
    if rows:
        rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _words(node: Any) -> str:
    """Return the text of any block or element, escaped as a message's `text` is."""
    if isinstance(node, list):
        return _lines([_words(item) for item in node])
    if not isinstance(node, dict):
        return ""
    kind, text = node.get("type"), node.get("text") or node.get("url")
    if kind == "table":
        return _table(node)
    if kind in IDS:
        return IDS[kind].format_map(node)
    if kind in INLINE:
        return "".join(map(_words, node.get("elements") or ()))
    if isinstance(text, str):
        return text if kind == "mrkdwn" else html.escape(text, quote=False)
    return _words([node.get(part) for part in ("text", "fields", "elements", "blocks")])


def _lines(texts: list[str | None]) -> str:
    return "\n".join(text for text in texts if text)
