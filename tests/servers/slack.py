"""A Slack workspace on loopback, which refuses what Slack refuses. See `ChatServer`."""

import asyncio
import itertools
import time
from collections import defaultdict

import yaml
from aiohttp import web

from adapters.slack.manifest import manifest
from tests.servers import slack_blocks
from tests.servers import slack_rules as rules
from tests.servers.chat import ChatServer, Said
from tests.servers.slack_api import WebApi
from tests.servers.slack_history import ChannelChanges
from tests.servers.slack_home import HomeTabs
from tests.servers.slack_sockets import Sockets


class SlackServer(ChannelChanges, ChatServer):
    name = "slack"
    team = "T0ACME"
    place = "slack:T0ACME"
    bot = "U0BOT"
    bot_id = "B0BOT"
    bot_token = "xoxb-loopback"
    app_token = "xapp-loopback"

    def __init__(self, rate_limits=False):
        super().__init__(rate_limits)
        self.page_size = 1000
        """Slack may send shorter pages than were asked for."""
        self.keeps_metadata = True
        self.refused_blocks = set()
        """The kinds of block that this workspace refuses, although they are well formed."""
        self.members = defaultdict(list)
        self.sharing = asyncio.Event()
        """While it is clear, uploads complete but their files are not yet shared."""
        self.sharing.set()
        self.shares = set()
        self.sockets = Sockets()
        self.homes = HomeTabs(self)
        self.events = None
        """The events that the app subscribes to, or None for all."""
        self.users, self.groups, self.group_names, self.channels = {}, {}, {}, {}
        self.messages, self.files, self.contents = {}, {}, {}
        self.conversations = defaultdict(list)
        self._numbers = itertools.count(1)
        self._microseconds = 0
        for system in ("USLACKBOT", "USLACK"):
            self.users[system] = {"id": system, "name": "slack", "is_bot": False}
        self.users[self.bot] = {"id": self.bot, "name": "threadlore", "is_bot": True}
        self.user = self.add_user("Asker")
        self.channel = self.add_channel("general")

    def routes(self):
        api = WebApi(self)
        return [
            web.route("*", "/api/{method}", api.call),
            web.get("/link", self.sockets.serve),
            web.post("/upload/{file}", api.upload),
            web.get("/files/{file}", api.download),
            web.get("/signin", api.sign_in),
            web.post("/respond/{user}", api.respond),
        ]

    @property
    def env(self):
        tokens = {"SLACK_BOT_TOKEN": self.bot_token, "SLACK_APP_TOKEN": self.app_token}
        return {**tokens, "SLACK_API_URL": f"{self.url}/api/"}

    @property
    def listening(self):
        return bool(self.sockets.open)

    @property
    def unacknowledged(self):
        return len(self.sockets.unacknowledged)

    def install(self, manifest):
        """Give the app only the scopes, events and Home tab that a parsed manifest asks for."""
        self.missing = rules.SCOPES - set(manifest["oauth_config"]["scopes"]["bot"])
        self.events = manifest["settings"]["event_subscriptions"]["bot_events"]
        self.homes.enabled = manifest["features"]["app_home"].get("home_tab_enabled", False)

    def add_user(self, name, guest=False, groups=(), bot=False, team=None):
        """`team` makes them a member of another organisation."""
        user = self._new_id("U")
        self.users[user] = {
            "id": user,
            "team_id": team or self.team,
            "name": name.lower(),
            "profile": {"display_name": "", "real_name": name},
            "is_restricted": guest,
            "is_bot": bot,
        }
        for group in groups:
            self.groups[group.removeprefix("slack:")].append(user)
        return user

    def add_group(self, name):
        group = self._new_id("S")
        self.groups[group], self.group_names[group] = [], name
        return self.qualified(group)

    def add_channel(self, name, private=False, shared=False, joined=True):
        kind = "groups" if private else "channels"
        details = {"name": name, "is_private": private, "is_ext_shared": shared}
        return self._add_conversation(self._new_id("C"), kind, is_member=joined, **details)

    def add_member(self, channel, user):
        self.members[channel].append(user)

    def direct_channel(self, user):
        return self._add_conversation(f"D{user[1:]}", "im", is_im=True, user=user)

    def add_file(self, name, data):
        file = self._new_id("F")
        self.contents[file] = data
        self.files[file] = {"id": file, "name": name, "title": name, "size": len(data or b"")}
        self.files[file]["url_private_download"] = f"{self.url}/files/{file}"
        return self.files[file]

    async def say(
        self, text, user=None, channel=None, thread=None, mention=True, files=None, **raw
    ):
        """`raw` adds fields to the payload, such as a `subtype`."""
        channel = thread.channel if thread else channel or self.channel
        root = thread and (thread.thread or thread.id)
        text = f"<@{self.bot}> " * mention + rules.typed(text)
        said = Said(self._new_ts(), channel, user or self.user, text, root, files=files or {})
        if files:
            shared = [self.add_file(name, data) for name, data in files.items()]
            raw = {"subtype": "file_share", "files": shared, **raw}
        if self.users[said.user]["is_bot"]:
            raw["bot_id"] = f"B{said.user[1:]}"
        return await self._publish(said, raw)

    async def forward(self, forwarded, text="", files=None, **how):
        share = {"is_share": True, "author_name": "Dana", "text": rules.typed(forwarded)}
        share["files"] = [self.add_file(name, data) for name, data in (files or {}).items()]
        return await self.say(text, attachments=[share], **how)

    async def paste_table(self, rows, text="", **how):
        def cell(words):
            section = {"type": "rich_text_section", "elements": [{"type": "text", "text": words}]}
            return {"type": "rich_text", "elements": [section]}

        head = [cell(words) for words in rows[0]]
        body = [[{"type": "raw_text", "text": words} for words in row] for row in rows[1:]]
        table = {"type": "table", "rows": [head, *body]}
        return await self.say(text, attachments=[{"blocks": [table]}], **how)

    async def alert(self, title, details):
        header = {"type": "header", "text": {"type": "plain_text", "text": title}}
        attachment = {"fields": [{"title": "Details", "value": details}]}
        post = {"subtype": "bot_message", "username": "Monitor", "blocks": [header]}
        monitor = self.add_user("Monitor", bot=True)
        said = await self.say("", monitor, mention=False, attachments=[attachment], **post)
        said.raw["fields"]["user"] = None
        return said

    async def share_canvas(self, title, html):
        """Its name has no extension, and its size is not that of the page that is downloaded."""
        canvas = self.add_file(title, html)
        canvas.update(filetype="quip", mimetype="application/vnd.slack-docs", size=7)
        said = Said(self._new_ts(), self.channel, self.user, f"<@{self.bot}>")
        return await self._publish(said, {"files": [canvas]})

    async def dm(self, text, user=None, files=None):
        channel = self.direct_channel(user or self.user)
        return await self.say(text, user, channel, mention=False, files=files)

    async def slash(self, text, user=None, channel=None):
        said = Said(self._new_id("trigger."), channel or self.channel, user or self.user, text)
        self.record(said, top_level=True)
        command = {"command": "/ask", "text": rules.typed(text), "trigger_id": said.id}
        command |= {"team_id": self.team, "channel_id": said.channel, "user_id": said.user}
        command["response_url"] = f"{self.url}/respond/{said.user}"
        await self.sockets.deliver("slash_commands", command)
        return said

    async def refer(self, said, user=None):
        [shortcut] = yaml.safe_load(manifest())["features"]["shortcuts"]
        assert len(shortcut["name"]) <= 24
        assert len(shortcut["description"]) <= 50
        used = {"type": "message_action", "callback_id": shortcut["callback_id"]}
        used |= {"trigger_id": self._new_id("trigger."), "message": self.payload(said)}
        used |= {"user": {"id": user or self.user}, "channel": {"id": said.channel}}
        await self.sockets.deliver("interactive", {**used, "team": {"id": self.team}})

    async def edit(self, said, text):
        before, mention = self.payload(said), f"<@{self.bot}> "
        said.edits.append(said.text)
        said.text = mention * said.text.startswith(mention) + rules.typed(text)
        said.raw["fields"]["edited"] = {"user": said.user, "ts": self._new_ts()}
        await self._changed(said, before)

    async def preview(self, said):
        before = self.payload(said)
        said.raw["fields"]["attachments"] = [{"title": "A page"}]
        await self._changed(said, before)

    async def delete(self, said):
        before = self.payload(said)
        said.deleted = True
        if self.stands(said):
            await self._changed(said, before)
        else:
            gone = {"deleted_ts": said.id, "previous_message": before}
            await self._hidden(said, subtype="message_deleted", **gone)

    async def react(self, said, emoji, user=None):
        said.reactions.setdefault(emoji, []).append(user or self.user)
        await self._reaction("reaction_added", said, emoji, user or self.user)

    async def unreact(self, said, emoji, user=None):
        said.reactions[emoji].remove(user or self.user)
        if not said.reactions[emoji]:
            del said.reactions[emoji]
        await self._reaction("reaction_removed", said, emoji, user or self.user)

    async def click(self, said, button, user=None):
        assert button in said.buttons
        action = {"action_id": button, "value": str(button), "action_ts": self._new_ts()}
        click = {"type": "block_actions", "actions": [action], "team": {"id": self.team}}
        click |= {"user": {"id": user or self.user}, "channel": {"id": said.channel}}
        click["container"] = {"channel_id": said.channel, "message_ts": said.id}
        await self.sockets.deliver("interactive", {**click, "message": self.payload(said)})

    async def share(self, channel):
        """Another organisation joins a channel."""
        self.channels[channel]["is_ext_shared"] = True
        await self._event(channel, {"type": "channel_shared", "channel": channel})

    async def drop_sockets(self):
        self.sockets.drop()

    async def redeliver(self, last=10):
        await self.sockets.redeliver(last)

    # For the Web API.

    async def post(self, channel, thread, arguments, metadata=None, files=()):
        root = self.messages.get(thread)
        # A reply to a message that is gone lands at the top level.
        thread = (root.thread or root.id) if root and self.stands(root) else None
        said = Said(self._new_ts(), channel, self.bot, "", thread, from_bot=True)
        said.files = {file["name"]: self.contents[file["id"]] for file in files}
        flags = (arguments.get("unfurl_links"), arguments.get("unfurl_media"))
        said.raw |= {"metadata": metadata, "unfurls": flags != (False, False), "pinged": []}
        fields = {"bot_id": self.bot_id, **({"files": list(files)} if files else {})}
        self._write(said, arguments, fields)
        return await self._publish(said, fields)

    async def update(self, said, arguments):
        before = self.payload(said)
        said.edits.append(said.text)
        self._write(said, arguments, said.raw["fields"])
        await self._changed(said, before)

    def stands(self, said):
        """A deleted message stays as a placeholder while it has replies."""
        return not said.deleted or bool(self._replies_to(said))

    def payload(self, said, all_metadata=True):
        message = {"type": "message", "ts": said.id, "user": said.user, "text": said.text}
        message |= said.raw["fields"]
        if said.deleted:
            message = {"type": "message", "ts": said.id, "subtype": "tombstone"}
            message |= {"user": "USLACKBOT", "text": "This message was deleted."}
        if (team := self.users[said.user].get("team_id", self.team)) != self.team:
            message["user_team"] = team
        if said.thread:
            message["thread_ts"] = said.thread
        if replies := self._replies_to(said):
            message |= {"thread_ts": said.id, "reply_count": len(replies)}
            message["latest_reply"] = replies[-1].id
        if metadata := said.raw.get("metadata"):
            only_type = {"event_type": metadata["event_type"]}
            message["metadata"] = metadata if all_metadata else only_type
        return message

    def _replies_to(self, said):
        replies = self.conversations.get((said.channel, said.id), ())
        return [reply for reply in replies if not reply.deleted]

    def _write(self, said, arguments, fields):
        # An edit that names no blocks keeps the old ones.
        blocks = fields["blocks"] = arguments.get("blocks", fields.get("blocks", []))
        said.text = rules.shown({**arguments, "blocks": blocks})
        said.buttons = [button["value"] for button in slack_blocks.buttons(blocks)]
        fresh = [who for who in rules.pinged(arguments) if who not in said.raw["pinged"]]
        said.raw["pinged"] += fresh
        self.pings += fresh
        if said.raw["unfurls"]:
            self.unfurls += rules.addresses(said.text)

    async def _publish(self, said, fields):
        kind = self.channels[said.channel]["kind"]
        said.raw["fields"] = fields
        self.messages[said.id] = self.record(said, top_level=kind == "im")
        self.conversations[said.channel, said.thread].append(said)
        event = {**self.payload(said), "channel": said.channel, "event_ts": said.id}
        events = [{**event, "channel_type": rules.KINDS[kind]}]
        if f"<@{self.bot}>" in said.text and kind != "im":
            events.insert(len(self.messages) % 2, {**event, "type": "app_mention"})
        for event in events:
            scope = f"{kind}:history" if event["type"] == "message" else "app_mentions:read"
            if scope not in self.missing:
                await self._event(said.channel, event)
        return said

    async def _changed(self, said, before):
        change = {"message": self.payload(said), "previous_message": before}
        await self._hidden(said, subtype="message_changed", **change)

    async def _hidden(self, said, **fields):
        now = self._new_ts()
        event = {"type": "message", "hidden": True, "ts": now, "event_ts": now, **fields}
        await self._event(said.channel, {**event, "channel": said.channel})

    async def _reaction(self, kind, said, emoji, user):
        event = {"type": kind, "user": user, "reaction": rules.emoji_name(emoji)}
        event["item"] = {"type": "message", "channel": said.channel, "ts": said.id}
        await self._event(
            said.channel, {**event, "item_user": said.user, "event_ts": self._new_ts()}
        )

    async def _event(self, channel, event):
        if self.deaf or not self.channels[channel]["is_member"]:
            return
        kind = event["type"]
        if kind == "message":
            kind += f".{self.channels[channel]['kind']}"
        if self.events is not None and kind not in self.events:
            return
        payload = {"type": "event_callback", "team_id": self.team, "api_app_id": "A0APP"}
        payload |= {"event_id": self._new_id("Ev"), "event_time": int(time.time()), "event": event}
        payload["authorizations"] = [{"team_id": self.team, "user_id": self.bot, "is_bot": True}]
        payload["is_ext_shared_channel"] = self.channels[channel].get("is_ext_shared", False)
        await self.sockets.deliver("events_api", payload)

    def _add_conversation(self, channel, kind, **details):
        usual = {"id": channel, "kind": kind, "is_member": True, "is_archived": False}
        return self.channels.setdefault(channel, {**usual, **details})["id"]

    def _new_id(self, prefix):
        return f"{prefix}{next(self._numbers):08}"

    def _new_ts(self):
        self._microseconds = max(self._microseconds + 1, int(self.now() * 10**6))
        return "{}.{:06}".format(*divmod(self._microseconds, 10**6))
