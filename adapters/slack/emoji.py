"""Slack's names for the emoji that mean something."""

from core.chat import emoji
from core.chat.events import Sign

CHARACTERS = {
    "+1": "👍",
    "thumbsup": "👍",
    "thumbsup_all": "👍",
    "-1": "👎",
    "thumbsdown": "👎",
    "white_check_mark": "✅",
    "heavy_check_mark": "✔",
    "ballot_box_with_check": "☑",
    "x": "❌",
    "heavy_multiplication_x": "✖",
    "negative_squared_cross_mark": "❎",
    "no_entry": "⛔",
    "no_entry_sign": "🚫",
    "mag": "🔍",
    "mag_right": "🔎",
    "arrows_counterclockwise": "🔄",
    "raising_hand": "🙋",
    "man-raising-hand": "🙋",
    "woman-raising-hand": "🙋",
}


def sign_of(name: str) -> Sign | None:
    """Return what a named emoji means. A skin tone may follow the name: `+1::skin-tone-3`."""
    return emoji.sign_of(CHARACTERS.get(name.partition("::")[0], ""))


def name_of(sign: Sign) -> str:
    """Return the name of the emoji that the bot itself uses for a sign."""
    return next(name for name in CHARACTERS if CHARACTERS[name] == emoji.EMOJI[sign][0])
