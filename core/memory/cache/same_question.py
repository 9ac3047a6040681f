"""When two questions are the same one. Similarity has no say in this."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence

from core.chat.turns import Turn

QUESTION_MARKS = ("?", "？", "؟")
FINAL_MARKS = " .!?…。．！？؟।"
GOES_ON = re.compile(r"\W*(?:and|but|or|so|also|what about|how about|und|aber|et|y)\b", re.I)


def plain(text: str) -> str:
    """Without case, spacing and final punctuation. Every other sign counts: C++ is not C."""
    text = " ".join(unicodedata.normalize("NFC", text).lower().split())
    return text.rstrip(FINAL_MARKS).lstrip("¿¡")


def wording(question: str) -> str:
    return digest(plain(question))


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


def goes_on(question: str) -> bool:
    """Such as "And in Spain?", which needs the turns before it however old they are."""
    return bool(GOES_ON.match(question))


def stands_alone(question: str, history: Sequence[Turn]) -> bool:
    """Whether a question means here what it would mean in a new thread.

    After other turns the same words can mean something else, unless they opened this very
    conversation and nobody has since stated anything, such as a correction.
    """
    if not history:
        return True
    said, same = [turn.text for turn in history if turn.role == "user"], plain(question)
    return (
        history[0].role == "user"
        and plain(said[0]) == same
        and all(text.rstrip().endswith(QUESTION_MARKS) or plain(text) == same for text in said)
    )
