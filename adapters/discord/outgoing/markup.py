"""Discord's subset of Markdown."""

import re

from core.chat.rendering.markdown import Dialect

_INVITE = re.compile(r"discord(?=\.gg/|(?:app)?\.com/invite/)", re.IGNORECASE)
"""Apps draw a card for an invitation by themselves, whatever the message's flags."""
_MARKUP = re.compile(
    r"""
      (?P<address> https?://[^\s<>`*|\\\[\]]+ )   # linked as it stands, backslashes and all
    | [\\`*] | ~(?=~|$) | (?<=~)~ | \|(?=\|) | (?<=\|)\|
    | _(?![A-Za-z0-9])                  # only such a one can close emphasis
    | (?<=\])\(                         # a masked link
    | <(?=[@\#/:]|\w+:)                 # a mention, a command, an emoji or a time
    | (?P<margin> ^\s* ) (?: > | \#(?=\#{0,2}\s) | -(?=\#?\s) )
    """,
    re.VERBOSE,
)


def _text(text: str) -> str:
    return _INVITE.sub("\\g<0>\u200b", _without_broadcasts(_MARKUP.sub(_escaped, text)))


def _escaped(match: re.Match[str]) -> str:
    return match["address"] or f"{match['margin'] or ''}\\{match[0][-1]}"


def _without_broadcasts(text: str) -> str:
    """Break up `@everyone` and `@here`, which have no escape and would look like a ping.

    It is `allowed_mentions` that stops every real ping.
    """
    return re.sub(r"(?<![\w/])@(?=(?:everyone|here)\b)", "@\u200b", text)


def _link(url: str, label: str) -> str:
    # Discord masks only web addresses, and never behind a label that looks like one.
    if url.lower().startswith("mailto:"):
        target = _text(url.partition(":")[2])
        return target if label in (url, url.partition(":")[2]) else f"{_text(label)} ({target})"
    if _INVITE.search(url):
        return _text(url if label == url else f"{label} ({url})")
    if label == url:
        return f"<{url}>"
    if re.search(r"://|[\[\]]", label):
        return f"{_text(label)} (<{url}>)"
    return f"[{_text(label)}](<{url}>)"


DISCORD = Dialect(
    text=_text,
    code=str,
    link=_link,
    bold="**",
    italic="*",
    strike="~~",
    bullet="-",
    headings=3,
    languages=True,
)
