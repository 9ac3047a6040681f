"""The App Home of the loopback Slack."""

import json

from tests.servers.home import Home
from tests.servers.slack_rules import Refusal, require

MOST_BLOCKS = 100
MOST_BYTES = 250_000


class HomeTabs:
    def __init__(self, slack):
        self.slack = slack
        self.enabled = True
        self.of = {}

    async def open(self, user=None):
        home = self._home(user or self.slack.user)
        return await home.after(self.visit(home.user))

    async def visit(self, user, tab="home"):
        channel = self.slack.direct_channel(user)
        event = {"type": "app_home_opened", "user": user, "channel": channel, "tab": tab}
        if self.enabled or tab != "home":
            await self.slack._event(channel, event)

    async def press(self, home, button):
        """A click names no channel and no message. `button` may be one that is no longer shown."""
        action = {"type": "button", "action_id": button, "value": button}
        click = {
            "type": "block_actions",
            "actions": [{**action, "action_ts": self.slack._new_ts()}],
        }
        click |= {"user": {"id": home.user}, "team": {"id": self.slack.team}}
        click |= {"container": {"type": "view", "view_id": f"V{home.user}"}}
        click |= {"view": {"id": f"V{home.user}", **home.payload, "type": "home"}}
        click["trigger_id"] = self.slack._new_id("trigger.")
        return await home.after(self.slack.sockets.deliver("interactive", click))

    def publish(self, arguments):
        view = arguments.get("view")
        view = json.loads(view) if isinstance(view, str) else view
        require(arguments.get("user_id") in self.slack.users, "invalid_arguments")
        check_view(view)
        if not self.enabled:
            raise Refusal("not_enabled")
        texts, buttons = [], []
        for block in view["blocks"]:
            texts += [text["text"] for text in _texts(block)]
            buttons += [(texts[-1], b["text"]["text"], b["action_id"]) for b in _buttons(block)]
        self._home(arguments["user_id"]).show(view, "\n".join(texts), buttons)
        return {"view": {"id": f"V{arguments['user_id']}", **view}}

    def _home(self, user):
        return self.of.setdefault(user, Home(user))


def check_view(view):
    require(view["type"] == "home" and len(view["blocks"]) <= MOST_BLOCKS, "invalid_arguments")
    require(len(json.dumps(view)) <= MOST_BYTES, "view_too_large")
    require(all(map(_is_valid, view["blocks"])), "invalid_arguments")


def _is_valid(block):
    texts, buttons = _texts(block), _buttons(block)
    is_right_kind = {
        "divider": True,
        "header": all(one["type"] == "plain_text" and len(one["text"]) <= 150 for one in texts),
        "section": len(texts) == 1,
        "context": 0 < len(texts) <= 10,
        "actions": 0 < len({one["action_id"] for one in buttons}) == len(buttons) <= 25,
    }
    return (
        is_right_kind.get(block["type"])
        and all(0 < len(one["text"]) <= 3000 for one in texts)
        and all(map(_is_button, buttons))
    )


def _is_button(button):
    return (
        button["text"]["type"] == "plain_text"
        and 0 < len(button["text"]["text"]) <= 75
        and 0 < len(button["action_id"]) <= 255
        and 0 < len(button["value"]) <= 2000
        and button.get("style", "primary") in ("primary", "danger")
    )


def _texts(block):
    if block["type"] == "context":
        return block["elements"]
    return [block["text"]] if "text" in block else []


def _buttons(block):
    if block["type"] == "actions":
        return block["elements"]
    return [block["accessory"]] if "accessory" in block else []
