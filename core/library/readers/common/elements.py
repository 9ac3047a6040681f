"""Builds the paragraphs, headings, lists, tables and titles of formats with flowing text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeGuard

from core.library.readers.common.metadata import stated_date, trusted_title
from core.library.readers.grids.numbers import parse_number
from core.library.readers.grids.table_regions import YEAR
from core.library.reading import Block, Heading, Paragraph, Reading, Table, as_row

BOLD = 9
"""The level of a line that is only set in bold. It is a heading where there are no real ones."""
LONGEST_CELL = 2000
MAX_SPAN = 100
RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")
ON, OFF = "\x02", "\x03"
"""Enclose struck-out text until `tidy` writes it as `~~`."""
ROMAN = [
    (100, "c"),
    (90, "xc"),
    (50, "l"),
    (40, "xl"),
    (10, "x"),
    (9, "ix"),
    (5, "v"),
    (4, "iv"),
    (1, "i"),
]


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell of a table, with the number of columns and rows that it spans."""

    blocks: list[Block]
    across: int = 1
    down: int = 1


def raised(text: str) -> str:
    """Writes digits and signs as superscripts, so that 10³ does not read as 103."""
    return text.translate(RAISED)


def struck(text: str) -> str:
    """Marks text as struck out, for `tidy` to show."""
    return f"{ON}{text}{OFF}"


def tidy(text: str) -> str:
    """Leaves single spaces and no blank lines, and puts struck-out words between `~~`."""
    if ON in text:
        text = re.sub(f"{ON}([^{OFF}]*){OFF}", _strike, text.replace(OFF + ON, ""))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _strike(run: re.Match[str]) -> str:
    words, text = run[1], run.string
    edges = text[: run.start()][-1:] + words[:1], words[-1:] + text[run.end() :][:1]
    if not words.strip() or any(re.fullmatch("[a-zA-Z]{2}", edge) for edge in edges):
        return words
    return words.replace(words.strip(), f"~~{words.strip()}~~")


def paragraph(text: str, bold: bool = False) -> list[Block]:
    """Makes a paragraph, or a heading of a short bold line, or nothing of empty text."""
    text = tidy(text)
    if bold and len(text) <= 100 and re.fullmatch(r".*[^\W\d]{2}.*(?<![.,;。])", text):
        return [Heading(text, BOLD)]
    return [Paragraph(text)] if text else []


def heading(text: str, level: int) -> list[Block]:
    """Makes a heading, or a paragraph if the text is too long for one."""
    text = " ".join(tidy(text).split())
    # People also use a heading's style to make a whole paragraph stand out.
    return [Heading(text, level)] if 0 < len(text) <= 200 else paragraph(text)


def note(kind: str, blocks: Iterable[Block]) -> list[Block]:
    """Makes one labelled paragraph, such as `Footnote: …`, of a note's blocks."""
    text = flat(blocks)
    return [Paragraph(f"{kind}: {text}")] if text else []


def link(text: str, address: str) -> list[Block]:
    """Makes a paragraph that gives a link's address, unless the link's text shows it.

    It goes below the link's own paragraph, so that the sentence can be quoted as it is seen.
    """
    hidden = address.startswith(("http://", "https://")) and address.rstrip("/") not in text
    return paragraph(f"Link: {text} <{address}>") if hidden and text.strip() else []


def marker(number: int, style: str) -> str:
    """Writes the number of a list item, such as `3.`, `c.` or `iii.`.

    `style` is the first marker of its kind, as in HTML: 1, a, A, i or I.
    """
    text = str(number)
    if style in ("a", "A") and 0 < number < 400:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style in ("i", "I") and 0 < number < 400:
        text = ""
        for value, letters in ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    return f"{text.upper() if style.isupper() else text}."


def item(mark: str, blocks: list[Block]) -> list[Block]:
    """Puts a list item's marker in front of its first block."""
    first = blocks[0] if blocks else None
    if first is None or isinstance(first, Table):
        return blocks
    if isinstance(first, Heading) and mark != "-":
        return [replace(first, text=f"{mark} {first.text}"), *blocks[1:]]
    return [Paragraph(f"{mark} {first.text}"), *blocks[1:]]


def flat(blocks: Iterable[Block]) -> str:
    """Joins the text of blocks into one line."""

    def text(block: Block) -> str:
        if isinstance(block, Table):
            return "; ".join(block.header + block.rows).replace(" | ", ", ")
        return block.text

    return " ".join(" ".join(map(text, blocks)).split())


def table(rows: list[list[Cell]], header_rows: int = 0) -> list[Block]:
    """Makes a table of rows of cells, or plain blocks if the table only arranges text.

    `rows` must leave out the cells that others span.
    """
    inside = [block for row in rows for cell in row for block in cell.blocks]
    if _is_layout(rows):
        return [Paragraph(b.text) if _is_bold(b) and len(rows) > 1 else b for b in inside]
    if len(rows[0]) == 1 and rows[0][0].down == 1:
        return [*paragraph(flat(rows[0][0].blocks)), *table(rows[1:], max(header_rows - 1, 0))]
    if not 0 < header_rows < len(rows):
        texts = [flat(cell.blocks) for cell in rows[0][1:]]
        has_amounts = any(parse_number(text) and not YEAR.fullmatch(text) for text in texts)
        header_rows = 0 if has_amounts else max((cell.down for cell in rows[0]), default=0)
        if header_rows >= min(len(rows), 4):
            header_rows = min(len(rows) - 1, 1)
    lines = _lines(rows, header_rows)
    header = [line for line in lines[:header_rows] if line]
    body = [line for line in lines[header_rows:] if line]
    return [Table(header, body)] if header or body else []


def _is_bold(block: Block) -> TypeGuard[Heading]:
    return isinstance(block, Heading) and block.level == BOLD


def _is_layout(rows: list[list[Cell]]) -> bool:
    cells = [cell for row in rows for cell in row]
    return (
        all(len(row) < 2 for row in rows)
        or (len(rows) == 1 and any(len(cell.blocks) > 1 for cell in cells))
        or any(len(cell.blocks) > 1 and len(flat(cell.blocks)) > LONGEST_CELL for cell in cells)
        or any(isinstance(b, Table) and len(b.rows) > 2 for cell in cells for b in cell.blocks)
    )


def _lines(rows: list[list[Cell]], header_rows: int) -> list[str]:
    """Writes each row as a line.

    A merged label is repeated in each row and over each column. An amount stands once.
    """
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            text = flat(cell.blocks)
            columns = range(left, left + min(max(cell.across, 1), MAX_SPAN))
            for below in grid[top : top + max(cell.down, 1)]:
                below.update(dict.fromkeys(columns, ""))
                if top < header_rows:
                    below.update(dict.fromkeys(columns, text if below is grid[top] else ""))
                elif below is grid[top] or _is_label(text):
                    below[left] = text
    return [as_row([row.get(at, "") for at in range(max(row, default=0) + 1)]) for row in grid]


def _is_label(text: str) -> bool:
    return len(text) <= 200 and bool(YEAR.fullmatch(text) or not parse_number(text))


def flowing(blocks: list[Block], title: str = "", property_date: str = "") -> Reading:
    """Makes a reading of a document's blocks, and works out its title and date.

    `title` and `property_date` are what the file's properties say.
    """
    if sum(isinstance(block, Heading) and block.level < BOLD for block in blocks) > 1:
        blocks = [Paragraph(b.text, b.page) if _is_bold(b) else b for b in blocks]
    opening = [block.text for block in blocks[:30] if not isinstance(block, Table)]
    headings = [block for block in blocks if isinstance(block, Heading)]
    title = trusted_title(title, opening)
    if not title and headings and headings[0] in blocks[:4]:
        first, *others = headings
        stands_alone = others[:1] == blocks[1:2] or all(first.level < h.level for h in others)
        title = first.text if first.page or stands_alone else ""
    date = stated_date(opening, property_date)
    return Reading(blocks, title, date, date_is_stated=bool(stated_date(opening)))


def slides(deck: list[list[Block]], title: str, property_date: str) -> Reading:
    """Makes a reading of a deck, in which each slide is a page with a heading."""
    blocks: list[Block] = []
    for number, slide in enumerate(deck, 1):
        # A slide without a title must not pass for more of the one before it.
        titled = any(isinstance(block, Heading) and not _is_bold(block) for block in slide)
        untitled = [Heading(f"Slide {number}", 1)] if slide and not titled else []
        for block in (*untitled, *slide):
            if isinstance(block, Heading):
                block = Paragraph(block.text) if _is_bold(block) else Heading(block.text, 1)
            blocks.append(replace(block, page=number))
    reading = flowing(blocks, title, property_date)
    title = "" if re.fullmatch(r"Slide \d+", reading.title) else reading.title
    return replace(reading, title=title, pages=len(deck), unit="slide")
