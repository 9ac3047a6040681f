"""The servers, roles, people, channels and threads of the loopback Discord."""

import base64
from datetime import UTC, datetime

from tests.servers import discord_rules as rules
from tests.servers.chat import ChatServer
from tests.servers.discord_gateway import Gateway

EPOCH = 1420070400000


class Places(ChatServer):
    name = "discord"
    server = "2001"
    place = "discord:2001"
    bot = "1000"
    token = base64.b64encode(bot.encode()).decode().rstrip("=") + ".loopback.token"

    def __init__(self, rate_limits=False):
        super().__init__(rate_limits)
        self.gateway = Gateway(self)
        self.users, self.channels, self.servers = {}, {}, {}
        """`channels` holds threads and direct conversations too."""
        self.active = {}
        """The threads that are not archived, the longest idle first."""
        self.announces_threads = True
        """Whether the bot is told of a thread that wakes, before it hears the message."""
        self._direct = {}
        self._last_id = 0
        self.users[self.bot] = _user(self.bot, "threadlore", bot=True)
        self.add_server("Acme", self.server)
        self.bot_role = self.servers[self.server]["bot_role"]
        self.user = self.add_user("Asker")
        self.channel = self.add_channel("general")

    def set_clock_back(self, seconds):
        super().set_clock_back(seconds)
        self._last_id = 0

    def new_id(self):
        """An id begins with its time, in milliseconds."""
        self._last_id = max(self._last_id + 1, (int(self.now() * 1000) - EPOCH) << 22)
        return str(self._last_id)

    def add_server(self, name, server=None):
        server, role = server or self.new_id(), self.new_id()
        self.servers[server] = {"name": name, "bot_role": role, "roles": [], "everyone": rules.VIEW}
        self.servers[server]["members"] = {self.bot: [role]}
        self.gateway.emit("GUILD_CREATE", self.whole_server(server))
        return server

    def add_user(self, name, guest=False, groups=(), bot=False, server=None):
        user = self.new_id()
        self.users[user] = _user(user, name, bot)
        if not guest:
            roles = [group.partition(":")[2] for group in groups]
            self.servers[server or self.server]["members"][user] = roles
        return user

    def add_group(self, name):
        role = {"id": self.new_id(), "name": name, "permissions": "0", "position": 1}
        self.servers[self.server]["roles"].append(role)
        self.gateway.emit("GUILD_ROLE_CREATE", {"guild_id": self.server, "role": role})
        return f"discord-role:{role['id']}"

    def add_channel(self, name, private=False, shared=False, joined=True, server=None, kind=0):
        assert not shared, "Discord has no shared channels"
        server = server or self.server
        channel = {"id": self.new_id(), "type": kind, "guild_id": server, "name": name}
        channel |= {"position": 0, "bitrate": 64000, "user_limit": 0, "permission_overwrites": []}
        self.channels[channel["id"]] = channel
        self.gateway.emit("CHANNEL_CREATE", channel)
        if private:
            self.overwrite(channel["id"], server, deny=rules.VIEW)
            self.overwrite(channel["id"], self.bot, allow=rules.VIEW)
        if not joined:
            self.overwrite(channel["id"], self.bot, deny=rules.VIEW)
        return channel["id"]

    def overwrite(self, channel, who, allow=0, deny=0):
        """Change a channel's permissions for a person or role. A server's id means everyone."""
        overwrites = self.channels[channel]["permission_overwrites"]
        overwrites[:] = [overwrite for overwrite in overwrites if overwrite["id"] != who]
        kind = int(who in self.users)
        overwrites.append({"id": who, "type": kind, "allow": str(allow), "deny": str(deny)})
        self.gateway.emit("CHANNEL_UPDATE", self.channels[channel])

    def direct_channel(self, user):
        if user not in self._direct:
            channel = {"id": self.new_id(), "type": rules.DIRECT, "recipients": [self.users[user]]}
            self._direct[user] = self.channels.setdefault(channel["id"], channel)["id"]
        return self._direct[user]

    def open_thread(self, channel, name, thread=None, kind=rules.PUBLIC_THREAD):
        thread = {"id": thread or self.new_id(), "type": kind, "name": name, "parent_id": channel}
        thread |= {"guild_id": self.channels[channel]["guild_id"], "owner_id": self.user}
        thread |= {"message_count": 0, "member_count": 1}
        thread["thread_metadata"] = {"archived": False, "locked": False}
        thread["thread_metadata"] |= {
            "auto_archive_duration": 1440,
            "archive_timestamp": rules.TIME,
        }
        self.channels[thread["id"]] = thread
        self.gateway.emit("THREAD_CREATE", {**thread, "newly_created": True})
        self.wake(thread["id"])
        return thread["id"]

    def archive(self, thread, locked=False):
        now = datetime.fromtimestamp(self.now(), UTC).isoformat()
        changes = {"archived": True, "locked": locked, "archive_timestamp": now}
        self.channels[thread]["thread_metadata"] |= changes
        del self.active[thread]
        self.gateway.emit("THREAD_UPDATE", self.channels[thread])

    def wake(self, thread):
        found = self.active[thread] = self.active.pop(thread, self.channels[thread])
        if found["thread_metadata"]["archived"]:
            found["thread_metadata"]["archived"] = False
            if self.announces_threads:
                self.gateway.emit("THREAD_UPDATE", found)
        if len(self.active) > rules.ACTIVE_THREADS:
            self.archive(next(iter(self.active)))

    def holder(self, room):
        """The channel that holds a thread, or else the channel itself."""
        return self.channels.get(room, {}).get("parent_id", room)

    def granted(self, room=None):
        """The bot's permissions."""
        granted = sum(bit for name, bit in rules.PERMISSIONS.items() if name not in self.missing)
        overwrites = self.channels[self.holder(room)].get("permission_overwrites") if room else ()
        return granted & ~sum(int(o["deny"]) for o in overwrites or () if o["id"] == self.bot)

    def allowed(self, user, room):
        """A person's permissions where they use a command: all that they are not denied by name."""
        overwrites = self.channels[self.holder(room)].get("permission_overwrites", ())
        denied = sum(int(o["deny"]) for o in overwrites if o["id"] == user)
        return sum(rules.PERMISSIONS.values()) & ~denied

    def member(self, server, user):
        roles = self.servers[server]["members"].get(user, [])
        return {"user": self.users[user], "roles": roles, "joined_at": rules.TIME, "flags": 0}

    def bare_server(self, server):
        found = self.servers[server]
        everyone = {"id": server, "name": "@everyone", "permissions": str(found["everyone"])}
        own = {"id": found["bot_role"], "name": "threadlore", "permissions": str(self.granted())}
        own |= {"position": 1, "managed": True, "tags": {"bot_id": self.bot}}
        roles = [everyone, own, *found["roles"]]
        return {"id": server, "name": found["name"], "owner_id": "1", "roles": roles}

    def whole_server(self, server):
        whole = {**self.bare_server(server), "members": [self.member(server, self.bot)]}
        return whole | {"channels": self.channels_of(server), "threads": self.threads_of(server)}

    def channels_of(self, server):
        inside = (
            channel for channel in self.channels.values() if channel.get("guild_id") == server
        )
        return [channel for channel in inside if "parent_id" not in channel]

    def threads_of(self, server):
        inside = (thread for thread in self.active.values() if thread["guild_id"] == server)
        return [thread for thread in inside if self.granted(thread["id"]) & rules.VIEW]


def _user(user, name, bot):
    account = {"id": user, "username": name.lower().replace(" ", "_"), "global_name": name}
    return {**account, "discriminator": "0", "avatar": None, "bot": bot}
