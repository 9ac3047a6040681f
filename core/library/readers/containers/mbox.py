"""Reads a mailbox in the mbox format as one document, with a section for each message."""

import mailbox
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from core.library.readers.containers.mail import ATTACHMENT, parse_mail
from core.library.readers.containers.sections import (
    Sections,
    TooMuchInside,
    credential_in,
    held_back,
)
from core.library.reading import Block, Heading, Reading, ReadingOptions, Unreadable

STARTS_MESSAGE = re.compile(rb"From [^\n]*\n[\w-]+:")
ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def read_mailbox(path: Path, options: ReadingOptions) -> Reading:
    attached = Sections(options, ATTACHMENT)
    blocks: list[Block] = []
    dates = []
    for number, data in enumerate(_messages(path), 1):
        try:
            message = parse_mail(data, options, attached)
        except TooMuchInside:
            raise
        except Unreadable as cause:
            attached.problems.append(f"{cause} (message {number})")
            continue
        if secret := credential_in(message.blocks):
            attached.problems.append(f"message {number}: {held_back(secret)}")
            continue
        blocks += _as_section(number, message)
        if message.date:
            dates.append(message.date)
    if not blocks:
        raise Unreadable(attached.problem or "holds no text")
    return Reading(blocks, date=max(dates, default=None), problem=attached.problem)


def _as_section(number: int, message: Reading) -> list[Block]:
    """Puts the date into a message's heading, since a whole thread has one subject."""
    subject = message.title[:180] or f"Message {number}"
    heading = Heading(f"{subject} ({message.date})" if message.date else subject, 0)
    return [heading, *(b for b in message.blocks if b != Heading(message.title, 0))]


def _messages(path: Path) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        # `mailbox` opens its file for writing, which must not happen in the shared folder.
        copy = Path(folder, "copy")
        # Latin-1 keeps every byte, while text mode makes all line ends alike.
        with path.open(encoding="latin-1") as source, copy.open("w", encoding="latin-1") as target:
            start = source.read(1024).removeprefix("\xef\xbb\xbf").lstrip()
            # `mailbox` passes over all that comes before the first such line.
            target.write(start if start.startswith("From ") else f"From -\n{start}")
            shutil.copyfileobj(source, target)
        with closing(mailbox.mbox(copy, create=False)) as box:
            message = b""
            for key in box.iterkeys():
                part = ESCAPED_FROM.sub(rb"\1", box.get_bytes(key, from_=True))
                # Some programs do not escape a sentence that starts with "From".
                if message and STARTS_MESSAGE.match(part):
                    yield message
                    message = b""
                message += b"\n" + part
            if message:
                yield message
