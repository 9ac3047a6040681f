"""The Web API of the loopback Slack: the methods that the bot calls, and files."""

import asyncio
import json
import math
import re
from bisect import bisect_left, bisect_right
from operator import attrgetter

from aiohttp import web

from tests.servers import slack_rules as rules
from tests.servers.slack_rules import Mistake, Refusal, require

LISTED_AS = {"channels": "public_channel", "groups": "private_channel", "im": "im", "mpim": "mpim"}
SIGN_IN = "<!DOCTYPE html><html><title>Slack</title>Sign in to your workspace</html>"
STATUS_SECONDS = 120
TS = attrgetter("id")


class WebApi:
    def __init__(self, slack):
        self.slack = slack

    async def call(self, request):
        slack, method = self.slack, request.match_info["method"]
        arguments = await _arguments(request)
        slack.calls[method] += 1
        kind, _, per_minute = rules.METHODS.get(method, (None, None, 1))
        channel = arguments.get("channel") or arguments.get("channel_id")
        if method == "chat.postMessage":
            wait = slack.wait_for_turn((method, channel), 3, 1)
        else:
            wait = slack.wait_for_turn(method, max(per_minute, 10), per_minute / 60)
        if wait:
            return _rate_limited(wait)
        fault = slack.take_fault((method, kind), channel)
        if fault and not fault.after:
            return _failed(request, fault)
        try:
            self._authorize(method, request.headers.get("Authorization"), channel)
            body = {"ok": True, **await getattr(self, method.replace(".", "_"))(arguments)}
        except Refusal as refusal:
            if isinstance(refusal, Mistake):
                slack.mistakes.append((method, refusal.body["error"]))
            body = refusal.body
        if fault:
            return _failed(request, fault)
        scopes = ",".join(rules.SCOPES - slack.missing)
        return web.json_response(body, headers={"x-oauth-scopes": scopes})

    def _authorize(self, method, header, channel):
        slack = self.slack
        require(method in rules.METHODS, "unknown_method")
        token = (header or "").removeprefix("Bearer ")
        if token not in (slack.bot_token, slack.app_token):
            raise Refusal("invalid_auth")
        if (token == slack.app_token) != (method == "apps.connections.open"):
            raise Refusal("not_allowed_token_type")
        if slack.revoked and token == slack.bot_token:
            raise Refusal("token_revoked")
        scope = rules.METHODS[method][1] or ""
        if scope.startswith(":"):
            scope = self._channel(channel, joined=False)["kind"] + scope
        if scope in slack.missing:
            raise Refusal("missing_scope", needed=scope)

    def _channel(self, channel, joined=True, writing=False):
        found = self.slack.channels.get(channel)
        if not found or not (found["is_member"] or found["kind"] == "channels"):
            raise Refusal("channel_not_found")
        if joined and not found["is_member"]:
            raise Refusal("not_in_channel")
        if writing and found["is_archived"]:
            raise Refusal("is_archived")
        return found

    def _message(self, channel, ts):
        self._channel(channel)
        said = self.slack.messages.get(ts)
        if not said or said.deleted or said.channel != channel:
            raise Refusal("message_not_found")
        return said

    def _page(self, items, arguments):
        cursor = arguments.get("cursor") or "at:0"
        require(re.fullmatch(r"at:\d+", cursor), "invalid_cursor")
        start = int(cursor[3:])
        end = start + min(int(arguments.get("limit", 100)), self.slack.page_size)
        more = {"next_cursor": f"at:{end}" if end < len(items) else ""}
        return items[start:end], {"response_metadata": more}

    def _listing(self, messages, arguments):
        whole = arguments.get("include_all_metadata") in ("1", "true", True)
        return [self.slack.payload(said, whole) for said in messages if self.slack.stands(said)]

    def _check(self, message, editing=False):
        rules.check_message(message, editing)
        if any(block["type"] in self.slack.refused_blocks for block in message.get("blocks") or ()):
            raise Refusal("invalid_blocks")

    async def assistant_threads_setStatus(self, arguments):
        require("status" in arguments and arguments.get("thread_ts"), "invalid_arguments")
        thread = (self._channel(arguments.get("channel_id"))["id"], arguments["thread_ts"])
        root = self.slack.messages.get(arguments["thread_ts"])
        require(root and not root.thread, "invalid_thread_ts")
        self.slack.working.pop(thread, None)
        if arguments["status"]:
            self.slack.working[thread] = self.slack.now() + STATUS_SECONDS
        return {}

    async def conversations_members(self, arguments):
        channel = self._channel(arguments.get("channel"), joined=False)["id"]
        page, more = self._page(self.slack.members[channel], arguments)
        return {"members": page, **more}

    async def apps_connections_open(self, arguments):
        return {"url": self.slack.sockets.new_url(self.slack.url)}

    async def auth_test(self, arguments):
        who = {"user": "threadlore", "user_id": self.slack.bot, "bot_id": self.slack.bot_id}
        return {**who, "team": "Acme", "team_id": self.slack.team, "url": "https://acme.example/"}

    async def chat_postMessage(self, arguments):
        channel = self._channel(arguments.get("channel"), writing=True)["id"]
        self._check(arguments)
        metadata, warning = arguments.get("metadata"), {}
        if metadata and not (
            self.slack.keeps_metadata and re.fullmatch(r"[\w-]+", metadata["event_type"])
        ):
            metadata, warning = None, {"warning": "invalid_metadata_schema"}
        said = await self.slack.post(channel, arguments.get("thread_ts"), arguments, metadata)
        return {"channel": channel, "ts": said.id, **warning}

    async def chat_update(self, arguments):
        said = self._message(arguments.get("channel"), arguments.get("ts"))
        require(said.from_bot, "cant_update_message")
        self._check(arguments, editing=True)
        await self.slack.update(said, arguments)
        return {"channel": said.channel, "ts": said.id}

    async def chat_delete(self, arguments):
        said = self._message(arguments.get("channel"), arguments.get("ts"))
        require(said.from_bot, "cant_delete_message")
        await self.slack.delete(said)
        return {"channel": said.channel, "ts": said.id}

    async def conversations_history(self, arguments):
        channel = self._channel(arguments.get("channel"))["id"]
        messages = _between(self.slack.conversations[channel, None], arguments)
        if "oldest" in arguments and "latest" not in arguments:
            page, more = self._page(messages, arguments)
            page.reverse()
        else:
            page, more = self._page(messages[::-1], arguments)
        return {"messages": self._listing(page, arguments), **more}

    async def conversations_replies(self, arguments):
        channel = self._channel(arguments.get("channel"))["id"]
        root = self.slack.messages.get(arguments.get("ts"))
        if not root or root.channel != channel or not self.slack.stands(root):
            raise Refusal("thread_not_found")
        replies = _between(self.slack.conversations.get((channel, root.id), []), arguments)
        page, more = self._page(replies, arguments)
        return {"messages": self._listing([root, *page], arguments), **more}

    async def conversations_info(self, arguments):
        return {"channel": self._channel(arguments.get("channel"), joined=False)}

    async def conversations_open(self, arguments):
        if arguments.get("users") not in self.slack.users:
            raise Refusal("user_not_found")
        return {"channel": {"id": self.slack.direct_channel(arguments["users"])}}

    async def users_conversations(self, arguments):
        kinds = arguments.get("types", "public_channel").split(",")
        joined = [channel for channel in self.slack.channels.values() if channel["is_member"]]
        page, more = self._page([c for c in joined if LISTED_AS[c["kind"]] in kinds], arguments)
        return {"channels": page, **more}

    async def users_info(self, arguments):
        if arguments.get("user") not in self.slack.users:
            raise Refusal("user_not_found")
        return {"user": self.slack.users[arguments["user"]]}

    async def users_list(self, arguments):
        require(int(arguments.get("limit", 0)) in range(1, 1001), "limit_required")
        team = self.slack.team
        ours = [user for user in self.slack.users.values() if user.get("team_id", team) == team]
        page, more = self._page(ours, arguments)
        return {"members": page, **more}

    async def conversations_list(self, arguments):
        require(int(arguments.get("limit", 100)) in range(1, 1001), "invalid_limit")
        kinds = arguments.get("types", "public_channel").split(",")
        known = [c for c in self.slack.channels.values() if c["is_member"] or not c["is_private"]]
        page, more = self._page([c for c in known if LISTED_AS[c["kind"]] in kinds], arguments)
        return {"channels": page, **more}

    async def usergroups_list(self, arguments):
        groups = [
            {"id": group, "name": name, "handle": name.lower().replace(" ", "-")}
            for group, name in self.slack.group_names.items()
        ]
        return {"usergroups": groups}

    async def usergroups_users_list(self, arguments):
        if arguments.get("usergroup") not in self.slack.groups:
            raise Refusal("no_such_subteam")
        return {"users": self.slack.groups[arguments["usergroup"]]}

    async def reactions_add(self, arguments):
        said = self._message(arguments.get("channel"), arguments.get("timestamp"))
        emoji = next((e for e, name in rules.EMOJI.items() if name == arguments.get("name")), None)
        require(emoji, "invalid_name")
        if self.slack.bot in said.reactions.get(emoji, ()):
            raise Refusal("already_reacted")
        await self.slack.react(said, emoji, self.slack.bot)
        return {}

    async def reactions_get(self, arguments):
        said = self._message(arguments.get("channel"), arguments.get("timestamp"))
        shown = None if arguments.get("full") in ("1", "true", True) else 1
        reactions = [
            {"name": rules.emoji_name(emoji), "count": len(users), "users": users[:shown]}
            for emoji, users in said.reactions.items()
        ]
        return {"type": "message", "message": {**self.slack.payload(said), "reactions": reactions}}

    async def files_getUploadURLExternal(self, arguments):
        require(arguments.get("filename") and int(arguments.get("length", 0)), "invalid_arguments")
        require(len(arguments.get("alt_txt", "")) <= 1000, "alt_txt_too_large")
        file = self.slack.add_file(arguments["filename"], None)
        file["alt_txt"] = arguments.get("alt_txt")
        return {"file_id": file["id"], "upload_url": f"{self.slack.url}/upload/{file['id']}"}

    async def files_completeUploadExternal(self, arguments):
        channel = self._channel(arguments.get("channel_id"), writing=True)["id"]
        named = json.loads(arguments["files"])
        require(0 < len(named) <= 10, "invalid_arguments")
        files = [self.slack.files.get(one["id"]) for one in named]
        for file, one in zip(files, named, strict=True):
            is_new = file and self.slack.contents[file["id"]] and "shares" not in file
            require(is_new, "file_not_found")
            file.update(title=one.get("title", file["name"]), shares={})
        comment = {"text": arguments.get("initial_comment", ""), "link_names": True}
        require(len(comment["text"]) <= 4000, "msg_too_long")

        async def share():
            await self.slack.sharing.wait()
            said = await self.slack.post(channel, arguments.get("thread_ts"), comment, files=files)
            for file in files:
                file["shares"] = {"public": {channel: [{"ts": said.id}]}}

        # Any other file with an alternative text is accepted, and never shared.
        images = (".png", ".jpg", ".jpeg")
        if all(file["name"].lower().endswith(images) or not file["alt_txt"] for file in files):
            self.slack.shares.add(asyncio.create_task(share()))
        return {"files": [{"id": file["id"], "title": file["title"]} for file in files]}

    async def files_info(self, arguments):
        if arguments.get("file") not in self.slack.files:
            raise Refusal("file_not_found")
        return {"file": self.slack.files[arguments["file"]]}

    async def views_publish(self, arguments):
        return self.slack.homes.publish(arguments)

    async def upload(self, request):
        self.slack.contents[request.match_info["file"]] = await request.read()
        return web.Response(text="OK")

    async def download(self, request):
        slack, file = self.slack, request.match_info["file"]
        slack.calls["download"] += 1
        if fault := slack.take_fault(("download",)):
            return _failed(request, fault)
        signed_in = request.headers.get("Authorization") == f"Bearer {slack.bot_token}"
        if not signed_in or slack.revoked or "files:read" in slack.missing:
            raise web.HTTPFound("/signin")
        if file not in slack.files:
            raise web.HTTPNotFound
        is_page = slack.files[file]["name"].endswith(".html") or "filetype" in slack.files[file]
        kind = "text/html" if is_page else "application/octet-stream"
        return web.Response(body=slack.contents[file], content_type=kind)

    async def sign_in(self, request):
        return web.Response(text=SIGN_IN, content_type="text/html")

    async def respond(self, request):
        self.slack.whispers.append((request.match_info["user"], (await request.json())["text"]))
        return web.Response(text="ok")


async def _arguments(request):
    is_json = request.content_type == "application/json" and request.can_read_body
    return {**request.query, **await (request.json() if is_json else request.post())}


def _between(messages, arguments):
    """Neither end is included, unless the call says `inclusive`."""
    first, last = bisect_right, bisect_left
    if arguments.get("inclusive") in ("1", "true", True):
        first, last = last, first
    start = first(messages, arguments.get("oldest", "").zfill(17), key=TS)
    return messages[start : last(messages, arguments.get("latest", "9"), key=TS)]


def _rate_limited(seconds):
    headers = {"Retry-After": str(math.ceil(seconds))}
    return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)


def _failed(request, fault):
    if fault.status == "drop":
        request.transport.abort()
        return web.Response()
    if fault.status == 429:
        return _rate_limited(fault.retry_after)
    if isinstance(fault.status, int):
        return web.Response(status=fault.status, text="<h1>Error</h1>", content_type="text/html")
    return web.json_response({"ok": False, "error": fault.status})
