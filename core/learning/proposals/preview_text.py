"""Shows an answer beside the one that a candidate's rule would give."""

import re

from core.chat.rendering.quoting import quoted
from core.memory.answers import Answer

LONGEST_ANSWER = 300
"""Two of them and the rest of the card fit in one message on Discord."""
MARKS = re.compile(r"\s?\\?\[\d+\\?\]|\*\*|\\(?=\W)")


def render(question: str, before: Answer, after: Answer) -> str:
    """Return the Markdown that ends a candidate's post."""
    return f"**Preview**: “{quoted(question, 160)}”\n\n{_compared(before, after)}"


def _compared(before: Answer, after: Answer) -> str:
    """Show both answers without their sources' numbers, long ones from just before they differ."""
    texts = [MARKS.sub("", answer.text) for answer in (before, after)]
    if texts[0] == texts[1]:
        return f"It got, and gets the same under this rule:\n\n{_excerpt(texts[0])}"
    alike = _shared_start(texts[0], texts[1])
    if alike > LONGEST_ANSWER / 2:
        space = texts[0].rfind(" ", alike - 100, alike - 60)
        start = space + 1 if space >= 0 else alike - 60
        texts = [f"…{text[start:]}" for text in texts]
    return f"It got:\n\n{_excerpt(texts[0])}\n\nUnder this rule:\n\n{_excerpt(texts[1])}"


def _shared_start(first: str, second: str) -> int:
    """Count the characters with which both texts begin."""
    for position, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return position
    return min(len(first), len(second))


def _excerpt(text: str) -> str:
    """Quote the start of an answer. Its lines are kept, since a rule is often about layout."""
    rows: list[str] = []
    room = LONGEST_ANSWER
    for line in filter(str.strip, text.splitlines()):
        if room < 20:
            return "  \n".join([*rows, "> …"])
        rows.append(f"> {quoted(line, room)}")
        room -= max(len(line), 30)
    return "  \n".join(rows)
