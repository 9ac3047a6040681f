"""Reads saved mail, with the text of its attachments."""

import email.policy
import tempfile
from dataclasses import replace
from email.message import EmailMessage, MIMEPart
from pathlib import Path

from core.library.documents import extension
from core.library.readers import registry
from core.library.readers.common import elements
from core.library.readers.common.decoding import decode
from core.library.readers.html import html_blocks
from core.library.readers.text import text_blocks
from core.library.reading import Block, Heading, Paragraph, Reading, ReadingOptions, Unreadable

HEADERS = ("From", "To", "Cc", "Date")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
"""Mail that names one of these is in practice written in its superset."""


def read_mail(path: Path, options: ReadingOptions) -> Reading:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not any(name in message for name in (*HEADERS, "Subject", "Content-Type")):
        raise Unreadable("damaged, or not mail despite its name")
    mail = _Mail(options)
    blocks = mail.message(message) + mail.attached
    sent = getattr(message["Date"], "datetime", None)
    return Reading(
        blocks,
        title=_header(message, "Subject"),
        date=sent.date() if sent else None,
        problem="; ".join(mail.problems[:3]) or None,
    )


def _header(message: EmailMessage, name: str) -> str:
    try:
        return " ".join(str(message.get(name, "")).split())
    except (ValueError, IndexError, AttributeError):
        return ""  # The standard library trips over some malformed addresses.


class _Mail:
    def __init__(self, options: ReadingOptions) -> None:
        self._options = options
        self.attached: list[Block] = []
        self.problems: list[str] = []

    def message(self, message: EmailMessage) -> list[Block]:
        headers = {name: _header(message, name) for name in HEADERS}
        lines = [f"{name}: {text}" for name, text in headers.items() if text]
        subject = elements.heading(_header(message, "Subject"), 0)
        return subject + elements.paragraph("\n".join(lines)) + self._part(message)

    def _part(self, part: MIMEPart) -> list[Block]:
        kind, name = part.get_content_type(), part.get_filename()
        if kind in ENCRYPTED:
            self.problems.append("its text is encrypted")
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
            blocks = html_blocks(text) if kind == "text/html" else text_blocks(text)
            return [
                Paragraph(b.text) if isinstance(b, Heading) and b.level == elements.BOLD else b
                for b in blocks
            ]
        elif name and (part.is_attachment() or part.get_content_maintype() != "image"):
            self._attach(" ".join(name.split()), _bytes(part))
        return []

    def _text(self, part: MIMEPart) -> str:
        try:
            charset = part.get_content_charset("ascii")
            return _bytes(part).decode(SUPERSETS.get(charset, charset))
        except (LookupError, ValueError):
            return decode(_bytes(part), self._options)

    def _attach(self, name: str, data: bytes) -> None:
        self.attached += elements.heading(f"Attachment: {name}"[:200], 1)
        if not registry.is_supported(name):
            return
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"attachment{extension(name)}")
            file.write_bytes(data)
            try:
                reading = registry.read(file, self._options)
            except Unreadable as cause:
                reading = Reading([], problem=str(cause))
        if reading.problem:
            self.problems.append(f"attachment {name}: {reading.problem}")
        elif reading.scans:
            self.problems.append(f"attachment {name}: scanned, and OCR does not reach it")
        page = None
        for block in reading.blocks:
            if block.page != page:
                page = block.page
                self.attached.append(Heading(f"{reading.unit} {page}", 2))
            if isinstance(block, Heading):
                block = replace(block, level=block.level + 3)
            elif not isinstance(block, Paragraph):
                block = replace(block, cells=None)
            self.attached.append(replace(block, page=None))


def _bytes(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
