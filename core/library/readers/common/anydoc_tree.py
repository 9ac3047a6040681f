"""Turns anydoc's tree of a document into blocks. Only its local parser is ever called."""

from collections.abc import Iterable, Iterator

import anydoc

from core.library.readers.common import elements
from core.library.reading import Block, Paragraph, PasswordProtected, Unreadable

STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
COMMENT = "Comment"
"""anydoc knows no comments, so it is handed them as footnotes that start with this word."""


def parse(data: bytes, kind: anydoc.Format) -> anydoc.Document:
    """Parses a file with anydoc, and turns its errors into `Unreadable`."""
    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise PasswordProtected from None
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"too large or too deeply nested ({error.limit})") from None
    except anydoc.ConvertError as error:
        raise Unreadable("damaged") from error


def as_blocks(document: anydoc.Document) -> list[Block]:
    """Converts a document. Each note follows its paragraph, or else stands at the end."""
    converter = _Converter(document)
    blocks = converter.blocks(document.blocks)
    return blocks + [block for key in list(converter.notes) for block in converter.note(key)]


def numbered_lines(nodes: Iterable[anydoc.Block]) -> Iterator[tuple[str, str]]:
    """Yields each list item's marker and first line.

    A heading comes with its number in the line, and no marker.
    """
    for node in nodes:
        if node.kind == "heading":
            yield "", _plain(node.content)
        elif node.list:
            for mark, blocks in _items(node.list):
                yield mark, _plain(blocks[0].content) if blocks else ""
                yield from numbered_lines(blocks[1:])
        elif node.table:
            for slot in (slot for row in node.table.grid for slot in row):
                yield from numbered_lines(slot.cell.blocks if slot.cell else ())


def _plain(content: list[anydoc.Inline] | None) -> str:
    return "".join(inline.text or _plain(inline.content) for inline in content or ())


def _items(listing: anydoc.List) -> Iterator[tuple[str, list[anydoc.Block]]]:
    for number, entry in enumerate(listing.items, listing.start):
        mark = entry.marker_label or elements.marker(number, STYLES.get(listing.marker, "1"))
        yield "-" if listing.marker == "bullet" else mark, entry.blocks


class _Converter:
    def __init__(self, document: anydoc.Document) -> None:
        self.notes = {note.id: note for note in document.notes}

    def blocks(self, nodes: Iterable[anydoc.Block]) -> list[Block]:
        return [block for node in nodes for block in self._block(node)]

    def note(self, key: str) -> list[Block]:
        note = self.notes.pop(key, None)
        if not note:
            return []
        blocks = self.blocks(note.blocks)
        text = elements.flat(blocks)
        if text.startswith((f"{COMMENT}:", f"{COMMENT} by ")):
            return [Paragraph(text)]
        return elements.note(note.kind.capitalize(), blocks)

    def _block(self, node: anydoc.Block) -> list[Block]:
        if node.list:
            items = (elements.item(mark, self.blocks(blocks)) for mark, blocks in _items(node.list))
            return [block for blocks in items for block in blocks]
        if node.table:
            rows = [[self._cell(slot.cell) for slot in row if slot.cell] for row in node.table.grid]
            return elements.table(rows, node.table.header_rows)
        if node.content is None:
            return self.blocks(node.blocks or ()) + elements.paragraph(node.text or "")
        below: list[Block] = []
        text = self._line(node.content, below)
        if node.kind == "heading":
            return elements.heading(text, node.level or 1) + below
        bold = all(i.style and i.style.bold for i in node.content if (i.text or "").strip())
        starts_styled = bool(node.content and node.content[0].style)
        return elements.paragraph(text, bold and starts_styled) + below

    def _cell(self, cell: anydoc.Cell) -> elements.Cell:
        return elements.Cell(self.blocks(cell.blocks), cell.col_span, cell.row_span)

    def _line(self, content: list[anydoc.Inline], below: list[Block]) -> str:
        parts = []
        for inline in content:
            text = inline.text or self._line(inline.content or [], below)
            if inline.note_id:
                below += self.note(inline.note_id)
            elif inline.target:
                below += elements.link(text, inline.target.value)
            elif inline.kind == "line_break":
                text = "\n"
            elif inline.kind == "checkbox":
                text = "☒ " if inline.checked else "☐ "
            parts.append(elements.struck(text) if inline.style and inline.style.strike else text)
        return "".join(parts)
