"""Small pieces of the text in reports and cards."""

import unicodedata

from core.chat.rendering.markdown import escape


def one_line(text: str) -> str:
    """Without control characters, or the invisible ones that could hide a rule's true words."""
    shown = (
        char
        for char in " ".join(text.split())
        if unicodedata.category(char) not in ("Cc", "Cf", "Cs") or char in "\u200c\u200d"
    )
    return " ".join("".join(shown).split())


def clipped(text: str, most: int) -> str:
    text = one_line(text[: most * 4])
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def quoted(text: str, most: int = 200) -> str:
    """Markdown that shows the beginning of someone else's text as it is, on one line."""
    return escape(clipped(text, most)).replace("[", r"\[")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
