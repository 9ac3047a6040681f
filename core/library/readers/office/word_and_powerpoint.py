"""Reads Word and PowerPoint files, current and legacy, from office-oxide's tree."""

from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Literal

from core.library.readers.common import elements
from core.library.readers.common.anydoc_tree import STYLES, numbered_lines, parse
from core.library.readers.file_types import is_package
from core.library.readers.office.oxide_tree import Node, OfficeSection, Tree, office_tree
from core.library.readers.office.zip_repairs import prepared
from core.library.reading import Block, Paragraph, Reading, ReadingOptions, Unreadable, check_pages

NOTES = ("footnote", "endnote")
MASTER = "Slide Master"
"""office-oxide gives the text behind all slides as one more slide, with this title."""
PART_LOST = "damaged: part of its text could not be read"


def read_word(path: Path, options: ReadingOptions) -> Reading:
    data = _data(path)
    kind: Literal["docx", "doc"] = "docx" if data.startswith(b"PK") else "doc"
    tree = office_tree(data, kind)
    nodes = [node for section in tree.sections for node in section.elements]
    numbers = _Numbers()
    with suppress(Unreadable):
        numbers.learn(numbered_lines(parse(data, kind).blocks))
    converter = _Converter(nodes, numbers)
    reading = elements.flowing(converter.body(), tree.metadata.title, tree.metadata.modified)
    margins = _margins(tree.sections, converter)
    return _checked(replace(reading, blocks=margins + reading.blocks), tree)


def read_slides(path: Path, options: ReadingOptions) -> Reading:
    data = _data(path)
    tree = office_tree(data, "pptx" if data.startswith(b"PK") else "ppt")
    check_pages(len(tree.sections), options)
    deck: list[list[Block]] = []
    for slide in tree.sections:
        converter = _Converter(slide.elements, None)
        blocks = converter.body() + _margins([slide], converter)
        if deck and slide.title == MASTER and not any(n.type == "heading" for n in slide.elements):
            deck[0] += elements.note("On the slides' background", blocks)
            continue
        blocks += elements.note("Speaker notes", converter.blocks(slide.speaker_notes))
        if slide.hidden and blocks:
            blocks.append(Paragraph("(hidden slide)"))
        deck.append(blocks)
    return _checked(elements.slides(deck, tree.metadata.title, tree.metadata.modified), tree)


def _data(path: Path) -> bytes:
    return prepared(path) if is_package(path) else path.read_bytes()


def _checked(reading: Reading, tree: Tree) -> Reading:
    return replace(reading, problem=PART_LOST) if tree.metadata.text_truncated else reading


def _margins(sections: list[OfficeSection], converter: "_Converter") -> list[Block]:
    texts = (elements.flat(converter.blocks(m.children)) for s in sections for m in s.margins())
    return [Paragraph(text) for text in dict.fromkeys(texts) if text and not text.isdigit()]


class _Numbers:
    """The numbers of clauses and headings, which anydoc works out and office-oxide does not."""

    def __init__(self) -> None:
        self._marks: dict[str, deque[str]] = defaultdict(deque)
        self._headings: list[str] = []

    def learn(self, lines: Iterable[tuple[str, str]]) -> None:
        for mark, line in lines:
            if mark:
                self._marks[_key(line)].append(mark)
            else:
                self._headings.append(line)

    def of_item(self, text: str) -> str:
        marks = self._marks.get(_key(text))
        return marks.popleft() if marks else ""

    def of_heading(self, text: str) -> str:
        """What stands before the same words in one of the next few headings."""
        for skipped, line in enumerate(self._headings[:10]):
            words = line.split()
            for count in range(min(len(words), 4)):
                if _key("".join(words[count:])) == _key(text):
                    del self._headings[: skipped + 1]
                    return " ".join(words[:count])
        return ""


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text))


class _Converter:
    def __init__(self, nodes: list[Node], numbers: _Numbers | None) -> None:
        self._nodes = [node for node in nodes if node.type not in NOTES]
        self._numbers = numbers
        self._notes: dict[tuple[str, int], list[Node]] = defaultdict(list)
        for node in nodes:
            if node.type in NOTES:
                is_comment = node.author or node.marker.lower().startswith("comment")
                self._notes["comment" if is_comment else node.type, node.id].append(node)

    def body(self) -> list[Block]:
        blocks = self.blocks(self._nodes)
        return blocks + [block for key in list(self._notes) for block in self._note(*key)]

    def blocks(self, nodes: Iterable[Node]) -> list[Block]:
        return [block for node in nodes for block in self._block(node)]

    def _note(self, kind: str, key: int) -> list[Block]:
        blocks = []
        for node in self._notes.pop((kind, key), ()):
            label = f"Comment by {node.author}" if node.author else kind.capitalize()
            blocks += elements.note(label, self.blocks(node.children))
        return blocks

    def _block(self, node: Node) -> list[Block]:
        match node.type:
            case "paragraph" if node.placeholder_role == "sldNum":
                return []
            case "heading" | "paragraph":
                return self._line(node)
            case "list":
                return self._list(node)
            case "table":
                rows = [
                    [
                        elements.Cell(self.blocks(c.children), c.col_span, c.row_span)
                        for c in row.cells
                    ]
                    for row in node.rows
                ]
                return elements.table(rows, sum(row.is_header for row in node.rows))
        if isinstance(node.content, str):
            return elements.paragraph(node.content)
        return self.blocks(node.content)

    def _list(self, node: Node) -> list[Block]:
        blocks = []
        for number, entry in enumerate(node.items, node.start_number):
            mark = elements.marker(number, STYLES.get(node.style, "1")) if node.ordered else "-"
            if self._numbers:
                # No number is better than a wrong one.
                runs = entry.children[0].children if entry.children else []
                text = "".join(run.text for run in runs)
                mark = self._numbers.of_item(text) or "-"
            blocks += elements.item(mark, self.blocks(entry.children))
            if entry.nested:
                blocks += self._list(entry.nested)
        return blocks

    def _line(self, node: Node) -> list[Block]:
        text, below = "", []
        for address, group in groupby(node.children, lambda run: run.hyperlink):
            runs = list(group)
            words = "".join(map(_run, runs))
            text += words
            below += elements.link(words, address)
            for run in runs:
                if run.type.endswith("_ref"):
                    below += self._note(run.type.removesuffix("_ref"), run.note_id + run.comment_id)
        if node.type == "paragraph":
            bold = all(run.bold for run in node.children if run.text.strip())
            return elements.paragraph(text, bold) + below
        plain = "".join(run.text for run in node.children)
        number = self._numbers.of_heading(plain) if self._numbers else ""
        return elements.heading(f"{number} {text}", node.level) + below


def _run(run: Node) -> str:
    if run.type == "line_break":
        return "\n"
    text = elements.raised(run.text) if run.vertical_align == "superscript" else run.text
    return elements.struck(text) if run.strikethrough else text
