"""Reads the operator's text in `guidelines.md`, and writes the one section that is the bot's."""

import codecs
import re
import shutil
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from core.store.home import write_atomically

HEADING = "## Eval Insights"
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
LINE_END = re.compile(r"\r\n|\r|\n")
START = r"(?<![^\r\n]) {0,3}"
# A fence or comment that is never closed is plain text, or it would swallow the bot's section.
PARTS = re.compile(
    rf"{START}(?P<fence>`{{3,}}|~{{3,}})[^\r\n`]*[\r\n].*?{START}(?P=fence)[`~]*"
    r"|(?P<comment><!--.*?-->)"
    rf"|{START}(?P<heading>##?(?:[ \t][^\r\n]*|(?![^\r\n])))",
    re.DOTALL,
)
OURS = re.compile(r"##[ \t]+eval insights[ \t#]*(?:<!--.*)?", re.IGNORECASE)

_last_read: dict[Path, bytes] = {}
_writing = threading.Lock()


def read_guidelines(path: Path) -> str:
    """Return the operator's part of the file as it stands now, without HTML comments.

    While the file cannot be read, what was last read holds. If nothing was, this raises `OSError`.
    """
    try:
        _last_read[path] = _read(path)
    except OSError:
        if path not in _last_read:
            raise
    return _users_part(_last_read[path])


def says_anything(guidelines: str) -> bool:
    """Whether guidelines hold more than their title, which is all that a new file does."""
    return not re.fullmatch(r"\s*(?:# \w+\s*)?", guidelines)


def why_unreadable(path: Path) -> str | None:
    """Say why the file cannot be read. One that does not exist is no problem."""
    try:
        _read(path)
    except OSError as error:
        return str(error.strerror).lower()
    return None


def write_insights(path: Path, markdown: str) -> None:
    """Replace what stands under `## Eval Insights`, or add that section. All else keeps its bytes.

    Use `###` for headings in `markdown`: higher ones are lowered, as they would end the section.
    """
    with _writing:
        _write_insights(path.resolve(), markdown)


def _write_insights(path: Path, markdown: str) -> None:
    data = _read(path)
    mark, encoding, errors = _encoding(data)
    text = data[len(mark) :].decode(encoding, errors)
    line_end = LINE_END.search(text)
    newline = line_end[0] if line_end else "\n"
    body = "".join(f"{line}{newline}" for line in ("", "", *_contained(markdown)))
    if section := next(_sections(text), None):
        _, start, end = section
        text = text[:start] + body + (newline if end < len(text) else "") + text[end:]
    else:
        if text and text[-1] not in "\r\n":
            text += newline
        if text:
            text += newline
        text += HEADING + body
    changed = mark + text.encode(encoding, errors)
    if changed != data:
        draft = path.with_name(f".{path.name}.new")
        write_atomically(draft, changed)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


@lru_cache(4)
def _users_part(data: bytes) -> str:
    mark, encoding, _ = _encoding(data)
    text = data[len(mark) :].decode(encoding, "replace")
    for start, _, end in reversed(list(_sections(text))):
        text = text[:start] + text[end:]
    text = PARTS.sub(lambda part: part[0] if part["fence"] else _uncommented(part[0]), text)
    return LINE_END.sub("\n", text).strip()


def _uncommented(text: str) -> str:
    return re.sub("<!--.*?-->", "", text, flags=re.DOTALL)


def _encoding(data: bytes) -> tuple[bytes, str, str]:
    """Return the byte order mark, and the encoding and error handler that keep every byte."""
    mark = next((mark for mark in MARKS if data.startswith(mark)), b"")
    encoding = MARKS.get(mark, "utf-8")
    return mark, encoding, "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def _sections(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield where each of the bot's sections starts, where its heading ends, and where it ends."""
    headings = [part for part in PARTS.finditer(text) if part["heading"]]
    ends = [*(heading.start() for heading in headings), len(text)][1:]
    for heading, end in zip(headings, ends, strict=True):
        if OURS.fullmatch(heading["heading"]):
            yield heading.start(), heading.end(), end


def _contained(markdown: str) -> list[str]:
    """Return the lines, changed so that none ends the section or opens a fence or comment.

    None can close a fence or comment around the section either.
    """
    text = markdown.replace("<!--", "&lt;!--").replace("-->", "--&gt;").strip()
    text = re.sub(rf"({START})(?=```|~~~)", r"\1\\", text)
    return LINE_END.split(re.sub(rf"{START}##?(?![^ \t\r\n])", "###", text))
