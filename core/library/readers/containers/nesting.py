"""What the readers of the files inside one outermost file share.

Readers call each other through the registry, which passes on only a path and the options.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from core.library.reading import Layouts


@dataclass
class Outermost:
    """How much has been taken out of the outermost file, at any depth, and what for."""

    size: int = 0
    files: int = 0
    layouts: Layouts = field(default_factory=dict)
    """What the second pass has seen of the pages inside."""
    keep_in: Path | None = None
    """A folder for the files that have pages for OCR or the second pass."""
    kept: dict[int, Path] = field(default_factory=dict)


_nesting: ContextVar[tuple[int, Outermost] | None] = ContextVar("nesting", default=None)


def current() -> tuple[int, Outermost]:
    """Returns the depth of the file that is being read, and the outermost file."""
    return _nesting.get() or (0, Outermost())


@contextmanager
def nested(depth: int, outermost: Outermost) -> Iterator[None]:
    """Wraps the reading of a file at some depth."""
    token = _nesting.set((depth, outermost))
    try:
        yield
    finally:
        _nesting.reset(token)
