"""Tells the title of a table or chart from a section's heading, and finds where its reach ends."""

import re
from dataclasses import replace
from itertools import takewhile

from core.library.figure_blocks import Aside, Caption, Resumption
from core.library.layout.paragraphs import LONGEST_HEADING, Label
from core.library.picture_marks import MARK, picture_mark
from core.library.reading import Block, Heading, Paragraph, Table

NUMBERED_FIGURE = re.compile(r"(table|figure|fig\.|chart) ?[A-Z]?[-.]?\d", re.IGNORECASE)
NOTE = re.compile(r"[*†‡¹²³⁴-⁹]|\(\w{1,2}\)|(sources?|notes?):", re.IGNORECASE)
LEAST_LEAD_IN = 30
"""Characters in the shortest sentence that introduces a table. A field's name has fewer."""
SUBTITLES = 2


def names_a_figure(label: Label) -> bool:
    """Tells whether a label cannot begin a section, by where it stands or by its number."""
    return label.is_aside or bool(NUMBERED_FIGURE.match(label.text))


def with_captions(blocks: list[Block], level: int) -> list[Block]:
    """Gives each caption a level below all headings, and marks where its section goes on.

    A heading between a table and the sentence that introduces it is a caption too.
    """
    blocks = [*blocks]
    for at, block in enumerate(blocks):
        if not isinstance(block, Heading):
            continue
        figure = _figure_below(blocks, at)
        if isinstance(block, Caption) and figure is None:
            blocks[at] = Aside(block.text, block.page)
        elif figure and (isinstance(block, Caption) or _is_introduced(blocks, at, figure)):
            blocks[at] = Caption(block.text, level, block.page, block.last_page)
            _mark_resumption(blocks, figure)
        elif figure and _fills_page_with_a_chart(blocks, at, figure):
            blocks[at] = replace(block, last_page=block.page)
    return blocks


def _figure_below(blocks: list[Block], title: int) -> int | None:
    """Returns the index of the table or picture that follows a title and its subtitles."""
    subtitles = 0
    for at in range(title + 1, len(blocks)):
        block = blocks[at]
        if isinstance(block, Table) or MARK.fullmatch(block.text):
            return at
        if isinstance(block, Heading) or block.page != blocks[title].page:
            break
        if not isinstance(block, Aside):
            subtitles += 1
            if subtitles > SUBTITLES or len(block.text) > LONGEST_HEADING:
                break
    return None


def _is_introduced(blocks: list[Block], title: int, figure: int) -> bool:
    before = blocks[title - 1] if title else None
    if not isinstance(before, Paragraph) or any(map(_is_text, blocks[title + 1 : figure])):
        return False
    return before.text.endswith(":") and len(before.text) >= LEAST_LEAD_IN


def _fills_page_with_a_chart(blocks: list[Block], title: int, figure: int) -> bool:
    heading = blocks[title]
    assert isinstance(heading, Heading)
    if isinstance(blocks[figure], Table) or heading.text[0].isdigit():
        return False
    rest = list(takewhile(lambda block: block.page == heading.page, blocks[title + 1 :]))
    # A photograph below the title of a chapter has neither figures nor notes.
    has_note = any(isinstance(block, Paragraph) and NOTE.match(block.text) for block in rest)
    if not has_note and blocks[figure] != picture_mark("chart", heading.page):
        return False
    return not any(isinstance(block, Heading) or _is_text(block) for block in rest)


def _mark_resumption(blocks: list[Block], figure: int) -> None:
    for at in range(figure + 1, len(blocks)):
        if isinstance(blocks[at], Heading):
            return
        if _is_text(blocks[at]):
            start = at - 1 if _opens(blocks[at - 1], blocks[at]) else at
            first = blocks[start]
            assert isinstance(first, Paragraph)
            blocks[start] = Resumption(first.text, first.page)
            return


def _is_text(block: Block) -> bool:
    """Tells running text from what belongs to a figure: its rows, labels and notes."""
    if not isinstance(block, Paragraph) or isinstance(block, Aside) or NOTE.match(block.text):
        return False
    return len(block.text) > LONGEST_HEADING or block.text.endswith((".", ":", "。"))


def _opens(line: Block, text: Block) -> bool:
    """Tells whether a short line is the title or the first words of the text below it."""
    if type(line) is not Paragraph or line.page != text.page or NOTE.match(line.text):
        return False
    return line.text[:1].isupper() and ";" not in line.text
