"""Slack's own markup, which has no tables, no headings and no backslash."""

import html
import re

from core.chat.rendering.markdown import Dialect

_ADDRESS = re.compile(r"""(https?://[^\s<>|`*"]*[^\s<>|`*".,;:!?')\]_~])""")
_OPENER = re.compile(r"(?<![^\W_])[*_~](?=\S)")
_CLOSER = re.compile(r"[*_~](?![^\W_])")
_BROADCAST = re.compile(r"(?<!\w)@(?=(?:here|channel|everyone|group)\b)", re.IGNORECASE)


def _entities(text: str) -> str:
    """With `<` escaped, nothing is a mention."""
    return html.escape(text, quote=False)


def _words(text: str) -> str:
    last = {closer[0]: closer.start() for closer in _CLOSER.finditer(text)}

    def literal(opener: re.Match[str]) -> str:
        # Markup has no escape. A soft hyphen keeps a sign from opening a style, and does not show.
        return f"\u00ad{opener[0]}" if opener.start() < last.get(opener[0], 0) else opener[0]

    quiet = _BROADCAST.sub("@\u200b", _OPENER.sub(literal, text))
    return _entities(quiet).replace("`", "ˋ")


def _text(text: str) -> str:
    """Slack is told to link nothing by itself, so addresses are linked here."""
    pieces = _ADDRESS.split(text)
    return "".join(_link(p, p) if at % 2 else _words(p) for at, p in enumerate(pieces))


def _link(url: str, label: str) -> str:
    shown = re.sub(r"^\w+:(//)?", "", url) if label == url else label
    return f"<{_entities(url)}|{_entities(shown).replace('`', 'ˋ')}>"


MRKDWN = Dialect(
    text=_text, code=_entities, link=_link, bold="*", italic="_", strike="~", joint="\u200b"
)
