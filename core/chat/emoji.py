"""How each sign looks, as an emoji and on a button."""

import re

from core.chat.events import Sign

# The bot itself uses the first of each.
EMOJI = {
    Sign.UP: "👍",
    Sign.DOWN: "👎",
    Sign.APPROVE: "✅✔☑",
    Sign.REJECT: "❌✖❎⛔🚫",
    Sign.SOURCE: "🔍🔎",
    Sign.ASK_PERSON: "🙋",
    Sign.AFRESH: "🔄",
}
LABELS = {
    Sign.UP: "👍",
    Sign.DOWN: "👎",
    Sign.APPROVE: "Approve",
    Sign.REJECT: "Reject",
    Sign.SOURCE: "Show source",
    Sign.ASK_PERSON: "Ask a person",
    Sign.AFRESH: "Answer afresh",
}
_SIGNS = {emoji: sign for sign, synonyms in EMOJI.items() for emoji in synonyms}
_VARIATION = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]|\u200d[♀♂]")


def sign_of(emoji: str) -> Sign | None:
    """Return what an emoji means, if anything. Skin tone and gender make no difference."""
    return _SIGNS.get(_VARIATION.sub("", emoji))
