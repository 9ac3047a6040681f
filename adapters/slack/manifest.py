"""The Slack app's manifest, with just the scopes and events that the adapter uses."""

import yaml

SHORTCUT = {
    "name": "Ask Threadlore",
    "type": "message",
    "callback_id": "ask_about_message",
    "description": "See what the documents say about this message",
}
SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "follow threads in public channels",
    "channels:read": "tell whether a public channel is shared",
    "chat:write": "answer",
    "commands": "offer /ask, and the shortcut in a message's menu",
    "files:read": "read attached files",
    "files:write": "post highlights, charts and reports",
    "groups:history": "follow threads in private channels",
    "groups:read": "tell whether a private channel is shared",
    "im:history": "hear direct messages",
    "im:read": "catch up with direct messages",
    "im:write": "write to an approver",
    "mpim:history": "follow threads in group messages",
    "mpim:read": "catch up with group messages",
    "reactions:read": "count votes and approvals",
    "reactions:write": "put ✅ and ❌ on cards",
    "usergroups:read": "let a user group be approvers or see a restricted folder",
    "users:read": "tell guests from members, and show names",
}
EVENTS = (
    "app_home_opened",
    "app_mention",
    "channel_deleted",
    "channel_left",
    "channel_rename",
    "channel_shared",
    "channel_unshared",
    "group_deleted",
    "group_left",
    "group_rename",
    "member_joined_channel",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "reaction_added",
    "reaction_removed",
)
ADDED = (
    "the Home tab, which is everyone's dashboard",
    "the shortcut that puts any message to the bot",
    "events that tell at once when a channel is joined, left, renamed or deleted",
)
"""What the first release's manifest lacks. The bot works without it, and it takes no new scope."""


def manifest() -> str:
    """Return the manifest as YAML, to paste at https://api.slack.com/apps."""
    ask = {
        "command": "/ask",
        "description": "Ask a question about the team's documents",
        "usage_hint": "How many days of leave do I get?",
        "should_escape": True,
    }
    app = {
        "display_information": {
            "name": "Threadlore",
            "description": "Cited answers from your team's shared folder",
        },
        "features": {
            "bot_user": {"display_name": "threadlore", "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "shortcuts": [SHORTCUT],
            "slash_commands": [ask],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "socket_mode_enabled": True,
            "interactivity": {"is_enabled": True},
            "event_subscriptions": {"bot_events": list(EVENTS)},
        },
    }
    return yaml.safe_dump(app, sort_keys=False)
