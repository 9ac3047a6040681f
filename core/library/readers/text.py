"""Plain text: paragraphs are what blank lines separate."""

import re
from pathlib import Path

from core.library.readers.decoding import decode
from core.library.reading import Block, Paragraph, Reading, ReadingOptions


def read_text(path: Path, options: ReadingOptions) -> Reading:
    return Reading(paragraphs(decode(path.read_bytes(), options)))


def paragraphs(text: str) -> list[Block]:
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return [Paragraph(part) for part in re.split(r"\n{2,}", lines.strip("\n")) if part]
