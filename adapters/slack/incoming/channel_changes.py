"""Recognises the events which say that a Slack channel, or the bot's place in it, has changed."""

from adapters.slack.api import NAME, Identity, Json, qualified
from core.chat.events import ChannelChange

OF_THE_CHANNEL = {
    "channel_deleted",
    "channel_left",
    "channel_rename",
    "channel_shared",
    "channel_unshared",
    "group_deleted",
    "group_left",
    "group_rename",
    # These are notices in the channel, which arrive as messages and need no subscription.
    "channel_convert_to_private",
    "channel_convert_to_public",
    "channel_name",
    "group_name",
}
OF_A_MEMBER = {"member_joined_channel", "channel_join", "group_join"}


def change_in(payload: Json, me: Identity) -> ChannelChange | None:
    """Return the change that a payload tells of, if any."""
    event = payload.get("event") or {}
    kind = event.get("subtype") or event.get("type")
    if kind in OF_THE_CHANNEL or (kind in OF_A_MEMBER and event.get("user") == me.user):
        channel = event["channel"]
        # A rename gives the whole channel, and the others only its id.
        identifier = channel["id"] if isinstance(channel, dict) else channel
        return ChannelChange(NAME, qualified(me.team), identifier)
    return None
