"""What Slack demands of a call, and what it makes of a message's text."""

import re

from tests.servers import slack_blocks

# Method: what `ChatServer.fail` calls it, its scope, and the calls allowed in a minute.
# A scope that begins with a colon depends on the kind of conversation.
METHODS = {
    "apps.connections.open": ("connect", None, 1),
    "assistant.threads.setStatus": ("working", "chat:write", 600),
    "auth.test": (None, None, 600),
    "chat.delete": ("delete", "chat:write", 50),
    "chat.postMessage": ("post", "chat:write", 60),
    "chat.update": ("edit", "chat:write", 50),
    "conversations.history": ("history", ":history", 50),
    "conversations.info": ("channel", ":read", 50),
    "conversations.list": (None, "channels:read", 20),
    "conversations.members": (None, ":read", 100),
    "conversations.open": (None, "im:write", 50),
    "conversations.replies": ("history", ":history", 50),
    "files.completeUploadExternal": ("upload", "files:write", 100),
    "files.getUploadURLExternal": (None, "files:write", 100),
    "files.info": (None, "files:read", 100),
    "reactions.add": ("react", "reactions:write", 50),
    "reactions.get": (None, "reactions:read", 50),
    "usergroups.list": (None, "usergroups:read", 20),
    "usergroups.users.list": (None, "usergroups:read", 20),
    "users.conversations": (None, "channels:read", 50),
    "users.info": ("person", "users:read", 100),
    "users.list": (None, "users:read", 20),
    "views.publish": (None, None, 100),
}
KINDS = {"channels": "channel", "groups": "group", "im": "im", "mpim": "mpim"}
"""A conversation's word in scopes, and in events."""
SCOPES = {"app_mentions:read", "commands"} | {
    kind + scope if scope.startswith(":") else scope
    for _, scope, _ in METHODS.values()
    if scope
    for kind in KINDS
}
EMOJI = {
    "👍": "+1",
    "👎": "-1",
    "✅": "white_check_mark",
    "✔": "heavy_check_mark",
    "☑": "ballot_box_with_check",
    "❌": "x",
    "✖": "heavy_multiplication_x",
    "❎": "negative_squared_cross_mark",
    "⛔": "no_entry",
    "🚫": "no_entry_sign",
    "🔍": "mag",
    "🔄": "arrows_counterclockwise",
    "🔎": "mag_right",
    "🙋": "raising_hand",
    "🙋\u200d♀": "woman-raising-hand",
    "🙋\u200d♂": "man-raising-hand",
    "🎉": "tada",
    "👀": "eyes",
}
TONES = "🏻🏼🏽🏾🏿"
TOKEN = re.compile(r"(<(?:[@#!]|https?:|mailto:)[^<>]*>)")


class Refusal(Exception):
    def __init__(self, code, **details):
        self.body = {"ok": False, "error": code, **details}


class Mistake(Refusal):
    """No correct client sends such a request."""


def require(condition, code):
    if not condition:
        raise Mistake(code)


def emoji_name(emoji):
    tone = "".join(
        f"::skin-tone-{TONES.index(character) + 2}" for character in emoji if character in TONES
    )
    return EMOJI[re.sub(f"[{TONES}\ufe0f]", "", emoji)] + tone


def typed(text):
    """A person's text as Slack sends it. Mentions and links may be given in Slack's own form."""
    pieces = TOKEN.split(text)
    pieces[::2] = [
        piece.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        for piece in pieces[::2]
    ]
    return "".join(pieces)


def check_message(arguments, editing=False):
    text, blocks = arguments.get("text") or "", arguments.get("blocks") or []
    require("markdown_text" not in arguments, "markdown_text_conflict")
    require(text or blocks, "no_text")
    require(len(text.encode()) <= 4000 if editing else len(text) <= 40_000, "msg_too_long")
    require(len(blocks) <= 50 and slack_blocks.is_valid(blocks), "invalid_blocks")
    require(len(slack_blocks.shown(blocks)) <= 13_000, "msg_blocks_too_long")


def shown(arguments):
    """With blocks, `text` is only the notification."""
    return slack_blocks.shown(arguments.get("blocks") or []) or arguments.get("text") or ""


def pinged(arguments):
    texts = [(arguments.get("text") or "", arguments.get("link_names"))]
    for text in slack_blocks.texts(arguments.get("blocks") or []):
        texts.append((text["text"], not text.get("verbatim")))
    found = []
    for text, parses_names in texts:
        found += re.findall(r"<(?:@|!subteam\^)(\w+)", text)
        bare = parses_names and re.search(r"(?<!\w)@(here|channel|everyone)\b", text)
        if bare or re.search(r"<!(here|channel|everyone)", text):
            found.append("everyone")
    return list(dict.fromkeys(found))


def addresses(text):
    return re.findall(r"https?://[^\s<>|]+", text)
