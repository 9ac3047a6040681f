"""Turns Slack's payloads into the core's events. Nothing here waits or calls Slack."""

import re
import time
from dataclasses import replace

from adapters.slack.api import NAME, Identity, Json, qualified
from adapters.slack.emoji import sign_of
from adapters.slack.incoming import message_content
from core.chat.events import (
    Address,
    Choice,
    Deletion,
    Edit,
    Event,
    Message,
    Quoted,
    Reaction,
    Sign,
    Upload,
)
from core.chat.rendering.choices import choice_number

# Joins, topic changes and the like also arrive as messages, so subtypes are allowed by name.
SPOKEN = {None, "file_share", "thread_broadcast", "me_message"}
SLACKBOT = "USLACKBOT"
SYSTEM = "USLACK"
MENTION = re.compile(r"<(?:@|!(?:subteam\^|here|channel|everyone))")


def translate(payload: Json, me: Identity) -> Event | None:
    """Convert a payload to an event, or return None if the core has no use for it."""
    if "command" in payload:
        return _command(payload, me)
    if payload.get("type") == "block_actions":
        return _click(payload)
    event = payload.get("event") or {}
    shared = bool(payload.get("is_ext_shared_channel"))
    match event.get("type"), event.get("subtype"):
        case "reaction_added" | "reaction_removed", _:
            return _reaction(event, me)
        case "message", "message_deleted":
            return Deletion(NAME, event["channel"], event["deleted_ts"])
        case "message", "message_changed":
            return _change(event, me, shared)
        case "message" | "app_mention", _:
            return spoken(event, event["channel"], me, shared)
    return None


def spoken(raw: Json, channel: str, me: Identity, shared: bool = False) -> Message | None:
    """Convert a message if a person wrote it, and otherwise return None."""
    if raw.get("bot_id") or raw.get("user") in (None, me.user, SLACKBOT, SYSTEM):
        return None
    return message(raw, channel, me, shared) if raw.get("subtype") in SPOKEN else None


def message(raw: Json, channel: str, me: Identity, shared: bool = False) -> Message:
    """Convert a message, whoever wrote it.

    It uses only what `message`, `app_mention` and history have in common, so that they agree.
    """
    ts = raw["ts"]
    direct = _is_direct(channel)
    root = raw.get("thread_ts") or ts
    text, mentioned = _without_mention(raw.get("text") or "", me)
    # In an Enterprise organisation, colleagues have other teams: `Platform.person` tells.
    foreign = not me.enterprise and (raw.get("user_team") or me.team) != me.team
    return Message(
        Address(NAME, channel, None if direct and root == ts else root),
        ts,
        qualified(raw.get("user") or me.user),
        text,
        float(ts),
        mentions_bot=mentioned,
        mentions_others=bool(MENTION.search(text)),
        direct=direct,
        uploads=_uploads(raw),
        outside=shared or foreign,
        from_bot=me.wrote(raw),
        quoted=_quoted(raw, me),
    )


def app_post(raw: Json, channel: str, me: Identity) -> Message:
    """Convert a workflow's or another bot's post, with all the words that it shows."""
    name = (raw.get("bot_profile") or {}).get("name") or raw.get("username") or "An app"
    text = message_content.whole_text(raw)
    return replace(message(raw, channel, me), author="", text=text, quoted=(), app=name)


def upload(file: Json) -> Upload:
    """Convert an attached file. One from another organisation can be a stub, with only its id."""
    name = file.get("name") or file.get("title") or file["id"]
    return Upload(
        file["id"],
        f"{file.get('title') or name}.html" if is_canvas(file) else name,
        file.get("size") or 0,
        file.get("url_private_download") or file.get("url_private") or "",
    )


def is_canvas(file: Json) -> bool:
    """Whether a file is a canvas, which downloads as an HTML page."""
    return file.get("filetype") in ("quip", "canvas")


def shared_channel(payload: Json) -> str | None:
    """Return the channel that a payload shows to be shared with another organisation, if any."""
    event = payload.get("event") or {}
    if payload.get("is_ext_shared_channel") or event.get("type") == "channel_shared":
        return event.get("channel") or (event.get("item") or {}).get("channel") or None
    return None


def _is_direct(channel: str) -> bool:
    return channel.startswith("D")


def _without_mention(text: str, me: Identity) -> tuple[str, bool]:
    rest, count = re.subn(rf"<@{re.escape(me.user)}(?:\|[^<>]*)?>(?:[,:](?!\S))? ?", "", text)
    return rest.strip(), count > 0


def _quoted(raw: Json, me: Identity) -> tuple[Quoted, ...]:
    """Find a message's forwards and pasted tables. Other attachments are previews of links."""
    found = [Quoted("table", table) for table in message_content.tables(raw)]
    for attachment in raw.get("attachments") or ():
        if attachment.get("is_share") or attachment.get("is_msg_unfurl"):
            text = message_content.attachment_text(attachment)
            author, is_own = (
                attachment.get("author_name") or "",
                attachment.get("author_id") == me.user,
            )
            found.append(Quoted("forward", text, author, is_own, _uploads(attachment)))
        else:
            found += [Quoted("table", table) for table in message_content.tables(attachment)]
    return tuple(found)


def _uploads(raw: Json) -> tuple[Upload, ...]:
    return tuple(upload(file) for file in raw.get("files") or () if file.get("mode") != "tombstone")


def _change(event: Json, me: Identity, shared: bool) -> Edit | Deletion | None:
    now, before = event["message"], event.get("previous_message")
    # A deleted message that has replies is changed into a placeholder.
    if now.get("subtype") == "tombstone":
        return Deletion(NAME, event["channel"], now["ts"])
    # Link previews and new replies also count as changes.
    if before:
        edited = (now.get("text"), _uploads(now)) != (before.get("text"), _uploads(before))
    else:
        edited = "edited" in now
    said = spoken(now, event["channel"], me, shared) if edited else None
    return Edit(said, float(event.get("event_ts") or event["ts"])) if said else None


def _reaction(event: Json, me: Identity) -> Reaction | None:
    item, user, sign = event["item"], event["user"], sign_of(event["reaction"])
    if sign is None or user == me.user or "ts" not in item:
        return None
    parts = (event["type"], item["channel"], item["ts"], user, sign, event.get("event_ts", ""))
    added = event["type"] == "reaction_added"
    return Reaction(
        ":".join(parts), NAME, item["channel"], item["ts"], qualified(user), sign, added
    )


def _click(payload: Json) -> Reaction | Choice | None:
    action, user = payload["actions"][0], payload["user"]["id"]
    number = choice_number(action.get("value") or "")
    if not number and action.get("value") not in tuple(Sign):
        return None
    container = payload.get("container") or {}
    channel = container.get("channel_id") or payload["channel"]["id"]
    ts = container.get("message_ts") or payload["message"]["ts"]
    if number:
        return Choice(NAME, channel, ts, qualified(user), number)
    moment = action.get("action_ts") or payload.get("trigger_id", "")
    key = ":".join(("click", channel, ts, user, action["value"], moment))
    return Reaction(key, NAME, channel, ts, qualified(user), Sign(action["value"]), clicked=True)


def _command(payload: Json, me: Identity) -> Message:
    channel, now = payload["channel_id"], time.time()
    text, _ = _without_mention(payload.get("text") or "", me)
    return Message(
        Address(NAME, channel),
        payload.get("trigger_id") or f"ask-{now}",
        qualified(payload["user_id"]),
        text,
        now,
        mentions_bot=True,
        mentions_others=bool(MENTION.search(text)),
        direct=_is_direct(channel),
        slash=True,
    )
