"""What becomes of the channels of the loopback Slack."""

from tests.servers.chat import Said


class ChannelChanges:
    """What `SlackServer` lets an administrator do."""

    tells_of_leaving = True
    """An app made from the first manifest hears neither of leaving nor of a deleted channel."""

    async def make_private(self, channel):
        self.channels[channel] |= {"is_private": True, "kind": "groups"}
        notice = Said(self._new_ts(), channel, self.user, "made this channel private")
        await self._publish(notice, {"subtype": "channel_convert_to_private"})

    async def remove_bot(self, channel):
        await self._lose(channel, "left")

    async def delete_channel(self, channel):
        await self._lose(channel, "deleted")
        del self.channels[channel]

    async def _lose(self, channel, how):
        self.channels[channel]["is_member"] = False
        if self.tells_of_leaving:
            kind = "group" if self.channels[channel]["is_private"] else "channel"
            # It reaches the bot although it is no member, so it travels by way of its own.
            event = {"type": f"{kind}_{how}", "channel": channel}
            await self._event(self.direct_channel(self.bot), event)
