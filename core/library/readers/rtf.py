"""Reads Rich Text, by reducing it to what a person sees and handing that to anydoc."""

import re
from collections.abc import Iterator
from pathlib import Path

from core.library.readers.common import elements
from core.library.readers.common.anydoc_tree import COMMENT, as_blocks, parse
from core.library.reading import CUT_SHORT, Block, Reading, ReadingOptions

TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
SWITCHES = (b"deleted", b"v", b"super")
LETTERS = re.compile(rb"u|tab|line|e[mn]dash|bullet|[lr](?:dbl)?quote")
MARGIN = re.compile(rb"(?:header|footer)[lrf]?")
ANNOTATION = re.compile(rb"\{\\\*\\annotation(?![a-z]) ?")


def read_rtf(path: Path, options: ReadingOptions) -> Reading:
    data = path.read_bytes()
    reading = elements.flowing(rtf_blocks(data))
    if b"}" not in data.rstrip(b"\0\x1a \t\r\n")[-1:]:
        return Reading(reading.blocks, problem=CUT_SHORT)
    return reading


def rtf_blocks(data: bytes) -> list[Block]:
    """Turns Rich Text into blocks."""
    # anydoc skips comments, but keeps footnotes.
    source = ANNOTATION.sub(rb"{\\footnote " + COMMENT.encode() + b": ", data)
    return as_blocks(parse(b"".join(_as_seen(source)), "rtf"))


def _as_seen(source: bytes) -> Iterator[bytes]:
    """Drops deleted and hidden text, makes text of headers and footers, and raises digits."""
    groups: list[set[bytes]] = [set()]
    at = 0
    while token := TOKEN.match(source, at):
        text, word = token[0], token[1]
        on = groups[-1]
        at = token.end()
        if text == b"{":
            groups.append(set(on))
        elif text == b"}":
            if len(groups) > 1:
                groups.pop()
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
    elif word in SWITCHES and number == b"0":
        on.discard(word)
    elif word in SWITCHES:
        on.add(word)


def _raise(digit: re.Match[bytes]) -> bytes:
    return rb"{\uc0\u%d }" % ord(elements.raised(digit[0].decode()))
