"""Rich Text. anydoc reads it once it has been given what a person would see."""

import re
from collections.abc import Iterator
from pathlib import Path

from core.library.readers.common import elements
from core.library.readers.common.anydoc_tree import COMMENT, as_blocks, parse
from core.library.reading import CUT_SHORT, Reading, ReadingOptions

TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
SWITCHES = (b"deleted", b"v", b"super")
LETTERS = re.compile(rb"u|tab|line|e[mn]dash|bullet|[lr](?:dbl)?quote")
MARGIN = re.compile(rb"(?:header|footer)[lrf]?")
ANNOTATION = re.compile(rb"\{\\\*\\annotation(?![a-z]) ?")


def read_rtf(path: Path, options: ReadingOptions) -> Reading:
    data = path.read_bytes()
    # anydoc skips comments, but keeps footnotes.
    source = ANNOTATION.sub(rb"{\\footnote " + COMMENT.encode() + b": ", data)
    reading = elements.flowing(as_blocks(parse(b"".join(_as_seen(source)), "rtf")))
    if b"}" not in data.rstrip(b"\0\x1a \t\r\n")[-1:]:
        return Reading(reading.blocks, problem=CUT_SHORT)
    return reading


def _as_seen(source: bytes) -> Iterator[bytes]:
    """Without deleted and hidden text, with headers and footers as text, and digits raised."""
    groups: list[set[bytes]] = [set()]
    at = 0
    while token := TOKEN.match(source, at):
        text, word, on, at = token[0], token[1], groups[-1], token.end()
        if text == b"{":
            groups.append(set(on))
        elif text == b"}":
            del groups[max(len(groups) - 1, 1) :]
        elif word == b"bin":
            at += max(int(token[2] or 0), 0)
            continue
        elif word and not LETTERS.fullmatch(word):
            _switch(on, word, token[2])
            text = b"" if MARGIN.fullmatch(word) else text
        elif text != b"\\*" and on - {b"super"}:
            continue
        elif on and text[:1] != b"\\":
            text = re.sub(rb"[-+\d]", _raise, text)
        yield text


def _switch(on: set[bytes], word: bytes, number: bytes | None) -> None:
    if word == b"plain":
        on.clear()
    elif word in (b"nosupersub", b"footnote"):
        on.discard(b"super")
    elif word in SWITCHES:
        (on.discard if number == b"0" else on.add)(word)


def _raise(digit: re.Match[bytes]) -> bytes:
    return rb"{\uc0\u%d }" % ord(elements.raised(digit[0].decode()))
