"""What Discord demands of a call, and what it makes of a message's text."""

import re

PERMISSIONS = {
    "Add Reactions": 1 << 6,
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Attach Files": 1 << 15,
    "Read Message History": 1 << 16,
    "Create Public Threads": 1 << 35,
    "Send Messages in Threads": 1 << 38,
}
VIEW = PERMISSIONS["View Channel"]
CONTENT = "Message Content"
"""The privileged intent, which `ChatServer.missing` may hold beside permissions."""
TEXT, DIRECT, VOICE, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 1, 2, 11, 12, 15
SUPPRESS_EMBEDS, EPHEMERAL = 1 << 2, 1 << 6
FILE_BYTES = 10 * 2**20
REQUEST_BYTES = 25 * 2**20
MESSAGE_COMMAND = 3
MENU_COMMANDS = 15
TYPING_SECONDS = 10
ACTIVE_THREADS = 1000
FORBIDDEN = {50001, 50007, 50013, 160005}
TIME = "2026-01-01T00:00:00+00:00"


class Refusal(Exception):
    def __init__(self, code):
        self.code = code
        self.status = 404 if code < 20000 else 403 if code in FORBIDDEN else 400
        self.status = {0: 401, 40005: 413}.get(code, self.status)


class Mistake(Refusal):
    """No correct client sends such a request."""


def require(condition, code=50035):
    if not condition:
        raise Mistake(code)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def check_message(body, files):
    content, rows = body.get("content") or "", body.get("components") or []
    require(content.strip() or files or rows, 50006)
    require(units(content) <= 2000 and len(str(body.get("nonce", ""))) <= 25)
    require(not body.get("embeds") and len(files) <= 10)
    require(len(rows) <= 5 and all(0 < len(row["components"]) <= 5 for row in rows))
    ids = [button["custom_id"] for button in buttons(rows)]
    require(len(set(ids)) == len(ids) and all(0 < len(name) <= 100 for name in ids))
    require(all(0 < units(button["label"]) <= 80 for button in buttons(rows)))
    require(all(len(file.get("description") or "") <= 1024 for file in body.get("attachments", ())))
    allowed = body.get("allowed_mentions") or {}
    require(not any(allowed.get(kind) for kind in allowed.get("parse", ())))
    sizes = [len(data) for data in files.values()]
    if max(sizes, default=0) > FILE_BYTES or sum(sizes) > REQUEST_BYTES:
        raise Refusal(40005)


def check_command(command):
    if command.get("type") == MESSAGE_COMMAND:
        require(0 < len(command["name"]) <= 32)
        require(not command.get("description") and not command.get("options"))
        return
    for part in (command, *command.get("options", ())):
        require(re.fullmatch(r"[a-z0-9_-]{1,32}", part["name"]))
        require(0 < len(part["description"]) <= 100)


def buttons(rows):
    return [button for row in rows for button in row["components"]]


def pinged(body):
    """With no `allowed_mentions`, everything is parsed."""
    content = body.get("content") or ""
    allowed = body.get("allowed_mentions") or {"parse": ["users", "roles", "everyone"]}
    parsed, found = allowed.get("parse", ()), []
    for kind, pattern in (("users", r"<@!?(\d+)>"), ("roles", r"<@&(\d+)>")):
        listed = [str(who) for who in allowed.get(kind, ())]
        found += [who for who in re.findall(pattern, content) if kind in parsed or who in listed]
    if "everyone" in parsed and re.search("@(everyone|here)", content):
        found.append("everyone")
    return list(dict.fromkeys(found))


def addresses(content):
    """Angle brackets keep an address from being fetched."""
    return re.findall(r"(?<!<)https?://[^\s<>]+", content)


def visible(content):
    return content.rstrip("\u200b\u200c ")
