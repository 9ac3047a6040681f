"""Reads a message that Outlook saved as a `.msg` file, with the text of its attachments."""

import email.utils
from pathlib import Path

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg.domain import constants as ids
from oxmsg.properties import Properties
from oxmsg.recipient import Recipient
from oxmsg.storage import Storage

from core.library.readers.containers.mail import ATTACHMENT, as_body, opening
from core.library.readers.containers.sections import Sections, TooMuchInside
from core.library.readers.html import html_blocks
from core.library.readers.rtf import rtf_blocks
from core.library.readers.text import text_blocks
from core.library.reading import Block, Reading, ReadingOptions, Unreadable

# `oxmsg.Message` cannot open a message inside another, so its properties are read directly.
MESSAGE_OFFSET, INNER_MESSAGE_OFFSET, ATTACHMENT_OFFSET = 32, 24, 8
INNER_MESSAGE = "__substg1.0_3701000D"
RECIPIENT_TYPE, CONTENT_ID, SHORT_FILE_NAME, RTF_BODY = 0x0C15, 0x3712, 0x3704, 0x1009
RECIPIENT_TYPES = {"To": 1, "Cc": 2}


def read_outlook(path: Path, options: ReadingOptions) -> Reading:
    with path.open("rb") as file, OleFileIO(file) as compound:
        return _message(Storage.from_ole(compound), MESSAGE_OFFSET, options)


def _message(storage: Storage, offset: int, options: ReadingOptions) -> Reading:
    properties = Properties(storage, offset)
    subject = " ".join(_text(properties, ids.PID_SUBJECT).split())
    sent = properties.date_prop_value(ids.PID_CLIENT_SUBMIT_TIME)
    address = _text(properties, ids.PID_SENDER_SMTP_ADDRESS, ids.PID_SENDER_EMAIL_ADDRESS)
    headers = {"From": _person(_text(properties, ids.PID_SENDER_NAME), address)}
    recipients = list(map(Recipient, storage.iter_recipient_storages()))
    for header, kind in RECIPIENT_TYPES.items():
        headers[header] = ", ".join(
            _person(recipient.name, recipient.email_address)
            for recipient in recipients
            if recipient.properties.int_prop_value(RECIPIENT_TYPE) == kind
        )
    headers["Date"] = email.utils.format_datetime(sent) if sent else ""
    attached = Sections(options, ATTACHMENT)
    for attachment in storage.iter_attachment_storages():
        _attach(attachment, attached, options)
    blocks = opening(subject, headers) + as_body(_body(properties)) + attached.take_blocks()
    return Reading(blocks, subject, sent.date() if sent else None, problem=attached.problem)


def _text(properties: Properties, *choices: int) -> str:
    """Returns the first of some properties that has a text."""
    return next(filter(None, map(properties.str_prop_value, choices)), "").rstrip("\0")


def _person(name: str, address: str) -> str:
    """Writes a name with its address, unless that is only a path in Exchange's directory."""
    name, address = name.rstrip("\0"), address.rstrip("\0")
    if "@" not in address or name == address:
        return name
    return f"{name} <{address}>" if name else address


def _body(properties: Properties) -> list[Block]:
    html = properties.binary_prop_value(ids.PID_HTML) or b""
    source = html.decode(properties.body_encoding, errors="replace")
    if blocks := html_blocks(source or _text(properties, ids.PID_BODY_HTML)):
        return blocks
    if blocks := text_blocks(_text(properties, ids.PID_BODY)):
        return blocks
    rich = properties.binary_prop_value(RTF_BODY)
    return rtf_blocks(decompress(rich)) if rich else []


def _attach(storage: Storage, attached: Sections, options: ReadingOptions) -> None:
    properties = Properties(storage, ATTACHMENT_OFFSET)
    name = _text(properties, ids.PID_ATTACH_LONG_FILENAME, SHORT_FILE_NAME, ids.PID_DISPLAY_NAME)
    kind = _text(properties, ids.PID_ATTACH_MIME_TAG)
    data = properties.binary_prop_value(ids.PID_ATTACH_DATA_BINARY)
    inner = next((part for part in storage.storages if part.name == INNER_MESSAGE), None)
    if inner and any(stream.name.startswith("__properties") for stream in inner.streams):
        _attach_message(name or "message", inner, attached, options)
    elif data is None:
        attached.leave_out(name, "only a link or an embedded object")
    elif kind == "multipart/signed":
        attached.add_bytes("signed message.eml", data)
    elif kind.endswith("pkcs7-mime"):
        attached.problems.append("its text is encrypted")
    elif not (kind.startswith("image/") and _text(properties, CONTENT_ID)):  # A logo in the text.
        attached.add_bytes(name, data)


def _attach_message(name: str, inner: Storage, attached: Sections, options: ReadingOptions) -> None:
    try:
        with attached.deeper():
            attached.add_reading(name, _message(inner, INNER_MESSAGE_OFFSET, options))
    except TooMuchInside:
        raise
    except Unreadable as cause:
        attached.leave_out(name, str(cause))
