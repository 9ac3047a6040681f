"""The inside of one line: emphasis, code and links, in a platform's own markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode

from core.chat.rendering.splitting import cuts, units


@dataclass(frozen=True, slots=True)
class Dialect:
    """How one platform writes what Markdown means."""

    text: Callable[[str], str]
    """Makes plain text literal and unable to ping. It is given one line at most."""
    code: Callable[[str], str]
    """The same, inside a code span or block."""
    link: Callable[[str, str], str]
    """Takes a percent-encoded address and a label, neither of them escaped yet."""
    bold: str
    italic: str
    strike: str
    bullet: str = "•"
    headings: int = 0
    """How many levels of `#` it shows. Other headings become bold."""
    languages: bool = False
    """Whether a code fence may name its language."""
    joint: str = ""
    """Stands between a style's sign and a letter, where the sign only works at a word's edge."""


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    marks: frozenset[str] = frozenset()
    code: bool = False
    url: str = ""


BOLD = frozenset({"strong"})
_BREAKS = ("softbreak", "hardbreak")


def spans_of(node: SyntaxTreeNode, marks: frozenset[str] = frozenset()) -> Iterator[Span]:
    """A line break comes as a span of its own."""
    for child in node.children:
        if child.type in ("link", "image"):
            url = str(child.attrs.get("href") or child.attrs.get("src") or "")
            yield Span(plain(list(spans_of(child))).strip() or url, marks, url=url)
        elif child.type in _BREAKS:
            yield Span("\n")
        elif child.children:
            yield from spans_of(child, marks | {child.type})
        elif child.type in ("text", "text_special", "code_inline"):
            # No platform has a dependable way to show a backtick inside a code span.
            code = child.type == "code_inline" and "`" not in child.content
            yield Span(child.content.replace("\n", " "), marks, code)


def plain(spans: Sequence[Span]) -> str:
    return "".join(span.text for span in spans).replace("\n", " ")


def draw(spans: Sequence[Span], dialect: Dialect, room: int) -> list[str]:
    """The spans as lines of at most `room`, each with its markup complete."""
    drawn: list[str] = []
    for is_break, group in groupby(spans, lambda span: span.text == "\n"):
        if not is_break:
            drawn += _wrapped([_fitted(span, dialect, room) for span in group], dialect, room)
    return [line.strip() for line in drawn if line.strip()]


def _fitted(span: Span, dialect: Dialect, room: int) -> Span:
    """A link too long to share a message with its label is spelt out instead."""
    if span.url and units(dialect.link(span.url, "")) > room // 2:
        text = span.url if span.text == span.url else f"{span.text} ({span.url})"
        return Span(text, span.marks)
    return span


def _wrapped(spans: list[Span], dialect: Dialect, room: int) -> Iterator[str]:
    marks = [("strong", dialect.bold), ("s", dialect.strike), ("em", dialect.italic)]

    def stretch(start: int, end: int) -> str:
        kept = []
        for span in spans:
            if end > 0 and (text := span.text[max(start, 0) : end]):
                kept.append(replace(span, text=text))
            start, end = start - len(span.text), end - len(span.text)
        return _marked(kept, dialect, marks)

    return cuts(plain(spans), room, stretch)


def _marked(spans: list[Span], dialect: Dialect, marks: list[tuple[str, str]]) -> str:
    if not marks:
        return "".join(_leaves(spans, dialect))
    (mark, sign), *inner = marks
    line = ""
    for has_mark, group in groupby(spans, lambda span: mark in span.marks):
        text = _marked(list(group), dialect, inner)
        piece = _between(sign, text) if has_mark else text
        if _touch(line[-1:], piece[:1], sign):
            line += dialect.joint
        line += piece
    return line


def _touch(left: str, right: str, sign: str) -> bool:
    return (left.isalnum() and right == sign) or (left == sign and right.isalnum())


def _leaves(spans: list[Span], dialect: Dialect) -> Iterator[str]:
    # Neighbours are escaped together: apart, each could hold half of a mention.
    for (code, url), group in groupby(spans, lambda span: (span.code, span.url)):
        text = plain(list(group))
        if url:
            yield dialect.link(url, text)
        else:
            yield _between("`", dialect.code(text)) if code else dialect.text(text)


def _between(sign: str, text: str) -> str:
    """Spaces stay outside, or platforms show the signs."""
    core = text.strip()
    return text.replace(core, f"{sign}{core}{sign}", 1) if core else text
