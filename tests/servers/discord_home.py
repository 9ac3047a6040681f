"""`/home` on the loopback Discord: a deferred reply that one person sees, made of components."""

import time

from tests.servers import discord_rules as rules
from tests.servers.discord_rules import Refusal, require
from tests.servers.home import Home
from tests.waiting import eventually

COMPONENTS_V2 = 1 << 15
ROW, BUTTON, SECTION, TEXT, SEPARATOR = 1, 2, 9, 10, 14
THINKING, UPDATE_LATER = 5, 6
TOKEN_SECONDS = 15 * 60


class HomeReplies:
    def __init__(self, discord):
        self.discord = discord
        self.tokens = {}
        """For each interaction's token, its home and when it expires. Clear it to let them."""
        self._expected = {}
        self._messages = {}

    async def open(self, user=None, channel=None):
        await eventually(lambda: self.discord.commands.get("home"))
        home = Home(user or self.discord.user)
        self._messages[home] = (self.discord.new_id(), channel or self.discord.channel)
        data = {"id": "2", "name": "home", "type": 1}
        return await home.after(self._interact(home, THINKING, 2, data))

    async def press(self, home, button):
        """`button` may be one that is no longer shown."""
        data = {"custom_id": button, "component_type": BUTTON}
        click = self._interact(home, UPDATE_LATER, 3, data, message=self._message(home))
        return await home.after(click)

    def acknowledge(self, token, callback):
        """Take a callback if it is for a home, and return what Discord adds to its response."""
        if token not in self._expected:
            return None
        home, kind = self._expected.pop(token)
        require(callback["type"] == kind)
        if kind == THINKING:
            require(callback["data"] == {"flags": rules.EPHEMERAL})
        self.tokens[token] = (home, time.monotonic() + TOKEN_SECONDS)
        return {"response_message_id": self._messages[home][0]}

    def edit(self, token, body):
        require(token not in self._expected, 10015)  # It has yet to be acknowledged.
        home, expires = self.tokens.get(token, (None, 0))
        if time.monotonic() > expires:
            refusal = Refusal(50027)
            refusal.status = 401
            raise refusal
        check_layout(body)
        texts, buttons = [], []
        for one in _flat(body["components"]):
            if one["type"] == TEXT:
                texts.append(one["content"])
            elif one["type"] == BUTTON:
                buttons.append((texts[-1], one["label"], one["custom_id"]))
        self.discord.pings += rules.pinged({**body, "content": "\n".join(texts)})
        home.show(body, "\n".join(texts), buttons)
        return self._message(home)

    async def _interact(self, home, callback, kind, data, **more):
        token = f"token-{self.discord.new_id()}"
        self._expected[token] = (home, callback)
        self.discord._interact(kind, self._messages[home][1], home.user, data, token=token, **more)

    def _message(self, home):
        message, room = self._messages[home]
        fields = {"id": message, "channel_id": room, "type": 20, "content": ""}
        fields |= {"author": self.discord.users[self.discord.bot], "edited_timestamp": None}
        fields["components"] = home.payload.get("components", [])
        return {**fields, "flags": rules.EPHEMERAL | COMPONENTS_V2}


def check_layout(body):
    require(body.get("flags", 0) & COMPONENTS_V2 and body["components"])
    require(not body.get("content") and not body.get("embeds"))
    require(all(one["type"] in (ROW, SECTION, TEXT, SEPARATOR) for one in body["components"]))
    every = list(_flat(body["components"]))
    texts = [one["content"] for one in every if one["type"] == TEXT]
    require(len(every) <= 40 and all(texts) and sum(map(rules.units, texts)) <= 4000)
    buttons = [one for one in every if one["type"] == BUTTON]
    require(len({one["custom_id"] for one in buttons}) == len(buttons))
    require(all(0 < len(b["custom_id"]) <= 100 and 0 < len(b["label"]) <= 80 for b in buttons))
    for one in every:
        inside = [inner["type"] for inner in one.get("components", ())]
        if one["type"] == ROW:
            require(set(inside) == {BUTTON} and len(inside) <= 5)
        elif one["type"] == SECTION:
            require(set(inside) == {TEXT} and len(inside) <= 3 and "accessory" in one)


def _flat(components):
    for one in components:
        yield one
        yield from _flat(one.get("components", ()))
        if "accessory" in one:
            yield one["accessory"]
