"""The REST API of the loopback Discord: the routes that the bot calls, and attachments."""

import json
import math
import time
from bisect import bisect_left, bisect_right
from functools import partial
from itertools import islice

from aiohttp import web

from tests.servers import discord_rules as rules
from tests.servers.discord_history import ArchiveApi
from tests.servers.discord_rules import Mistake, Refusal, require

MESSAGE = "/channels/{room}/messages/{message}"
# Name: method, path, what `ChatServer.fail` calls it, and the calls allowed in so many seconds.
ROUTES = {
    "get_self": ("GET", "/users/@me", None, 5, 1),
    "list_servers": ("GET", "/users/@me/guilds", None, 1, 1),
    "open_direct": ("POST", "/users/@me/channels", None, 5, 1),
    "get_user": ("GET", "/users/{user}", "person", 30, 30),
    "get_application": ("GET", "/oauth2/applications/@me", None, 5, 1),
    "create_command": ("POST", "/applications/{application}/commands", None, 5, 20),
    "acknowledge": ("POST", "/interactions/{interaction}/{token}/callback", None, 5, 1),
    "edit_reply": ("PATCH", "/webhooks/{application}/{token}/messages/@original", None, 5, 1),
    "get_server": ("GET", "/guilds/{server}", None, 5, 1),
    "list_channels": ("GET", "/guilds/{server}/channels", None, 10, 60),
    "list_threads": ("GET", "/guilds/{server}/threads/active", None, 10, 10),
    "search_members": ("GET", "/guilds/{server}/members/search", None, 10, 10),
    "get_member": ("GET", "/guilds/{server}/members/{user}", "person", 5, 1),
    "get_channel": ("GET", "/channels/{room}", "channel", 5, 1),
    "edit_channel": ("PATCH", "/channels/{room}", None, 5, 5),
    "list_archived": ("GET", "/channels/{room}/threads/archived/public", "history", 10, 10),
    "typing": ("POST", "/channels/{room}/typing", "working", 5, 5),
    "get_thread_member": ("GET", "/channels/{room}/thread-members/{user}", None, 5, 1),
    "list_messages": ("GET", "/channels/{room}/messages", "history", 5, 1),
    "create_message": ("POST", "/channels/{room}/messages", "post", 5, 5),
    "get_message": ("GET", MESSAGE, None, 5, 1),
    "edit_message": ("PATCH", MESSAGE, "edit", 5, 5),
    "delete_message": ("DELETE", MESSAGE, "delete", 5, 1),
    "create_thread": ("POST", f"{MESSAGE}/threads", None, 50, 300),
    "add_reaction": ("PUT", MESSAGE + "/reactions/{emoji}/@me", "react", 1, 0.25),
    "list_reactors": ("GET", MESSAGE + "/reactions/{emoji}", None, 5, 1),
}
NONCE_SECONDS = 180
CALLBACK_SECONDS = 3


class RestApi(ArchiveApi):
    def __init__(self, discord):
        self.discord = discord
        self._windows = {}

    def routes(self):
        return [
            *(
                web.route(method, f"/api/v10{path}", partial(self._call, name))
                for name, (method, path, *_) in ROUTES.items()
            ),
            web.get("/attachments/{file}", self._download),
            web.route("*", "/api/{rest:.*}", self._unknown),
        ]

    async def _call(self, name, request):
        discord, ids = self.discord, request.match_info
        body, files = await _body(request)
        discord.calls[name] += 1
        if discord.wait_for_turn("global", 50, 50):
            return _rate_limited(1, is_global=True)
        wait, headers = self._count(
            name, ids.get("room") or ids.get("server") or ids.get("interaction")
        )
        if wait:
            return _rate_limited(wait)
        names = (name, ROUTES[name][2], "upload" if files else None)
        fault = discord.take_fault(names, discord.holder(ids.get("room")))
        if fault and not fault.after:
            return _failed(request, fault)
        try:
            signed = request.headers.get("Authorization") == f"Bot {discord.token}"
            if "token" not in ids and (discord.revoked or not signed):
                raise Refusal(0)
            arguments = {**request.query, **body}
            result = await getattr(self, name)(
                arguments, **ids, **({"files": files} if files else {})
            )
            response = (
                _json(result, headers=headers)
                if result is not None
                else web.Response(status=204, headers=headers)
            )
        except Refusal as refusal:
            if isinstance(refusal, Mistake):
                discord.mistakes.append((name, refusal.code))
            response = _refused(refusal)
        return _failed(request, fault) if fault else response

    def _count(self, name, major):
        """The seconds to wait, if this call is one too many, and the headers that announce it."""
        limit, seconds = ROUTES[name][3:] if self.discord.rate_limits else (10**6, 1)
        now = time.time()
        used, reset = self._windows.get((name, major), (0, 0))
        used, reset = (used + 1, reset) if now < reset else (1, now + seconds)
        if self.discord.rate_limits:
            self._windows[name, major] = (used, reset)
        left = math.ceil((reset - now) * 1000) / 1000
        counts = {"Limit": limit, "Remaining": max(limit - used, 0), "Bucket": name}
        counts |= {"Reset": reset, "Reset-After": left}
        return left * (used > limit), {f"X-RateLimit-{k}": str(v) for k, v in counts.items()}

    def _room(self, room, *permissions):
        if room not in self.discord.channels:
            raise Refusal(10003)
        found, granted = self.discord.channels[room], self.discord.granted(room)
        if "guild_id" in found and not granted & rules.VIEW:
            raise Refusal(50001)
        if "guild_id" in found and not all(granted & rules.PERMISSIONS[p] for p in permissions):
            raise Refusal(50013)
        return found

    def _message(self, room, message, *permissions, changing=False):
        if self._room(room, *permissions).get("thread_metadata", {}).get("archived") and changing:
            raise Refusal(50083)
        said = self.discord.messages.get(message)
        if not said or said.deleted or said.raw["room"] != room:
            raise Refusal(10008)
        return said

    def _server(self, server):
        if server not in self.discord.servers:
            raise Refusal(10004)
        return server

    async def get_self(self, arguments):
        return self.discord.users[self.discord.bot]

    async def get_user(self, arguments, user):
        if user not in self.discord.users:
            raise Refusal(10013)
        return self.discord.users[user]

    async def get_application(self, arguments):
        discord = self.discord
        application = {"id": discord.bot, "name": "Threadlore", "description": "", "icon": None}
        application |= {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""}
        flags = 0 if rules.CONTENT in discord.missing else 1 << 19
        return {**application, "owner": discord.users[discord.user], "flags": flags}

    async def list_servers(self, arguments):
        return [{"id": name, "name": found["name"]} for name, found in self.discord.servers.items()]

    async def get_server(self, arguments, server):
        return self.discord.bare_server(self._server(server))

    async def list_channels(self, arguments, server):
        return self.discord.channels_of(self._server(server))

    async def list_threads(self, arguments, server):
        return {"threads": self.discord.threads_of(self._server(server)), "members": []}

    async def search_members(self, arguments, server):
        start, limit = arguments.get("query", "").lower(), int(arguments.get("limit", 1))
        require(start and 1 <= limit <= 1000)
        users = self.discord.servers[self._server(server)]["members"]
        found = [user for user in users if self.discord.users[user]["username"].startswith(start)]
        return [self.discord.member(server, user) for user in found[:limit]]

    async def get_member(self, arguments, server, user):
        if user not in self.discord.servers[self._server(server)]["members"]:
            raise Refusal(10007)
        return self.discord.member(server, user)

    async def open_direct(self, arguments):
        user = await self.get_user({}, str(arguments["recipient_id"]))
        return self.discord.channels[self.discord.direct_channel(user["id"])]

    async def create_command(self, arguments, application):
        rules.check_command(arguments)
        commands = self.discord.commands
        commands[arguments["name"]] = arguments
        in_menu = [one for one in commands.values() if one.get("type") == rules.MESSAGE_COMMAND]
        require(len(in_menu) <= rules.MENU_COMMANDS, 30032)
        return {**arguments, "id": "1", "application_id": application}

    async def acknowledge(self, arguments, interaction, token):
        require(interaction in self.discord.interactions, 40060)
        user, began = self.discord.interactions[interaction]
        if time.monotonic() - began > CALLBACK_SECONDS:
            raise Refusal(10062)
        del self.discord.interactions[interaction]
        if added := self.discord.homes.acknowledge(token, arguments):
            return {"interaction": {"id": interaction, "type": 2, **added}}
        require(arguments["type"] in (4, 6))
        if arguments["type"] == 4:
            rules.check_message(arguments["data"], {})
            require(arguments["data"]["flags"] & rules.EPHEMERAL)
            self.discord.whispers.append((user, arguments["data"]["content"]))
        return {"interaction": {"id": interaction, "type": 2}}

    async def edit_reply(self, arguments, application, token):
        return self.discord.homes.edit(token, arguments)

    async def get_channel(self, arguments, room):
        return self._room(room)

    async def edit_channel(self, arguments, room):
        require(arguments == {"archived": False})
        if self._room(room, "Send Messages in Threads")["thread_metadata"]["locked"]:
            raise Refusal(160005)
        self.discord.wake(room)
        return self._room(room)

    async def typing(self, arguments, room):
        channel = self.discord.holder(room)
        self._room(room, "Send Messages in Threads" if channel != room else "Send Messages")
        lapses = self.discord.now() + rules.TYPING_SECONDS
        self.discord.working[channel, room if channel != room else None] = lapses

    async def get_thread_member(self, arguments, room, user):
        self._room(room)
        if user not in self.discord.thread_members[room]:
            raise Refusal(10007)
        return {"id": room, "user_id": user, "join_timestamp": rules.TIME, "flags": 0}

    async def list_messages(self, arguments, room):
        limit, messages = int(arguments.get("limit", 50)), self.discord.rooms[room]
        require(1 <= limit <= 100 and not {"before", "after"} <= set(arguments))
        if "guild_id" in self._room(room) and "Read Message History" in self.discord.missing:
            return []
        if "after" in arguments:
            places = range(bisect_right(messages, int(arguments["after"]), key=_id), len(messages))
        else:
            places = range(bisect_left(messages, int(arguments.get("before", 2**64)), key=_id))[
                ::-1
            ]
        page = islice((messages[at] for at in places if not messages[at].deleted), limit)
        return [self.discord.payload(said) for said in sorted(page, key=_id, reverse=True)]

    async def get_message(self, arguments, room, message):
        return self.discord.payload(self._message(room, message, "Read Message History"))

    async def create_message(self, arguments, room, files=None):
        discord, files = self.discord, files or {}
        sending = "Send Messages in Threads" if discord.holder(room) != room else "Send Messages"
        found = self._room(room, sending, *["Attach Files"] * bool(files))
        if found["type"] == rules.FORUM:
            raise Refusal(40058)
        if found.get("thread_metadata", {}).get("locked"):
            raise Refusal(160005)
        rules.check_message(arguments, files)
        nonce = arguments.get("nonce") if arguments.get("enforce_nonce") else None
        said, at = discord.nonces.get(nonce, (None, -math.inf))
        if time.monotonic() - at > NONCE_SECONDS:
            said = discord.publish(room, discord.bot, arguments, files)
            if nonce:
                discord.nonces[nonce] = (said, time.monotonic())
        return discord.payload(said)

    async def edit_message(self, arguments, room, message, files=None):
        said = self._message(room, message, *["Attach Files"] * bool(files), changing=True)
        require(said.from_bot, 50005)
        # An edit that lists attachments drops all others.
        files = files or ({} if arguments.get("attachments") == [] else said.files)
        rules.check_message({**said.raw["fields"], **arguments}, files)
        if files is not said.files:
            self.discord.attach(said, files)
        self.discord.update(said, arguments)
        return self.discord.payload(said)

    async def delete_message(self, arguments, room, message):
        said = self._message(room, message)
        require(said.from_bot, 50013)
        await self.discord.delete(said)

    async def create_thread(self, arguments, room, message):
        self._message(room, message, "Create Public Threads")
        require(self._room(room)["type"] == rules.TEXT, 50024)
        require(0 < rules.units(arguments["name"].strip()) <= 100)
        require(arguments["auto_archive_duration"] in (60, 1440, 4320, 10080))
        if message in self.discord.channels:
            raise Refusal(160004)
        self.discord.open_thread(room, arguments["name"], message)
        self.discord.publish(message, self.discord.bot, {"type": 21}, {})
        return self.discord.channels[message]

    async def add_reaction(self, arguments, room, message, emoji):
        said = self._message(room, message, "Add Reactions", "Read Message History", changing=True)
        require(not emoji.isascii(), 10014)
        if emoji not in said.reactions and len(said.reactions) >= 20:
            raise Refusal(30010)
        if self.discord.bot not in said.reactions.get(emoji, ()):
            await self.discord.react(said, emoji, self.discord.bot)

    async def list_reactors(self, arguments, room, message, emoji):
        said, limit = self._message(room, message), int(arguments.get("limit", 25))
        require(1 <= limit <= 100)
        users = sorted(map(int, self.discord.reactors(said, emoji, arguments.get("type") == "1")))
        page = [user for user in users if user > int(arguments.get("after", 0))][:limit]
        return [self.discord.users[str(user)] for user in page]

    async def _download(self, request):
        self.discord.calls["download"] += 1
        if fault := self.discord.take_fault(("download",)):
            return _failed(request, fault)
        data = self.discord.contents.get(request.match_info["file"])
        if data is None or request.query.get("hm") != self.discord.signature:
            raise web.HTTPNotFound
        return web.Response(body=data)

    async def _unknown(self, request):
        self.discord.mistakes.append((request.method, request.path))
        raise web.HTTPNotFound


def _id(said):
    return int(said.id)


async def _body(request):
    if request.content_type != "multipart/form-data":
        return await request.json() if request.can_read_body else {}, {}
    parts = {
        (part.name, part.filename): await part.read() async for part in await request.multipart()
    }
    body = json.loads(parts.pop(("payload_json", None)))
    return body, {name: bytes(data) for (_, name), data in parts.items()}


def _json(body, status=200, headers=None):
    """The SDK reads JSON only if its type names no charset."""
    headers = {**(headers or {}), "Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def _refused(refusal):
    return _json({"code": refusal.code, "message": "Refused"}, refusal.status)


def _rate_limited(seconds, is_global=False):
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": is_global}
    return _json(body, 429, {"Retry-After": str(math.ceil(seconds))})


def _failed(request, fault):
    if fault.status == "drop":
        request.transport.abort()
        return web.Response()
    if fault.status == 429:
        return _rate_limited(fault.retry_after)
    if fault.status < 600:
        return web.Response(status=fault.status, text="<h1>Error</h1>", content_type="text/html")
    return _refused(Refusal(fault.status))
