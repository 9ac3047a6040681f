"""An adapter on a loopback server, with a list in place of the core."""

import asyncio
import contextlib

from adapters.discord.platform import Discord
from adapters.slack.platform import Slack
from core.chat.events import Address, Message
from core.chat.posts import Post
from tests.waiting import eventually


class Bot:
    def __init__(self, chat, platform):
        self.chat = chat
        self.platform = platform
        self.events = []
        self.connections = 0
        self.listening = None

    async def accept(self, event):
        self.events.append(event)

    def on_connect(self):
        self.connections += 1

    async def start(self):
        before = self.connections
        listen = self.platform.listen(lambda event: self.accept(event), self.on_connect)
        self.listening = asyncio.create_task(listen)
        await eventually(lambda: self.connections > before or self.listening.done())
        if self.listening.done():
            listening, self.listening = self.listening, None
            listening.result()

    async def stop(self):
        if self.listening:
            self.listening.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self.listening
            self.listening = None
            await eventually(lambda: not self.chat.listening)

    async def heard(self, said):
        """The event that a message became."""
        return await eventually(lambda: next((m for m in self.of(Message) if m.id == said.id), 0))

    async def asked(self, text="How much leave do I get?", **details):
        """A question, and where to answer it."""
        said = await self.chat.say(text, **details)
        return said, (await self.heard(said)).address

    async def settled(self, kind):
        """The events of one kind, once all that was sent so far has arrived."""
        last = await self.heard(await self.chat.say("That is all.", mention=False))
        self.events.remove(last)
        return self.of(kind)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def posted(self, post=None, address=None, key="key"):
        """Send a post, by default at the top level. Returns it as the server has it."""
        address = address or self.top_level()
        message = await self.platform.send(address, post or Post("Ten days."), key)
        return next(said for said in self.chat.posts(address.channel) if said.id == message)

    def top_level(self, channel=None):
        return Address(self.chat.name, channel or self.chat.channel)


def platform_for(env):
    if "DISCORD_TOKEN" in env:
        return Discord(env["DISCORD_TOKEN"], env["DISCORD_API_URL"], env["DISCORD_GATEWAY_URL"])
    return Slack(env["SLACK_BOT_TOKEN"], env["SLACK_APP_TOKEN"], env["SLACK_API_URL"])


@contextlib.asynccontextmanager
async def attached(chat, **settings):
    bot = Bot(chat, platform_for(chat.env | settings))
    try:
        yield bot
    finally:
        await bot.stop()
        await bot.platform.close()
