"""Slack's own markup, which has no tables, no headings and no backslash."""

import html
import re

from core.chat.rendering.markdown import Dialect

_ADDRESS = re.compile(r"""(https?://[^\s<>|`*"]*[^\s<>|`*".,;:!?')\]_~])""")
_OPENER = re.compile(r"(?<![^\W_])[*_~](?=\S)")
_CLOSER = re.compile(r"[*_~](?![^\W_])")
_BROADCAST = re.compile(r"(?<!\w)@(?=(?:here|channel|everyone|group)\b)", re.IGNORECASE)


def _entities(text: str) -> str:
    """Escape `&`, `<` and `>`. With `<` escaped, nothing is a mention."""
    return html.escape(text, quote=False)


def _words(text: str) -> str:
    last = {closer[0]: closer.start() for closer in _CLOSER.finditer(text)}

    def literal(opener: re.Match[str]) -> str:
        # There is no escape. An invisible soft hyphen keeps a delimiter from opening a style.
        return f"\u00ad{opener[0]}" if opener.start() < last.get(opener[0], 0) else opener[0]

    quiet = _BROADCAST.sub("@\u200b", _OPENER.sub(literal, text))
    return _entities(quiet).replace("`", "ˋ")


def _text(text: str) -> str:
    """Make text literal, and link its web addresses, since Slack is told to link nothing itself."""
    written = []
    for position, piece in enumerate(_ADDRESS.split(text)):
        is_address = position % 2 == 1
        written.append(_link(piece, piece) if is_address else _words(piece))
    return "".join(written)


def _link(url: str, label: str) -> str:
    shown = re.sub(r"^\w+:(//)?", "", url) if label == url else label
    return f"<{_entities(url)}|{_entities(shown).replace('`', 'ˋ')}>"


MRKDWN = Dialect(
    text=_text, code=_entities, link=_link, bold="*", italic="_", strike="~", joint="\u200b"
)
