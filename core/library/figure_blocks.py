"""The kinds of heading and paragraph that tie a title to its table or chart, and to no more."""

from dataclasses import dataclass

from core.library.reading import Heading, Paragraph


@dataclass(frozen=True, slots=True)
class Caption(Heading):
    """The title of a table or chart. The section around it goes on at the next `Resumption`."""


@dataclass(frozen=True, slots=True)
class Aside(Paragraph):
    """A paragraph that belongs to a figure, and not to the running text around it."""


@dataclass(frozen=True, slots=True)
class Resumption(Paragraph):
    """The paragraph with which a section goes on after a table or chart that has a caption."""
