"""Slack's App Home, which shows a person their dashboard."""

from collections.abc import Iterator

from adapters.slack.api import NAME, Json, SlackClient, bare, qualified
from adapters.slack.errors import call
from adapters.slack.outgoing.message_payloads import SECTION, mrkdwn_object
from adapters.slack.outgoing.mrkdwn import MRKDWN
from core.chat.dashboard import Button, Dashboard, Item
from core.chat.events import DashboardRequest

DIVIDER = {"type": "divider"}


def request_in(payload: Json) -> DashboardRequest | None:
    """Convert a payload if it is the opening of the Home tab, or a click there."""
    event = payload.get("event") or {}
    if event.get("type") == "app_home_opened" and event.get("tab") == "home":
        return DashboardRequest(payload["event_id"], NAME, qualified(event["user"]))
    if payload.get("type") == "block_actions" and (payload.get("view") or {}).get("type") == "home":
        action, person = payload["actions"][0], qualified(payload["user"]["id"])
        click = payload.get("trigger_id") or action["action_ts"]
        return DashboardRequest(click, NAME, person, action["action_id"])
    return None


async def publish(api: SlackClient, person: str, dashboard: Dashboard) -> None:
    await call(api.web.views_publish(user_id=bare(person), view=view_of(dashboard)))


def view_of(dashboard: Dashboard) -> Json:
    """Lay a dashboard out in blocks. Its lists are short enough for the 100 that a view takes."""
    blocks = list(_blocks(Item(dashboard.notice)))
    for section in dashboard.sections:
        if blocks:
            blocks.append(DIVIDER)
        if section.heading:
            blocks.append({"type": "header", "text": _plain(section.heading)})
        for item in section.items:
            if blocks and blocks[-1]["type"] == "actions":
                blocks.append(DIVIDER)  # Or the buttons would seem to belong to this item.
            blocks += _blocks(item)
    return {"type": "home", "blocks": blocks}


def _blocks(item: Item) -> Iterator[Json]:
    parts = item.parts(MRKDWN, SECTION)
    buttons = [_button(button) for button in item.buttons]
    for part in parts:
        text = mrkdwn_object(part)
        if item.is_small:
            yield {"type": "context", "elements": [text]}
        elif len(parts) == len(buttons) == 1:
            yield {"type": "section", "text": text, "accessory": buttons.pop()}
        else:
            yield {"type": "section", "text": text, "expand": True}
    if buttons:
        yield {"type": "actions", "elements": buttons}


def _button(button: Button) -> Json:
    element = {"type": "button", "action_id": button.id, "value": button.id}
    style = {} if button.style == "plain" else {"style": button.style}
    return {**element, "text": _plain(button.label), **style}


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text}
