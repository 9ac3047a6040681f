"""Shows someone else's text safely inside a card or a report."""

import re
import unicodedata

from core.chat.rendering.escaping import escape

TAG = re.compile(r"(?<!\\)((?:\\\\)*)(?=<[A-Za-z/!?])")
"""Where a viewer of a Markdown file would take text for HTML, as no chat does."""


def one_line(text: str) -> str:
    """Put text on one line, without the control or invisible characters that could hide words."""
    if text.isprintable():
        return " ".join(text.split())
    shown = (
        char
        for char in " ".join(text.split())
        if unicodedata.category(char) not in ("Cc", "Cf", "Cs") or char in "\u200c\u200d"
    )
    return " ".join("".join(shown).split())


def clipped(text: str, most: int) -> str:
    """Put text on one line of at most `most` characters, ending in "…" if it was cut."""
    text = one_line(text[: most * 4])
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def quoted(text: str, most: int = 200) -> str:
    """Return Markdown that shows the beginning of someone else's text as it is, on one line."""
    return TAG.sub(r"\1\\", escape(clipped(text, most)).replace("[", r"\["))


def code_block(text: str) -> str:
    """Return Markdown that shows text exactly as it is, line by line."""
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    return f"{fence}\n{text}\n{fence}"
