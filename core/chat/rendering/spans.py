"""The inside of one line: emphasis, code and links, in a platform's own markup."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

from core.chat.rendering.splitting import split_line, utf16_length

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode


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
    """Goes between a delimiter and a letter, where delimiters work only at a word's edge."""


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text that has the same styles throughout, and may be code or a link."""

    text: str
    styles: frozenset[str] = frozenset()
    code: bool = False
    url: str = ""


BOLD = frozenset({"strong"})
_BREAKS = ("softbreak", "hardbreak")


def spans_of(node: "SyntaxTreeNode", styles: frozenset[str] = frozenset()) -> Iterator[Span]:
    """Yield the spans of a parsed paragraph. A line break comes as a span of its own."""
    for child in node.children:
        if child.type in ("link", "image"):
            url = str(child.attrs.get("href") or child.attrs.get("src") or "")
            yield Span(plain(list(spans_of(child))).strip() or url, styles, url=url)
        elif child.type in _BREAKS:
            yield Span("\n")
        elif child.children:
            yield from spans_of(child, styles | {child.type})
        elif child.type in ("text", "text_special", "code_inline"):
            # No platform has a dependable way to show a backtick inside a code span.
            code = child.type == "code_inline" and "`" not in child.content
            yield Span(child.content.replace("\n", " "), styles, code)


def plain(spans: Sequence[Span]) -> str:
    """Join the spans' text on one line, with no markup."""
    return "".join(span.text for span in spans).replace("\n", " ")


def render_spans(spans: Sequence[Span], dialect: Dialect, room: int) -> list[str]:
    """Write the spans as lines of at most `room` units, each with its markup complete."""
    lines: list[str] = []
    for is_break, group in groupby(spans, lambda span: span.text == "\n"):
        if not is_break:
            lines += _wrapped([_fitted(span, dialect, room) for span in group], dialect, room)
    return [line.strip() for line in lines if line.strip()]


def _fitted(span: Span, dialect: Dialect, room: int) -> Span:
    """Spell out a link that is too long to share a message with its label."""
    if span.url and utf16_length(dialect.link(span.url, "")) > room // 2:
        text = span.url if span.text == span.url else f"{span.text} ({span.url})"
        return Span(text, span.styles)
    return span


def _wrapped(spans: list[Span], dialect: Dialect, room: int) -> Iterator[str]:
    delimiters = [("strong", dialect.bold), ("s", dialect.strike), ("em", dialect.italic)]
    starts = [0, *accumulate(len(span.text) for span in spans)]

    def render_range(start: int, end: int) -> str:
        kept = []
        for at in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            if text := spans[at].text[max(start - starts[at], 0) : end - starts[at]]:
                kept.append(replace(spans[at], text=text))
        return _styled(kept, dialect, delimiters)

    return split_line(plain(spans), room, render_range)


def _styled(spans: list[Span], dialect: Dialect, delimiters: list[tuple[str, str]]) -> str:
    """Write spans between the delimiters of their styles, which are listed outermost first."""
    if not delimiters:
        return "".join(_unstyled(spans, dialect))
    (style, delimiter), *inner = delimiters
    line = ""
    for has_style, group in groupby(spans, lambda span: style in span.styles):
        text = _styled(list(group), dialect, inner)
        piece = _delimited(delimiter, text) if has_style else text
        if _touches_word(line[-1:], piece[:1], delimiter):
            line += dialect.joint
        line += piece
    return line


def _touches_word(left: str, right: str, delimiter: str) -> bool:
    return (left.isalnum() and right == delimiter) or (left == delimiter and right.isalnum())


def _unstyled(spans: list[Span], dialect: Dialect) -> Iterator[str]:
    # Neighbours are escaped together: apart, each could hold half of a mention.
    for (code, url), group in groupby(spans, lambda span: (span.code, span.url)):
        text = plain(list(group))
        if url:
            yield dialect.link(url, text)
        elif code:
            yield _delimited("`", dialect.code(text))
        else:
            yield dialect.text(text)


def _delimited(delimiter: str, text: str) -> str:
    """Put delimiters around text. Spaces stay outside, or platforms show the delimiters."""
    stripped = text.strip()
    return text.replace(stripped, f"{delimiter}{stripped}{delimiter}", 1) if stripped else text
