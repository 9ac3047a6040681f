"""Reads saved mail, with the text of its attachments."""

import email.policy
from collections.abc import Mapping
from email.message import EmailMessage, MIMEPart
from pathlib import Path

from core.library.readers.common import elements
from core.library.readers.common.decoding import decode
from core.library.readers.containers.sections import Sections
from core.library.readers.html import html_blocks
from core.library.readers.text import text_blocks
from core.library.reading import Block, Heading, Paragraph, Reading, ReadingOptions, Unreadable

ATTACHMENT = "Attachment"
HEADERS = ("From", "To", "Cc", "Date")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
"""Mail that names one of these is in practice written in its superset."""


def read_mail(path: Path, options: ReadingOptions) -> Reading:
    return parse_mail(path.read_bytes(), options, Sections(options, ATTACHMENT))


def parse_mail(data: bytes, options: ReadingOptions, attached: Sections) -> Reading:
    """Reads one message. Its attachments and its problems go through `attached`."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not any(name in message for name in (*HEADERS, "Subject", "Content-Type")):
        raise Unreadable("damaged, or not mail despite its name")
    blocks = _Mail(options, attached).message(message) + attached.take_blocks()
    sent = getattr(message["Date"], "datetime", None)
    return Reading(
        blocks,
        title=_header(message, "Subject"),
        date=sent.date() if sent else None,
        problem=attached.problem,
    )


def opening(subject: str, headers: Mapping[str, str]) -> list[Block]:
    """Makes a heading of a message's subject, and a paragraph of its other headers."""
    lines = [f"{name}: {text}" for name, text in headers.items() if text]
    return elements.heading(subject, 0) + elements.paragraph("\n".join(lines))


def as_body(blocks: list[Block]) -> list[Block]:
    """Makes paragraphs of bold lines, which in mail are greetings and signatures."""
    return [
        Paragraph(b.text) if isinstance(b, Heading) and b.level == elements.BOLD else b
        for b in blocks
    ]


def _header(message: EmailMessage, name: str) -> str:
    try:
        return " ".join(str(message.get(name, "")).split())
    except (ValueError, IndexError, AttributeError):
        return ""  # The standard library trips over some malformed addresses.


class _Mail:
    def __init__(self, options: ReadingOptions, attached: Sections) -> None:
        self._options, self._attached = options, attached

    def message(self, message: EmailMessage) -> list[Block]:
        headers = {name: _header(message, name) for name in HEADERS}
        return opening(_header(message, "Subject"), headers) + self._part(message)

    def _part(self, part: MIMEPart) -> list[Block]:
        kind, name = part.get_content_type(), part.get_filename()
        if kind in ENCRYPTED:
            self._attached.problems.append("its text is encrypted")
        elif kind == "message/rfc822":
            return self.message(part.get_content())
        elif part.is_multipart():
            parts = [self._part(inner) for inner in part.iter_parts()]
            if kind == "multipart/alternative":
                # Alternatives come in rising order of richness.
                return next((blocks for blocks in reversed(parts) if blocks), [])
            return [block for blocks in parts for block in blocks]
        elif kind in ("text/plain", "text/html") and not name:
            text = self._text(part)
            return as_body(html_blocks(text) if kind == "text/html" else text_blocks(text))
        elif name and (part.is_attachment() or part.get_content_maintype() != "image"):
            self._attached.add_bytes(name, _bytes(part))
        return []

    def _text(self, part: MIMEPart) -> str:
        try:
            charset = part.get_content_charset("ascii")
            return _bytes(part).decode(SUPERSETS.get(charset, charset))
        except (LookupError, ValueError):
            return decode(_bytes(part), self._options)


def _bytes(part: MIMEPart) -> bytes:
    # With a space after the encoding's name, the standard library would leave the part encoded.
    if encoding := part["Content-Transfer-Encoding"]:
        part.replace_header("Content-Transfer-Encoding", encoding.cte)
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
