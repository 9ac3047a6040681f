"""Decides which files are left out: hidden files, lock files and what the ignore file names."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from core.library.reading import ReadingOptions
from core.library.secret_detection import credential_by_name

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".threadloreignore"
TEMPORARY = re.compile(
    r"~\$.*|.*~|#.*#|.*\.(?:tmp|temp|swp|lock|lck|laccdb|ldb|part|partial|crdownload|download)"
)
SYSTEM = re.compile(
    r"thumbs\.db|desktop\.ini|icon\r|\$recycle\.bin|system volume information|lost\+found"
    r"|__macosx|@eadir|#recycle|#snapshot"
)


class IgnoreRules:
    """The built-in rules together with the lines of an ignore file.

    Case and the encoding of accents do not count, as on most shares.
    """

    def __init__(self, text: str = "") -> None:
        lines = [line for line in _fold(text).splitlines() if _is_pattern(line)]
        self._spec = _spec(*lines) if lines else None
        # `!*.md` or `!docs/` is about something else, and must not let a password list in.
        named = [line[1:].rstrip() for line in lines if line.startswith("!")]
        self._named = [
            (re.sub(r"\\(.)", r"\1", line.rstrip("/").rpartition("/")[2]), _spec(line))
            for line in named
        ]

    def skips(self, path: str, is_folder: bool = False) -> str | None:
        """Says why a path is left out, or returns None. The folders above it are not considered."""
        name = path.rpartition("/")[2].lower()
        if self._spec and self._spec.match_file(_spec_path(_fold(path), is_folder)):
            return f"named in {IGNORE_FILE}"
        if name.startswith(".") or SYSTEM.fullmatch(name):
            # A credential such as `.env` goes on, so that it is listed as held back.
            cause = "hidden" if is_folder or not credential_by_name(name) else None
        else:
            cause = "a lock or temporary file" if TEMPORARY.fullmatch(name) else None
        return None if cause and self.allows(path, is_folder) else cause

    def allows(self, path: str, is_folder: bool = False) -> bool:
        """Tells whether a `!` line spells out this name, and so lets it in."""
        path = _fold(path)
        return any(
            path.rpartition("/")[2] == name and spec.match_file(_spec_path(path, is_folder))
            for name, spec in self._named
        )


def load_ignore_rules(folder: Path, more: Sequence[str] = ()) -> IgnoreRules:
    """Reads the folder's ignore file, if it has one, and adds `more` lines to it.

    Raises if the file cannot be read, since going on would index what it names.
    """
    text = ""
    with suppress(FileNotFoundError):
        data = (folder / IGNORE_FILE).read_bytes()
        from core.library.readers.common.decoding import decode

        text = decode(data, ReadingOptions()) if data else ""
    return IgnoreRules("\n".join([text, *more]))


def _spec_path(path: str, is_folder: bool) -> str:
    """Adds the closing slash by which a pattern tells a folder from a file."""
    return f"{path}/" if is_folder else path


def _spec(*lines: str) -> "GitIgnoreSpec":
    # Imported here, since most folders have no ignore file.
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


def _is_pattern(line: str) -> bool:
    """Tells whether a line is a valid pattern. As in git, other lines are passed over."""
    try:
        return all(_spec(part) is not None for part in (line, line.removeprefix("!")))
    except (ValueError, re.error):
        return False


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
