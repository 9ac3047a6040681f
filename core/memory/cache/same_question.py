"""Decides whether a question means in its thread what the same words would mean anywhere."""

import re
from collections.abc import Sequence

from core.chat.normalized_text import plain
from core.chat.turns import Turn

QUESTION_MARKS = ("?", "？", "؟")
GOES_ON = re.compile(r"\W*(?:and|but|or|so|also|what about|how about|und|aber|et|y)\b", re.I)


def goes_on(question: str) -> bool:
    """Tell whether a question, such as "And in Spain?", needs the turns before it however old."""
    return bool(GOES_ON.match(question))


def stands_alone(question: str, history: Sequence[Turn]) -> bool:
    """Tell whether a question means here what it would mean in a new thread.

    After other turns the same words can mean something else, unless they opened this very
    conversation and nobody has since stated anything, such as a correction.
    """
    if not history:
        return True
    said = [turn.text for turn in history if turn.role == "user"]
    same = plain(question)
    return (
        history[0].role == "user"
        and plain(said[0]) == same
        and all(text.rstrip().endswith(QUESTION_MARKS) or plain(text) == same for text in said)
    )
