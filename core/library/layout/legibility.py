"""Tells text from the gibberish that a font gives when it misnames its letters."""

import re

SAMPLE = 300
LEAST = 30
"""Characters below which nothing can be told."""
RARE = re.compile("[!\"#&'*+;<=>?@\\[\\\\\\]^`{}~\x80-\x9f\xa1\xa4-\xb6\xb8-\xbf\ue000-\uf8ff]")
WORDS = re.compile(r"[^\W\d_]{3,}")
ACCENTED = re.compile("[\xc0-\xff]")
LOWER = re.compile("[a-z]{3,}")
VOWELS = re.compile("[aeiouy]")


def is_gibberish(text: str) -> bool:
    """Tells whether a text is no writing in any language, by the kinds of its characters."""
    if 2 * text.count("\ufffd") > len(text):
        return True
    sample = text[max(0, len(text) // 2 - SAMPLE) :][:SAMPLE]
    size = len(sample) - sample.count(" ")
    if size < LEAST:
        return False
    # Letters that are numbered in the order of their first use come out as assorted signs.
    rare = RARE.findall(sample)
    if len(rare) > 0.15 * size and len(set(rare)) > 4:
        return sum(map(len, WORDS.findall(sample))) < 0.3 * size
    # Another alphabet that is taken for Western letters has an accent on nearly each.
    if not sample.isascii() and len(ACCENTED.findall(sample)) > 0.6 * size:
        return True
    # Letters that are shifted along the alphabet lose their vowels.
    letters = "".join(set(LOWER.findall(sample)))
    return len(letters) > max(60, size / 3) and len(VOWELS.findall(letters)) < 0.2 * len(letters)
