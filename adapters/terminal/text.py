"""Writes an answer as plain text, to a terminal or a pipe."""

import re
from typing import TextIO

from core.chat.progress import Checked, Progress

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Remove control characters, so that a document cannot send escape codes to the terminal."""
    return CONTROLS.sub("", text)


class Stream:
    """Writes an answer's sentences as they pass their checks."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._written = ""

    def follow(self, progress: Progress) -> None:
        """Write the newly checked sentences, if they continue what was written."""
        if isinstance(progress, Checked) and progress.text.startswith(self._written):
            self._extend(progress.text.rstrip())

    def finish(self, text: str) -> None:
        """Write the rest of the answer, or all of it again if its beginning has changed."""
        if not text.startswith(self._written):
            self._out.write("\n\n(Corrected:)\n\n")
            self._written = ""
        self._extend(f"{text}\n")

    def _extend(self, text: str) -> None:
        self._out.write(harmless(text[len(self._written) :]))
        self._out.flush()
        self._written = text
