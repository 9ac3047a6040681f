"""Discord on loopback, which refuses what Discord refuses. See `ChatServer`."""

import asyncio
import re
import time
from collections import defaultdict
from datetime import UTC, datetime

from aiohttp import web

from tests.servers import discord_rules as rules
from tests.servers.chat import Said
from tests.servers.discord_api import RestApi
from tests.servers.discord_history import ChannelChanges
from tests.servers.discord_home import HomeReplies
from tests.servers.discord_places import Places
from tests.waiting import eventually


class DiscordServer(ChannelChanges, Places):
    def __init__(self, rate_limits=False):
        super().__init__(rate_limits)
        self.messages, self.contents, self.commands = {}, {}, {}
        self.rooms = defaultdict(list)
        """The messages of each channel, thread and direct conversation."""
        self.interactions = {}
        """Those not yet acknowledged, each with its user and its time."""
        self.homes = HomeReplies(self)
        self.thread_members = defaultdict(set)
        self.nonces = {}
        """Clear it to let a few minutes pass."""
        self.signature = "1"
        """Change it to make the addresses of attachments expire."""

    def routes(self):
        return [*RestApi(self).routes(), web.get("/gateway", self.gateway.serve)]

    @property
    def env(self):
        addresses = {"DISCORD_API_URL": f"{self.url}/api/v10"}
        addresses["DISCORD_GATEWAY_URL"] = f"{self.url.replace('http', 'ws')}/gateway"
        return {"DISCORD_TOKEN": self.token, **addresses}

    @property
    def listening(self):
        return any(session.outgoing for session in self.gateway.sessions)

    @property
    def unacknowledged(self):
        return len(self.interactions)

    async def say(
        self, text, user=None, channel=None, thread=None, mention=True, files=None, **raw
    ):
        """`channel` may be a thread's id. `raw` adds fields to the payload, such as a `type`."""
        room = channel or self.channel
        if thread and self.channels[thread.channel]["type"] in (rules.DIRECT, rules.VOICE):
            room = thread.channel
        elif thread:
            room = thread.thread or thread.id
            if room not in self.channels:
                self.open_thread(thread.channel, "A thread", room)
        content = f"<@{self.bot}> " * mention + text
        said = self.publish(room, user or self.user, {"content": content, **raw}, files or {})
        await asyncio.sleep(0)
        return said

    async def forward(self, forwarded, text="", files=None, **how):
        snapshot = {"type": 0, "content": forwarded, "embeds": [], "attachments": []}
        for name, data in (files or {}).items():
            self.contents[file := self.new_id()] = data
            snapshot["attachments"].append(self._attachment(file, name))
        snapshot |= {"timestamp": datetime.now(UTC).isoformat(), "edited_timestamp": None}
        reference = {"type": 1, "channel_id": self.channel, "message_id": self.new_id()}
        snapshots = [{"message": snapshot}]
        return await self.say(text, message_reference=reference, message_snapshots=snapshots, **how)

    async def reply(self, said, text, **how):
        reference = {"type": 0, "channel_id": said.raw["room"], "message_id": said.id}
        how |= {"message_reference": reference, "referenced_message": self.payload(said)}
        return await self.say(text, type=19, **how)

    async def alert(self, title, details):
        embed = {"type": "rich", "title": title, "fields": [{"name": "Details", "value": details}]}
        hook = self.add_user("Monitor", bot=True)
        return await self.say("", hook, mention=False, embeds=[embed], webhook_id=hook)

    async def forum_post(self, forum, title, text, user=None):
        """Its first message is inside the thread, and shares its id."""
        thread = self.open_thread(forum, title)
        return await self.say(text, user, thread, id=thread)

    async def dm(self, text, user=None, files=None):
        channel = self.direct_channel(user or self.user)
        return await self.say(text, user, channel, mention=False, files=files)

    async def slash(self, text, user=None, channel=None):
        [option] = (await eventually(lambda: self.commands.get("ask")))["options"]
        data = {"id": "1", "name": "ask", "type": 1}
        data["options"] = [{"name": option["name"], "type": option["type"], "value": text}]
        room, user = channel or self.channel, user or self.user
        said = self._said(self._interact(2, room, user, data), room, user, text)
        return self.record(said, top_level=True)

    async def refer(self, said, user=None):
        def registered():
            return [c for c in self.commands.values() if c.get("type") == rules.MESSAGE_COMMAND]

        [command] = await eventually(registered)
        data = {**command, "id": "1", "target_id": said.id}
        data["resolved"] = {"messages": {said.id: self.payload(said)}}
        self._interact(2, said.raw["room"], user or self.user, data)

    def add_member(self, channel, user):
        """`channel` may be a private thread."""
        if self.holder(channel) == channel:
            self.overwrite(channel, user, allow=rules.VIEW)
        else:
            self.thread_members[channel].add(user)

    async def click(self, said, button, user=None):
        clicked = rules.buttons(said.raw["fields"]["components"])[said.buttons.index(button)]
        data = {"custom_id": clicked["custom_id"], "component_type": 2}
        self._interact(3, said.raw["room"], user or self.user, data, message=self.payload(said))

    async def edit(self, said, text):
        mention = f"<@{self.bot}> "
        self.update(said, {"content": mention * said.text.startswith(mention) + text})

    async def preview(self, said):
        said.raw["fields"]["embeds"] = [{"type": "link", "title": "A page"}]
        self._emit("MESSAGE_UPDATE", said, self.payload(said))

    async def delete(self, said):
        said.deleted = True
        self._emit("MESSAGE_DELETE", said, {"id": said.id})

    async def purge(self, *messages):
        for said in messages:
            said.deleted = True
        self._emit("MESSAGE_DELETE_BULK", messages[0], {"ids": [said.id for said in messages]})

    async def react(self, said, emoji, user=None, burst=False):
        user = user or self.user
        said.reactions.setdefault(emoji, []).append(user)
        if burst:
            said.raw.setdefault("bursts", set()).add((emoji, user))
        server = self.channels[said.channel].get("guild_id")
        member = {"member": self.member(server, user)} if server else {}
        self._reaction("MESSAGE_REACTION_ADD", said, emoji, user, burst, **member)

    async def unreact(self, said, emoji, user=None):
        said.reactions[emoji].remove(user or self.user)
        if not said.reactions[emoji]:
            del said.reactions[emoji]
        self._reaction("MESSAGE_REACTION_REMOVE", said, emoji, user or self.user, False)

    async def drop_sockets(self):
        self.gateway.drop()

    async def redeliver(self, last=10):
        self.gateway.redeliver(last)

    # For the REST API.

    def publish(self, room, user, fields, files):
        said = self._said(fields.pop("id", None) or self.new_id(), room, user, "")
        said.from_bot = user == self.bot and not fields.get("type")
        said.raw |= {"room": room, "fields": {}, "pinged": []}
        self.attach(said, files)
        self._write(said, fields)
        in_place = self.channels[room]["type"] in (rules.DIRECT, rules.VOICE)
        self.messages[said.id] = self.record(said, top_level=in_place)
        self.rooms[room].append(said)
        self.channels[room]["last_message_id"] = said.id
        if said.thread:
            self.wake(room)
        self._emit("MESSAGE_CREATE", said, self.payload(said))
        return said

    def attach(self, said, files):
        said.files, said.raw["attachments"] = files, {self.new_id(): name for name in files}
        self.contents |= {file: files[name] for file, name in said.raw["attachments"].items()}

    def update(self, said, fields):
        said.edits.append(said.text)
        self._write(said, {**fields, "edited_timestamp": datetime.now(UTC).isoformat()})
        self._emit("MESSAGE_UPDATE", said, self.payload(said))

    def payload(self, said):
        fields = said.raw["fields"]
        named = [*re.findall(r"<@!?(\d+)>", fields["content"]), *fields.get("replies_to", ())]
        message = {"id": said.id, "channel_id": said.raw["room"], "type": 0, "flags": 0}
        message |= {"author": self.users[said.user], "edited_timestamp": None, **fields}
        message["mentions"] = [self.users[user] for user in named if user in self.users]
        message["mention_roles"] = re.findall(r"<@&(\d+)>", fields["content"])
        message["mention_everyone"] = "@everyone" in fields["content"]
        message["attachments"] = [
            self._attachment(*file) for file in said.raw["attachments"].items()
        ]
        message["reactions"] = [self._tally(said, emoji) for emoji in said.reactions]
        return message

    def reactors(self, said, emoji, burst):
        bursts = said.raw.get("bursts", ())
        return [
            user for user in said.reactions.get(emoji, ()) if ((emoji, user) in bursts) == burst
        ]

    def _said(self, message, room, user, text):
        channel = self.holder(room)
        return Said(message, channel, user, text, room if room != channel else None)

    def _write(self, said, changes):
        """A nonce is never shown again."""
        kept = {k: v for k, v in changes.items() if k not in ("nonce", "allowed_mentions")}
        fields = said.raw["fields"] = {"content": "", **said.raw["fields"], **kept}
        said.text = fields["content"] = fields["content"].strip()
        if said.from_bot:
            said.text = rules.visible(said.text)
            buttons = rules.buttons(fields.get("components", ()))
            said.buttons = [button["custom_id"].partition(":")[0] for button in buttons]
            fresh = [who for who in rules.pinged(changes) if who not in said.raw["pinged"]]
            said.raw["pinged"] += fresh
            self.pings += fresh
            if not fields.get("flags", 0) & rules.SUPPRESS_EMBEDS:
                self.unfurls += rules.addresses(said.text)

    def _attachment(self, file, name):
        url = f"{self.url}/attachments/{file}?hm={self.signature}"
        size = len(self.contents[file])
        return {"id": file, "filename": name, "size": size, "url": url, "proxy_url": url}

    def _tally(self, said, emoji):
        normal, burst = (len(self.reactors(said, emoji, kind)) for kind in (False, True))
        tally = {"count": normal + burst, "count_details": {"normal": normal, "burst": burst}}
        return {
            **tally,
            "me": self.bot in said.reactions[emoji],
            "emoji": {"id": None, "name": emoji},
        }

    def _reaction(self, kind, said, emoji, user, burst, **member):
        reaction = {"message_id": said.id, "user_id": user, "emoji": {"id": None, "name": emoji}}
        self._emit(kind, said, {**reaction, "burst": burst, "type": int(burst), **member})

    def _emit(self, kind, said, data):
        room = said.raw["room"]
        if server := self.channels[room].get("guild_id"):
            data["guild_id"] = server
        if self.granted(room) & rules.VIEW and not self.deaf:
            self.gateway.emit(kind, {**data, "channel_id": room})

    def _interact(self, kind, room, user, data, **more):
        interaction = {"id": self.new_id(), "type": kind, "data": data, "token": "once", **more}
        interaction |= {"version": 1, "application_id": self.bot, "channel": self.channels[room]}
        interaction["app_permissions"] = str(self.granted(room))
        interaction["attachment_size_limit"] = rules.FILE_BYTES
        if server := self.channels[room].get("guild_id"):
            member = self.member(server, user) | {"permissions": str(self.allowed(user, room))}
            interaction |= {"guild_id": server, "member": member}
        else:
            interaction["user"] = self.users[user]
        self.interactions[interaction["id"]] = (user, time.monotonic())
        self.gateway.emit("INTERACTION_CREATE", interaction)
        return interaction["id"]
