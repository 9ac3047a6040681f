"""The shortcut in a message's menu, which Slack offers in every conversation."""

import time

from adapters.slack.api import Identity, Json, qualified
from adapters.slack.incoming import incoming_events, message_content
from adapters.slack.manifest import SHORTCUT
from core.chat.events import Message, Quoted, Referral


def referral_in(payload: Json, me: Identity) -> Referral | None:
    """Convert a use of the shortcut, or return None for any other payload."""
    if payload.get("callback_id") != SHORTCUT["callback_id"]:
        return None
    raw, channel = payload["message"], payload["channel"]["id"]
    meant = incoming_events.message(raw, channel, me)
    text = message_content.whole_text(raw)
    asked = Message(
        meant.address,
        payload["trigger_id"],
        qualified(payload["user"]["id"]),
        "",
        time.time(),
        mentions_bot=True,
        direct=meant.direct,
        slash=True,
        quoted=(Quoted("forward", text, "", meant.from_bot, meant.all_uploads, original=meant.id),),
    )
    return Referral(asked)
