"""The parts of office-oxide's tree that hold text."""

from typing import Literal

import msgspec
from office_oxide import Document, OfficeOxideError

from core.library.reading import LOCKED, Unreadable


class Node(msgspec.Struct, gc=False):
    """Any block, run of text, list item, row or cell. Each uses a few of the fields."""

    type: str = ""
    content: "list[Node] | str" = []
    level: int = 1
    placeholder_role: str = ""

    text: str = ""
    bold: bool = False
    strikethrough: bool = False
    vertical_align: str = ""
    hyperlink: str = ""

    items: "list[Node]" = []
    nested: "Node | None" = None
    ordered: bool = False
    start_number: int = 1
    style: str = ""

    rows: "list[Node]" = []
    cells: "list[Node]" = []
    is_header: bool = False
    col_span: int = 1
    row_span: int = 1

    id: int = 0
    note_id: int = 0
    comment_id: int = 0
    marker: str = ""
    author: str = ""

    @property
    def children(self) -> "list[Node]":
        return [] if isinstance(self.content, str) else self.content


class Section(msgspec.Struct):
    """A section of a Word file, a slide or a sheet."""

    title: str = ""
    elements: list[Node] = []
    speaker_notes: list[Node] = []
    hidden: bool = False
    first_page_header: Node | None = None
    header: Node | None = None
    even_page_header: Node | None = None
    first_page_footer: Node | None = None
    footer: Node | None = None
    even_page_footer: Node | None = None

    def margins(self) -> list[Node]:
        headers = self.first_page_header, self.header, self.even_page_header
        footers = self.first_page_footer, self.footer, self.even_page_footer
        return [margin for margin in (*headers, *footers) if margin]


class Metadata(msgspec.Struct):
    title: str = ""
    modified: str = ""
    text_truncated: bool = False


class Tree(msgspec.Struct):
    metadata: Metadata
    sections: list[Section]


def office_tree(data: bytes, kind: Literal["docx", "doc", "pptx", "ppt", "xlsx", "xls"]) -> Tree:
    try:
        return msgspec.json.decode(Document.from_bytes(data, kind).to_ir_json(), type=Tree)
    except OfficeOxideError as error:
        locked = "encrypt" in str(error).lower() or "password" in str(error).lower()
        raise Unreadable(LOCKED if locked else "damaged") from error
