"""The past of the loopback Discord, and what becomes of its channels and threads."""

from datetime import datetime

from tests.servers import discord_rules as rules
from tests.servers.discord_rules import require


class ArchiveApi:
    """The route of `RestApi` that lists archived threads."""

    async def list_archived(self, arguments, room):
        limit = int(arguments.get("limit", 50))
        require(2 <= limit <= 100)
        found = self._room(room, "Read Message History")
        require(found["type"] in (rules.TEXT, rules.FORUM), 50024)
        threads = [
            thread
            for thread in self.discord.channels.values()
            if thread.get("parent_id") == room
            and thread["type"] == rules.PUBLIC_THREAD
            and thread["thread_metadata"]["archived"]
        ]
        if "before" in arguments:
            before = datetime.fromisoformat(arguments["before"])
            threads = [thread for thread in threads if _archived_at(thread) < before]
        threads.sort(key=_archived_at, reverse=True)
        return {"threads": threads[:limit], "members": [], "has_more": len(threads) > limit}


class ChannelChanges:
    """What `DiscordServer` lets a moderator do."""

    async def make_private(self, channel):
        self.overwrite(channel, self.bot, allow=rules.VIEW)
        self.overwrite(channel, self.channels[channel]["guild_id"], deny=rules.VIEW)

    async def remove_bot(self, channel):
        self.overwrite(channel, self.bot, deny=rules.VIEW)

    async def delete_channel(self, channel):
        for thread in [
            t for t, found in self.channels.items() if found.get("parent_id") == channel
        ]:
            self._drop_thread(thread)
        self.gateway.emit("CHANNEL_DELETE", self.channels.pop(channel))

    async def delete_thread(self, thread):
        """Its messages go with no event of their own. A root in the parent channel stays."""
        found = self._drop_thread(thread)
        gone = {field: found[field] for field in ("id", "guild_id", "parent_id", "type")}
        self.gateway.emit("THREAD_DELETE", gone)

    def _drop_thread(self, thread):
        self.active.pop(thread, None)
        return self.channels.pop(thread)


def _archived_at(thread):
    return datetime.fromisoformat(thread["thread_metadata"]["archive_timestamp"])
