"""Decides when two questions or two rules are in the same words. Similarity has no say in this."""

import hashlib
import json
import unicodedata

FINAL_MARKS = " .!?…。．！？؟।"


def plain(text: str) -> str:
    """Drop case, spacing and final punctuation. Every other character counts: C++ is not C."""
    text = " ".join(unicodedata.normalize("NFC", text).lower().split())
    return text.rstrip(FINAL_MARKS).lstrip("¿¡")


def wording(question: str) -> str:
    """Return a hash that is equal for texts in the same words."""
    return digest(plain(question))


def digest(*values: object) -> str:
    """Return a short, stable hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
